"""A batch line, which is also the body of `POST /v1/ask`."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import ConfigDict, Field, ValidationError, field_validator

from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record, describe_invalid

MAX_RULED_OUT, MAX_STEP_ID = 200, 300


class Request(Record):
    model_config = ConfigDict(extra="ignore")

    text: str = Field(description="The error, the log, or a description.")
    env: str | None = Field(default=None, description="The text of a diagnostic report.")
    facts: dict[str, str | bool | int | float] | None = Field(
        default=None, description="Replies to questions."
    )
    as_of: datetime | None = Field(
        default=None, description="Only older threads are searched. UTC by default."
    )
    ruled_out: list[Annotated[str, Field(max_length=MAX_STEP_ID)]] | None = Field(
        default=None, max_length=MAX_RULED_OUT, description="The ids of steps that did not help."
    )

    @field_validator("as_of")
    @classmethod
    def _in_utc(cls, time: datetime | None) -> datetime | None:
        return time.replace(tzinfo=UTC) if time and not time.tzinfo else time


def parse_request(text: str) -> Request:
    # Python's parser, as pydantic's refuses the lone surrogates that a cut-off emoji leaves.
    import json

    try:
        values = json.loads(text)
    except RecursionError:
        raise BadInput("the JSON is past the limit on nesting") from None
    except ValueError as failure:
        raise BadInput(f"not valid JSON: {failure}") from None
    if not isinstance(values, dict):
        raise BadInput('expected a JSON object such as {"text": "..."}')
    try:
        return Request.model_validate(values)
    except ValidationError as invalid:
        raise BadInput(describe_invalid(invalid)) from None
