"""The `[server]` settings."""

from pydantic import Field

from fixbook_kb.record import Record


class ServerSettings(Record):
    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int = Field(default=8080, ge=0, le=65535, description="The port to listen on.")
