"""The `[server]` settings."""

from pydantic import Field, SecretStr

from fixbook_kb.record import Record


class ServerSettings(Record):
    host: str = Field(default="127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(default=8080, ge=0, le=65535, description="The port to listen on. 0 takes a free one.")
    desk_token: SecretStr | None = Field(
        default=None, description="The desk's password, of 16 characters or more. Without it the desk is off."
    )
    requests_per_minute: int = Field(
        default=2000, ge=0, description="How many requests one address may make, also at once. 0 is no limit."
    )
    trusted_proxies: list[str] = Field(
        default=[], description="Addresses or networks of your proxies, whose `X-Forwarded-*` is believed."
    )
    upload_memory_mb: int = Field(
        default=256, ge=1, description="How many megabytes of large uploads may be in memory at one time."
    )
    keep_answers_hours: int = Field(default=24, ge=1, description="How long the page of an answer is kept.")
