"""The add-ons in `addons.toml`, and how a text shows them."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.logs.patterns import Pattern

_AFFIXES = Pattern(
    r"^(?:a1111|comfyui|comfy|stablediffusionwebui|sdwebui|sdweb|sdforge)+|(?:comfyui|comfy)?(?:main"
    r"|master)?$"
)


class KnownAddon(NamedTuple):
    name: str
    app: str
    repository: str | None
    words: tuple[str, ...]  # Squeezed. What people call it, and names that only its code has.
    bystander: tuple[str, ...]  # Its files that wrap other people's calls, and only pass errors on.


def squeezed(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "", text.lower())


def stem(name: str) -> str:
    """What is left of an add-on's name however its folder was spelled."""
    return _AFFIXES.sub("", squeezed(name.partition("@")[0])) or squeezed(name)


@cache
def known_addons() -> dict[str, KnownAddon]:
    """By `app:stem`."""
    import tomllib

    table = tomllib.loads(Path(__file__).with_name("addons.toml").read_text(encoding="utf-8"))
    bystanders = table.pop("bystanders")
    known = {}
    for app, entries in table.items():
        for address, words in entries.items():
            name = address.rpartition("/")[2]
            repository = f"https://github.com/{address}" if "/" in address else None
            addon = KnownAddon(name, app, repository, tuple(words.split()), tuple(bystanders.get(name, ())))
            known[f"{app}:{stem(name)}"] = addon
    return known


def known_addon(name: str, app: str | None) -> KnownAddon | None:
    same = [addon for each in families(app) if (addon := known_addons().get(f"{each}:{stem(name)}"))]
    return min(same, key=lambda addon: addon.name != name, default=None)


@cache
def families(app: str | None) -> tuple[str, ...]:
    """The sections of the table that hold add-ons for this app. Forks share a folder, and its add-ons."""
    apps = bundled_apps()
    sections = tuple(dict.fromkeys(addon.app for addon in known_addons().values()))
    if app is None:
        return sections
    own = apps.of(apps.of(app).runs or app).addons
    return tuple(
        each for each in sections if own and (its := apps.of(each).addons) and its.folder == own.folder
    )


def known_in(text: str, app: str | None) -> list[KnownAddon]:
    """The known add-ons whose words the text has, in the order of their first mention."""
    by_word = _by_word(families(app))
    pieces = [piece.lower() for piece in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)]
    found, start = [], 0
    while start < len(pieces):
        # The longest name counts: Advanced-ControlNet is not ControlNet.
        ends = range(min(start + 6, len(pieces)), start, -1)
        end = next((end for end in ends if "".join(pieces[start:end]) in by_word), None)
        found += [by_word["".join(pieces[start:end])]] if end else []
        start = end or start + 1
    return list(dict.fromkeys(found))


@cache
def _by_word(sections: tuple[str, ...]) -> dict[str, KnownAddon]:
    words: dict[str, KnownAddon] = {}
    for addon in known_addons().values():
        for word in addon.words if addon.app in sections else ():
            # A word with `?` is too common to name the add-on where the app is unknown.
            if len(sections) == 1 or not word.endswith("?"):
                words.setdefault(word.rstrip("?"), addon)
    return words


def addon_tracker(name: str, app: str | None) -> str | None:
    known = known_addon(name, app)
    return f"{known.repository}/issues" if known and known.repository else None
