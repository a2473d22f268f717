"""From a name's lifetime and the installed version to a verdict, and its sentence."""

from fixbook_kb.environment.versions import numbers
from fixbook_kb.history.lookup import Lifetime
from fixbook_kb.history.model import Missing, Skew, SkewVerdict
from fixbook_kb.history.table import Heading, Release
from fixbook_kb.logs.patterns import Pattern

_DATE = Pattern(r"\d{4}-\d\d-\d\d")


def judged(heading: Heading, missing: Missing, life: Lifetime, installed: str | None) -> Skew:
    name, title = _shown(missing), heading.title
    have = f", and you have {installed}" if installed else ""

    def skew(verdict: SkewVerdict, sentence: str, **more: str | None) -> Skew:
        return Skew(heading.project, heading.is_app, verdict, name, sentence, installed, **more)

    if not life.works:
        span = f"from {_label(heading.releases[0])} to {_label(heading.releases[-1])}"
        return skew("unheard-of", f"No {title} that fixbook knows, {span}, has {name}.")
    fails = life.possible & ~life.works
    # A version that could not have raised this error is not the one that ran.
    stated = _window(heading, installed)
    window = stated & life.possible or heading.always
    if not fails and not stated & life.possible:
        # Unless none could: a folder that a roll-back left empty still imports, as a module without names.
        window = fails = stated
    first = (life.works & -life.works).bit_length() - 1
    if installed and first == 0 and _is_older(installed, heading.releases[0]):
        oldest = heading.releases[0]
        sentence = f"{title} {_label(oldest)} has {name}, and you have {installed}, which is older."
        return skew("too-old", sentence, at_least=oldest.version)
    newest = len(heading.releases) - 1
    if installed and life.works >> newest and _is_newer(installed, heading):
        last = _label(heading.releases[newest])
        sentence = (
            f"{title} still had {name} at {last}. You have {installed}, so it was probably removed since."
        )
        return skew("gone", sentence)
    if not fails & window:
        known = f"any version up to {_label(heading.releases[newest])}"
        return skew("present", f"{title} should have {name} in {installed or known}.")
    # Of the releases that the user may have, the newest that fails is the likeliest.
    place = (fails & window).bit_length() - 1
    if later := life.works >> place:
        came = place + (later & -later).bit_length() - 1
        at_least = next((release.version for release in heading.releases[came:] if release.version), None)
        return skew("too-old", f"{_start(name)} came {_when(heading, came, 'to')}{have}.", at_least=at_least)
    left = life.works.bit_length()
    change = f"{_start(name)} was removed {_when(heading, left, 'from')}{have}."
    if missing.kind == "too-few":
        change = f"`{missing.owner}` began to require `{missing.name}` {_when(heading, left, 'in')}{have}."
    moved = f" It is now in `{life.moved_to}`." if life.moved_to else ""
    return skew("gone", change + moved, below=_below(heading, left), moved_to=life.moved_to)


def stale_copy(heading: Heading, missing: Missing, works: int, installed: str | None) -> Skew:
    """The project's own call is refused by a function that is not as the project wrote it."""
    came = (~works & ((1 << works.bit_length()) - 1)).bit_length()
    what = f"`{missing.name}`" if missing.kind == "keyword" else f"{missing.name} arguments"
    since = f" The change came {_when(heading, came, 'to')}." if came else ""
    function = missing.owner.rpartition("<locals>.")[2]
    sentence = f"{heading.title} passes {what} to `{function}`, which is an outdated copy.{since}"
    below = _below(heading, came) if came else None
    return Skew(
        heading.project, heading.is_app, "stale-copy", _shown(missing), sentence, installed, below=below
    )


def stale_class(heading: Heading, missing: Missing, base: str, installed: str | None) -> Skew:
    sentence = (
        f"{heading.title}'s `{base}` has `{missing.name}`. `{missing.owner}` is somebody else's "
        "version of it, and lacks that."
    )
    return Skew(heading.project, heading.is_app, "stale-copy", _shown(missing), sentence, installed)


def _key(version: str) -> tuple[int, ...]:
    return (*numbers(version), 0, 0, 0)[:4]


def _is_older(installed: str, release: Release) -> bool:
    if not release.version or _DATE.match(installed) or not numbers(installed):
        return False
    return _key(installed)[:2] < _key(release.version)[:2]


def _is_newer(installed: str, heading: Heading) -> bool:
    if _DATE.match(installed):
        return installed[:10] > (heading.releases[-1].date or installed)
    versions = [release.version for release in heading.releases if release.version]
    return bool(versions) and _key(installed)[:2] > _key(versions[-1])[:2]


def _window(heading: Heading, installed: str | None) -> int:
    """The releases read that the installed one is, or lies between."""
    if not installed or not numbers(installed):
        return heading.always
    releases = list(enumerate(heading.releases))
    if _DATE.match(installed):
        day = installed[:10]
        before = [place for place, release in releases if release.date and release.date < day]
        after = [place for place, release in releases if release.date and release.date > day]
    else:
        known = [(place, _key(release.version)) for place, release in releases if release.version]
        before = [place for place, key in known if key <= _key(installed)]
        # An app keeps its version number through all the commits up to its next release.
        after = [
            place
            for place, key in known
            if key > _key(installed) or (key == _key(installed) and not heading.is_app)
        ]
    low, high = max(before, default=0), min(after, default=len(releases) - 1)
    return (1 << high + 1) - (1 << min(low, high))


def _below(heading: Heading, place: int) -> str | None:
    if series := heading.releases[place].series:
        return series
    # Releases were passed over, so only the last one read is known to be good.
    last = numbers(heading.releases[place - 1].version)
    return f"{last[0]}.{last[1] + 1}" if len(last) > 1 and not heading.is_app else None


def _label(release: Release) -> str:
    return release.version or str(release.date)


def _when(heading: Heading, place: int, preposition: str) -> str:
    before, release = heading.releases[place - 1], heading.releases[place]
    if release.series:
        return f"in {heading.title} {release.series}"
    if not (before.version and release.version):
        return f"{preposition} {heading.title} between {before.date} and {release.date}"
    return f"{preposition} {heading.title} between {_label(before)} and {_label(release)}"


def _shown(missing: Missing) -> str:
    if missing.kind == "module":
        return f"`{missing.name}`"
    if missing.kind == "keyword":
        return f"the argument `{missing.name}` of `{missing.owner}`"
    if missing.kind == "too-few":
        return f"a `{missing.owner}` that works without `{missing.name}`"
    if missing.kind == "too-many":
        return f"a `{missing.owner}` that takes {missing.name} arguments"
    return f"`{missing.owner}.{missing.name}`"


def _start(words: str) -> str:
    return words[0].upper() + words[1:]
