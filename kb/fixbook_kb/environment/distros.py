"""The family of a Linux distribution, which decides how its own packages are installed."""

from fixbook_kb.environment.tables import table


def distro_names() -> list[tuple[str, str]]:
    """Each name in lower case, with its family."""
    return [
        (name, family) for family, names in table("distros")["names"].items() for name in names.split("|")
    ]


def family_of(system: str | None) -> str | None:
    """For the name that a system gives itself, such as `Ubuntu 24.04.1 LTS`."""
    return next((family for name, family in distro_names() if name in (system or "").lower()), None)
