"""Profile files, and the apps that they add up to."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from fixbook_kb.apps.model import PROFILE_FORMAT, Profile
from fixbook_kb.cases.conditions import parse_condition
from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid
from fixbook_kb.tomlfile import parse_toml

BUNDLED_PROFILES = Path(__file__).parent / "profiles"
GENERIC = "any"
_INHERITED = frozenset(["modules", "flags", "flag_for", "pins", "requires", "python", "cuda"])


class BrokenProfile(BadInput):
    """A profile file is invalid. The message names the file and the field."""


class ProfileFile(NamedTuple):
    path: Path
    data: bytes | str


class Apps:
    """Of two profiles with one id, the later counts."""

    def __init__(self, profiles: Iterable[Profile]) -> None:
        by_id = {profile.id: profile for profile in profiles}
        self._generic = by_id.pop(GENERIC)
        self._profiles = {
            id: _with_hosts(_with_base(profile, by_id), self._generic) for id, profile in by_id.items()
        }

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._profiles.values())

    def get(self, id: str | None) -> Profile | None:
        return self._profiles.get(id or "")

    def of(self, app_id: str | None) -> Profile:
        """The app's profile, or the generic one for an app that is unknown."""
        return self.get(app_id) or self._generic


def _with_base(profile: Profile, profiles: Mapping[str, Profile]) -> Profile:
    if not profile.base:
        return profile
    left_out = _INHERITED - profile.model_fields_set
    return profile.model_copy(update={field: getattr(profiles[profile.base], field) for field in left_out})


def _with_hosts(profile: Profile, generic: Profile) -> Profile:
    """A host such as Stability Matrix updates and starts the app itself, so its ways come first."""
    editions = [
        each for each in generic.editions if each.id in profile.hosts and not profile.edition(each.id)
    ]
    hosted = {f"edition == {host}" for host in profile.hosts}
    own = [way for way in profile.ways if hosted.intersection(way.conditions)]
    shared = [
        way
        for way in generic.ways
        if hosted.intersection(way.conditions) and way.action not in profile.unhosted
    ]
    others = [way for way in profile.ways if not hosted.intersection(way.conditions)]
    return profile.model_copy(update={"editions": profile.editions + editions, "ways": own + shared + others})


def profile_files(folder: Path) -> list[ProfileFile]:
    """Hidden files are editors' and archivers' litter."""
    paths = sorted(path for path in folder.glob("*.[tT][oO][mM][lL]") if not path.name.startswith("."))
    try:
        return [ProfileFile(path, path.read_bytes()) for path in paths]
    except OSError as failure:
        raise BrokenProfile(f"{failure.filename}: cannot be read: {failure.strerror}") from failure


def read_profile(file: ProfileFile) -> Profile:
    try:
        values = parse_toml(file.data, name=str(file.path))
    except BadInput as problem:
        raise BrokenProfile(str(problem)) from None
    if isinstance(version := values.get("format"), int) and version > PROFILE_FORMAT:
        raise BrokenProfile(f"{file.path}: format: version {version} needs a newer fixbook")
    try:
        return Profile.model_validate(values)
    except ValidationError as invalid:
        raise BrokenProfile(f"{file.path}: {describe_invalid(invalid)}") from None


def load_apps(*layers: Iterable[ProfileFile]) -> Apps:
    """The bundled profiles, added to or replaced by those of each layer in turn."""
    added: dict[str, tuple[Path, Profile]] = {}
    for layer in layers:
        seen: dict[str, Path] = {}
        for file in layer:
            profile = read_profile(file)
            if profile.id in seen:
                raise BrokenProfile(f"{file.path}: id: {profile.id} is also the id in {seen[profile.id]}")
            seen[profile.id], added[profile.id] = file.path, (file.path, profile)
    if not added:
        return bundled_apps()
    profiles = [*_bundled(), *(profile for _, profile in added.values())]
    ids = {profile.id for profile in profiles} - {GENERIC}
    for path, profile in added.values():
        if fault := next(faults_of(profile, ids), None):
            raise BrokenProfile(f"{path}: {fault}")
    return Apps(profiles)


def faults_of(profile: Profile, ids: set[str]) -> Iterator[str]:
    """What would make an answer fail, each as `field: what is wrong`."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    for field, id in (("base", profile.base), ("runs", profile.runs), ("signs.over", profile.signs.over)):
        if id and id not in ids:
            yield f"{field}: there is no profile {id}"
    ranges = {"python": profile.python or "", **{f"pins.{name}": pin for name, pin in profile.pins.items()}}
    for field, versions in ranges.items():
        try:
            SpecifierSet(versions)
        except InvalidSpecifier:
            yield f"{field}: write versions like >=1.26,<2, not {versions!r}"
    for banner in (*profile.signs.banners, *(banner for each in profile.editions for banner in each.banners)):
        if banner.count("*") > 1 or banner.count("{version}") > 1 or not set(banner[:3]).isdisjoint("*{ "):
            yield f"banners: {banner!r} must start with plain text, and may hold one * and one {{version}}"
    for number, way in enumerate(profile.ways):
        for condition in way.conditions:
            try:
                parse_condition(condition)
            except ValueError as failure:
                yield f"ways[{number}].conditions: {failure}"


@cache
def _bundled() -> list[Profile]:
    paths = sorted(BUNDLED_PROFILES.glob("*.toml"))
    return [read_profile(ProfileFile(path, path.read_text("utf-8"))) for path in paths]


@cache
def bundled_apps() -> Apps:
    return Apps(_bundled())
