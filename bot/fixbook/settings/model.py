"""Every setting. The descriptions make the settings reference."""

from pathlib import Path

from pydantic import Field, SecretStr

from fixbook.settings.discord import DiscordSettings
from fixbook.settings.github import GitHubSettings
from fixbook.settings.llm import LlmSettings
from fixbook.settings.server import ServerSettings
from fixbook_index.encoders import DEFAULT_MODEL
from fixbook_kb.record import Record


def default_home() -> Path:
    import platformdirs

    return platformdirs.user_data_path("fixbook", appauthor=False)


class Settings(Record):
    home: Path = Field(
        default_factory=default_home,
        description="Holds all data except the model. By default, the user's data folder.",
    )
    model: str = Field(
        default=DEFAULT_MODEL,
        min_length=1,
        description="The embedding model. Any other name or folder needs the extra `models`.",
    )
    bundled_cases: bool = Field(default=True, description="Whether the bundled cases are used.")
    case_folders: list[Path] = Field(
        default=[], description="More folders of cases, read after `home/cases`."
    )
    pack_url: SecretStr | None = Field(
        default=None, description="Where `fixbook update` fetches its pack. There is no default address."
    )
    stale_after_days: int = Field(
        default=183, ge=0, description="The library's age past which answers say that it is old. 0 is never."
    )
    search_trackers: bool = Field(
        default=False, description="Whether unsure answers look on GitHub for threads with a confirmed fix."
    )
    link_hosts: list[str] = Field(default=[], description="More hosts that your own cases may link to.")
    database_url: SecretStr | None = Field(
        default=None, description="A PostgreSQL URL for the services' state. By default, SQLite in `home`."
    )
    queue_length: int = Field(default=200, ge=1, description="How many reports may wait in a service.")
    keep_errors_days: int = Field(default=30, ge=1, description="How long unanswered errors are kept.")
    keep_votes_days: int = Field(default=365, ge=1, description="How long votes are kept.")
    discord: DiscordSettings = Field(default_factory=DiscordSettings)
    github: GitHubSettings = Field(default_factory=GitHubSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)
