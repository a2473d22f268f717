"""The base of every pydantic model in fixbook."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Record(BaseModel):
    # Validators are built on first use: most models play no part in a cold answer.
    model_config = ConfigDict(defer_build=True, extra="forbid", frozen=True)


def describe_invalid(invalid: ValidationError) -> str:
    """Say on one line which fields are wrong, as in `fixes[0].outcome: ...`."""
    reasons = []
    for error in invalid.errors():
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
        unknown = error["type"] == "extra_forbidden"
        reason = "unknown key" if unknown else error["msg"].removeprefix("Value error, ")
        reasons.append(f"{field.lstrip('.')}: {reason}" if field else reason)
    return "; ".join(reasons)
