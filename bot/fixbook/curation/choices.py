"""The cases for which a maintainer has allowed or forbidden unasked replies. Each method blocks."""

from collections.abc import Mapping

from fixbook.book import Fixbook
from fixbook.hosting.database import Database
from fixbook_kb.problems import BadInput

_STEPS = [["CREATE TABLE case_choices (case_id TEXT PRIMARY KEY, allowed INTEGER NOT NULL)"]]
OTHER_CASES = "*"  # Stands for every case without a choice of its own. It can only be forbidden.


class CaseChoices:
    def __init__(self, database: Database, book: Fixbook) -> None:
        database.migrate("choices", _STEPS)
        self._database = database
        self._book = book

    def all(self) -> dict[str, bool]:
        """Whether it is allowed, by the case's id of today."""
        return by_current_id(self._stored(), self._book)

    def choose(self, id: str, allowed: bool | None) -> None:
        """None leaves the case to the policy again."""
        case = self._book.case(id)
        if not case and id != OTHER_CASES and (allowed is not None or id not in self._stored()):
            raise BadInput(f"No case has the id {id[:70]!r}. `fixbook cases list` shows them.")
        names = [case.id, *case.aliases] if case else [id]
        with self._database.transaction() as transaction:
            for name in names:
                transaction.execute("DELETE FROM case_choices WHERE case_id = ?", [name])
            if allowed is False or (allowed and case):
                transaction.execute(
                    """INSERT INTO case_choices VALUES (?, ?)
                    ON CONFLICT (case_id) DO UPDATE SET allowed = excluded.allowed""",
                    [names[0], int(allowed)],
                )

    def _stored(self) -> dict[str, bool]:
        with self._database.reading() as transaction:
            rows = transaction.execute("SELECT case_id, allowed FROM case_choices ORDER BY 1").fetchall()
        return {id: bool(allowed) for id, allowed in rows}


def by_current_id(choices: Mapping[str, bool], book: Fixbook) -> dict[str, bool]:
    """A choice follows a case that is renamed."""
    return {case.id if (case := book.case(id)) else id: allowed for id, allowed in choices.items()}
