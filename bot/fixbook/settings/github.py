"""The `[github]` settings."""

from pydantic import Field, SecretStr

from fixbook_kb.record import Record


class GitHubSettings(Record):
    api_url: str = Field(
        default="https://api.github.com", description="For Enterprise Server, `https://HOST/api/v3`."
    )
    token: SecretStr | None = Field(default=None, description="A token, for imports and replies.")
    webhook_secret: SecretStr | None = Field(default=None, description="Without it the webhook is off.")
