"""Profile files, and the apps that they add up to."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from fixbook_kb.apps.model import PROFILE_FORMAT, Profile
from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid
from fixbook_kb.tomlfile import parse_toml

BUNDLED_PROFILES = Path(__file__).parent / "profiles"
GENERIC = "any"


class Apps:
    """Of two profiles with one id, the later counts."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        by_id = {profile.id: profile for profile in profiles}
        self._generic = by_id.pop(GENERIC)
        self._profiles = {id: _with_hosts(profile, self._generic) for id, profile in by_id.items()}

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._profiles.values())

    def get(self, id: str | None) -> Profile | None:
        return self._profiles.get(id or "")

    def of(self, app_id: str | None) -> Profile:
        """The app's profile, or the generic one for an app that is unknown."""
        return self.get(app_id) or self._generic


def _with_hosts(profile: Profile, generic: Profile) -> Profile:
    """A host such as Stability Matrix updates and starts the app itself, so its ways come first."""
    editions = [
        each for each in generic.editions if each.id in profile.hosts and not profile.edition(each.id)
    ]
    hosted = {f"edition == {host}" for host in profile.hosts}
    own = [way for way in profile.ways if hosted.intersection(way.conditions)]
    shared = [way for way in generic.ways if hosted.intersection(way.conditions)]
    others = [way for way in profile.ways if not hosted.intersection(way.conditions)]
    return profile.model_copy(update={"editions": profile.editions + editions, "ways": own + shared + others})


def read_profile(path: Path, data: bytes | str) -> Profile:
    values = parse_toml(data, name=str(path))
    if isinstance(version := values.get("format"), int) and version > PROFILE_FORMAT:
        raise BadInput(f"{path}: format: version {version} needs a newer fixbook")
    try:
        return Profile.model_validate(values)
    except ValidationError as invalid:
        raise BadInput(f"{path}: {describe_invalid(invalid)}") from None


@cache
def bundled_apps() -> Apps:
    return Apps(
        read_profile(path, path.read_text("utf-8")) for path in sorted(BUNDLED_PROFILES.glob("*.toml"))
    )
