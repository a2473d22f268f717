"""The command line's part in the store: it takes up the votes, and tells the desk what it could not answer.

Only the local SQLite file is used, since `fixbook ask` stays off the network.
"""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from fixbook.answer.model import Answer
from fixbook.curation.activity import Activity
from fixbook.hosting.connect import STATE_FILE, open_database
from fixbook.hosting.database import StoreUnavailable
from fixbook.settings import Settings

if TYPE_CHECKING:
    from fixbook.conversation.memory import Memory


def local_votes(settings: Settings) -> dict[str, int]:
    if not settings.database_url:
        with suppress(StoreUnavailable, OSError):
            if (settings.home / STATE_FILE).exists():
                with closing(open_database(settings, optional=True)) as database:
                    return Activity(database).net_votes()
    return {}


def record_locally(answer: Answer, settings: Settings) -> None:
    """A store that cannot be written costs a statistic, not the answer."""
    if settings.database_url:
        return
    with suppress(StoreUnavailable), closing(open_database(settings, optional=True)) as database:
        activity = Activity(database)
        activity.record(answer, front_end="cli")
        activity.expire(errors_days=settings.keep_errors_days, votes_days=settings.keep_votes_days)


def record_turn_locally(id: str, before: "Memory", after: "Memory", settings: Settings) -> None:
    if not settings.database_url:
        with suppress(StoreUnavailable), closing(open_database(settings, optional=True)) as database:
            Activity(database).record_turn(id, before, after, person="cli")
