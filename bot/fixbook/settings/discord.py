"""The `[discord]` settings."""

from pydantic import Field, SecretStr

from fixbook_kb.record import Record


class DiscordSettings(Record):
    token: SecretStr | None = Field(default=None, description="The bot's token.")
