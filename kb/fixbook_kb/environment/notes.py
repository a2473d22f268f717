"""Facts as readers come across them, before they are weighed against each other."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from fixbook_kb.environment.cards import combined, completed
from fixbook_kb.environment.model import Environment, Gpu, Origin
from fixbook_kb.logs.redact import redact

_MAX_CARDS = 16
_MAX_PACKAGES = 1500
_TOKEN = r"[a-z0-9]{28}|(?=[a-z]{0,19}[0-9])[a-z0-9]{20}"
_GROUPS = ("packages", "env", "accelerate")


class Notes:
    """A fact is a field of `Environment`, or one such as `packages.torch`."""

    def __init__(self) -> None:
        self.cards: list[Gpu] = []
        self._stated: dict[str, tuple[int, Any]] = {}
        self._hinted: defaultdict[str, set[Any]] = defaultdict(set)
        self._lists_seen: set[tuple[Gpu, ...]] = set()

    def state(self, fact: str, value: object, *, at: int) -> None:
        """The last statement counts, as a log may span several runs. `None` takes a fact back."""
        if fact not in self._stated or at >= self._stated[fact][0]:
            self._stated[fact] = (at, value)

    def hint(self, fact: str, value: object) -> None:
        """Hints count where nothing is stated and they all agree."""
        self._hinted[fact].add(value)

    def see(self, cards: Iterable[Gpu]) -> None:
        """Note cards that one source lists as different ones."""
        listed = tuple(cards)[:_MAX_CARDS]
        if listed and listed not in self._lists_seen and len(self._lists_seen) < 4 * _MAX_CARDS:
            self._lists_seen.add(listed)
            self.cards = combined(self.cards, listed)[:_MAX_CARDS]

    def get(self, fact: str) -> Any:
        if fact in self._stated:
            return self._stated[fact][1]
        hints = self._hinted.get(fact, ())
        return next(iter(hints)) if len(hints) == 1 else None

    def environment(self, origin: Origin) -> Environment:
        fields: dict[str, Any] = {}
        for fact in (*self._hinted, *self._stated):
            group, _, key = fact.partition(".")
            if (value := self.get(fact)) is None:
                continue
            if group not in _GROUPS:
                fields[fact] = value
            elif len(fields.setdefault(group, {})) < _MAX_PACKAGES:
                fields[group][key] = value
        if self.cards:
            fields["gpus"] = [completed(card) for card in self.cards]
        fields = _redacted(fields)
        return Environment(**fields, origins=dict.fromkeys(fields, origin))


def _redacted(fields: dict[str, Any]) -> dict[str, Any]:
    """Other fields are numbers, or words from a fixed list."""
    if "env" in fields:
        fields["env"] = {
            # The name may be all that marks a value as a secret.
            name: redact(f"{name}={value}").partition("=")[2]
            for name, value in fields["env"].items()
            if value.isprintable()
        }
    if "packages" in fields:
        fields["packages"] = _without_secrets(fields["packages"])
    # A path with a gap in it cannot be run.
    if "interpreter" in fields and redact(fields["interpreter"]) != fields["interpreter"]:
        del fields["interpreter"]
    return fields


def _without_secrets(packages: dict[str, str]) -> dict[str, str]:
    # Spelt as a package, a token is no longer recognised, but no package has such a long word in its name.
    packages = {
        name: version for name, version in packages.items() if len(name) < 20 or not re.search(_TOKEN, name)
    }
    # The numbers are left out: 12.4.5.8 would pass for an address.
    words = {name: f"{name} {version.partition('+')[2]}" for name, version in packages.items()}
    together = "\n".join(words.values())
    if redact(together) == together:
        return packages
    return {name: version for name, version in packages.items() if redact(words[name]) == words[name]}
