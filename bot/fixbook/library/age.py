"""How old the library is."""

from datetime import date

# When the bundled library last changed. A test fails if a case or a profile was checked later.
BUNDLED_DATE = date(2026, 12, 31)

today = date.today


def age_notices(library_date: date | None, *, after_days: int) -> list[str]:
    if not library_date or not after_days or (days := (today() - library_date).days) <= after_days:
        return []
    return [
        f"This library of fixes is from {library_date}, {days} days ago, so some advice may be out of date. "
        "A newer fixbook, or `fixbook update` with a newer pack, brings it up to date."
    ]
