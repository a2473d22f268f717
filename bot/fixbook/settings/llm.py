"""The `[llm]` settings."""

from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator

from fixbook_kb.record import Record


class LlmSettings(Record):
    url: str | None = Field(
        default=None,
        description="An OpenAI-compatible endpoint, such as `http://127.0.0.1:11434/v1`. "
        "Unset, no text is generated and nothing is sent.",
    )
    model: str | None = Field(default=None, description="The name of the chat model at that endpoint.")
    key: SecretStr | None = Field(default=None, description="The endpoint's API key, if it needs one.")
    timeout_seconds: float = Field(
        default=30, gt=0, le=600, description="How long an answer waits for the language model."
    )
    requests_per_minute: int = Field(
        default=30, ge=0, description="How often a service may ask the language model. 0 is no limit."
    )

    @field_validator("url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        try:
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in url:
                return url
        except ValueError:
            pass
        raise ValueError("must be like http://127.0.0.1:11434/v1, with no user name or password")

    @field_validator("key")
    @classmethod
    def _fits_in_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
            raise ValueError("must be one line of ASCII")
        return key
