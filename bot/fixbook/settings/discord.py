"""The `[discord]` settings."""

from pydantic import Field, SecretStr

from fixbook_kb.record import Record


class DiscordSettings(Record):
    token: SecretStr | None = Field(default=None, description="The bot's token.")
    auto_replies: bool = Field(
        default=False,
        description="Allows automatic replies, where moderators choose. Needs the Message Content intent.",
    )
    approval: bool = Field(
        default=False, description="Holds each automatic reply on the desk, to be sent, edited or dropped."
    )
    cooldown_seconds: int = Field(
        default=300, ge=0, description="The least time between automatic replies to one person in a channel."
    )
    requests_per_minute: int = Field(
        default=10, ge=1, description="How many reports one person may send in a minute."
    )
    keep_days: int = Field(
        default=14, ge=1, description="How long a conversation is kept, and so how long its buttons work."
    )
    shards: int | None = Field(
        default=None, ge=1, description="The number of shards. By default, as many as Discord recommends."
    )
