"""Which app a report is about, in which edition and version, by the signs in the profiles."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from fixbook_kb.apps.implications import edition_at, hosts_first
from fixbook_kb.apps.library import Apps
from fixbook_kb.apps.model import Profile
from fixbook_kb.environment.readers.mentions import is_named
from fixbook_kb.environment.readers.paths import RunningPaths, running_paths
from fixbook_kb.environment.readers.reader import Page, after

_WILDCARDS = {
    "{version}": r"v?(?P<release>\d{1,4}(?:\.\d{1,6}){1,3})[^\s\"]{0,80}+",
    "*": r"[^\n]{0,200}?",
}
_MAX_WORDS = 12
_MAX_SEARCHED = 50_000


def read_app(page: Page, apps: Apps) -> None:
    """Run it after the other readers, which find the interpreter and the system."""
    paths = running_paths(page)
    banners = sorted(
        ((found, cue, app) for app in apps for cue, found in _banners(page.text, app.signs.banners)),
        key=lambda banner: banner[0].start(),
    )
    printed = [app for found, cue, app in banners if page.notes_for(cue + found[0]) is page.printed]
    running = _running(page.text, paths, apps)
    if printed:
        # A log may span several runs, and holds the banner of the app that another one runs.
        engine = printed[-1]
        app = next((each for each in (*printed, *running) if each.runs == engine.id), engine)
        page.printed.state("app", app.id, at=0)
    elif len(running) == 1:
        page.printed.state("app", (app := running[0]).id, at=0)
    else:
        app = apps.of(_spoken_of(page, apps, typed={app.id for _, _, app in banners}))
        page.said.state("app", app.id if apps.get(app.id) else None, at=0)
    for found, cue, owner in banners:
        if owner is app and (version := found.groupdict().get("release")):
            page.notes_for(cue + found[0]).state("app_version", version, at=found.start())
    _read_edition(page, paths, app)


def _banners(text: str, banners: Iterable[str]) -> Iterator[tuple[str, re.Match[str]]]:
    for banner in banners:
        cue = banner.partition("{version}")[0].partition("*")[0].rstrip()
        if cue in text:
            yield from ((cue, found) for found in after(text, cue, _pattern(banner[len(cue) :])))


def _pattern(rest: str) -> str:
    # `after` reads a bare space as any white space, and `<` as the start of a name.
    return "".join(
        _WILDCARDS.get(part) or re.escape(part).replace("\\ ", " ").replace("<", r"\x3c")
        for part in re.split(r"(\{version\}|\*)", rest)
    )


def _outermost(ids: Collection[str], apps: Apps) -> list[Profile]:
    """Without the apps whose signs another of them shows too."""
    covered = {apps.of(id).signs.over for id in ids}
    return [apps.of(id) for id in sorted(ids) if id not in covered]


def _running(text: str, paths: RunningPaths, apps: Apps) -> list[Profile]:
    code = {re.sub(r"[^\\/]*$", "", path) for path in paths.frames if "-packages" not in path}
    # People share one venv between apps, so the code that runs goes first.
    for folders in (code, (*paths.libraries, *paths.own)):
        if ids := {id for folder in folders if (id := _app_at(folder, apps))}:
            return _outermost(ids, apps)
    return [app for app in apps if any(f"-packages{slash}{app.id}{slash}" in text for slash in "\\/")]


def _app_at(path: str, apps: Apps) -> str | None:
    """The innermost folder that is named after an app. Add-ons are named after other apps too."""
    folders = re.split(r"[\\/]+", path.lower())
    owners = _addon_folders(apps)
    end = next((place for place, name in enumerate(folders) if name.startswith(tuple(owners))), None)
    named = [id for folder in folders[:end] if (id := _app_named(folder, apps))]
    if end is not None and (owner := owners.get(folders[end])):
        named.append(owner)
    return next((id for id in named if apps.of(id).runs == named[-1]), named[-1] if named else None)


@lru_cache(maxsize=4)
def _addon_folders(apps: Apps) -> dict[str, str | None]:
    """Folders that hold others' code, each with its app if the name alone gives that away."""
    owners: dict[str, str | None] = {"repositories": None}
    for app in apps:
        if app.addons and (folder := app.addons.folder.lower()):
            owners[folder] = app.id if folder in app.signs.traces else owners.get(folder)
    return owners


@lru_cache(maxsize=512)
def _app_named(folder: str, apps: Apps) -> str | None:
    words = re.split(r"[^a-z0-9]+|(?<=\d)(?=[a-z])", folder)
    # From the start of a word: Standalone-Trainer is not OneTrainer.
    endings = ["".join(words[place:]) for place in range(min(len(words), _MAX_WORDS))]
    ids = [
        app.id
        for app in apps
        if folder in app.signs.whole_folders
        or any(end.startswith(tuple(app.signs.folders)) for end in endings)
    ]
    return found[0].id if len(found := _outermost(ids, apps)) == 1 else None


def _spoken_of(page: Page, apps: Apps, *, typed: set[str]) -> str | None:
    """Without a banner or a path: the app that is named, or else the one that the words point to."""
    prose, text = page.prose.lower(), page.text.lower().replace("\\", "/")
    names = typed | {app.id for app in apps if any(is_named(prose, name) for name in app.signs.names)}
    if len(named := _outermost(names, apps)) == 1:
        return named[0].id
    candidates = named or list(apps)
    # People share one venv between apps, so a row in a list of packages is no trace.
    text = re.sub(r"(?<![\w/-])[\w-]{1,60}+(?:==|\s++)\d{1,4}\.\d", "", text[-_MAX_SEARCHED:])
    traces = Counter(app.id for app in candidates for trace in app.signs.traces if trace in text)
    traces.update(app.id for app in candidates if any(is_named(text, name) for name in app.signs.names))
    if traces:
        traced = _outermost(traces, apps)
        found = [app for app in traced if all(traces[app.id] >= traces[other.id] for other in traced)]
    else:
        found = [app for app in candidates if sum(_starts_a_word(hint, text) for hint in app.signs.hints) > 1]
    return found[0].id if len(found) == 1 else None


def _starts_a_word(hint: str, text: str) -> bool:
    return any(lead + hint in text for lead in " \n/(\"'") or text.startswith(hint)


def _read_edition(page: Page, paths: RunningPaths, app: Profile) -> None:
    system = page.printed.get("os") or page.said.get("os")
    possible = [each for each in hosts_first(app) if not each.systems or system in (None, *each.systems)]
    shown = [each for each in possible if any(_banners(page.text, each.banners))]
    at = edition_at((*paths.frames, *paths.libraries, *paths.own), app)
    if edition := next((each for each in possible if each is at or each in shown), None):
        page.printed.state("edition", edition.id, at=0)
        return
    prose = page.prose.lower()
    for each in possible:
        if any(is_named(prose, name) for name in each.names):
            page.said.hint("edition", each.id)
