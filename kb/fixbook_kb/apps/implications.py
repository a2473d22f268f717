"""What follows for a machine from the profile of its app."""

from collections.abc import Iterable

from fixbook_kb.apps.library import Apps
from fixbook_kb.apps.model import Edition, Profile
from fixbook_kb.environment.merge import origin_of
from fixbook_kb.environment.model import Environment


def hosts_first(profile: Profile) -> list[Edition]:
    """A host's paths hold a `venv` too."""
    return sorted(profile.editions, key=lambda edition: edition.id not in profile.hosts)


def edition_at(paths: Iterable[str], profile: Profile) -> Edition | None:
    """The edition that these paths of running code belong to."""
    text = "\n".join(f"/{path}/" for path in paths).lower().replace("\\", "/")
    for edition in hosts_first(profile):
        if any(sign in text for sign in edition.paths) and not any(s in text for s in edition.unless_paths):
            return edition
    return None


def with_profile(environment: Environment, apps: Apps) -> Environment:
    profile, origins = apps.of(environment.app), dict(environment.origins)
    update: dict[str, object] = {"app_role": profile.role, "app_runs": profile.runs}
    edition = profile.edition(environment.edition)
    if not environment.edition:
        edition, source = edition_at(filter(None, [environment.interpreter]), profile), "interpreter"
        if not edition and environment.container:
            edition, source = profile.edition("docker"), "container"
        if edition and (not edition.systems or environment.os in (None, *edition.systems)):
            update["edition"], origins["edition"] = edition.id, origin_of(environment, source)
    if edition and len(edition.systems) == 1 and not environment.os:
        update["os"], origins["os"] = edition.systems[0], origins.get("edition", "log")
    if all(getattr(environment, field) == value for field, value in update.items()):
        return environment
    return environment.model_copy(update={**update, "origins": origins})
