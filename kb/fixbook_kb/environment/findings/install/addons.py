"""Flaws of add-ons."""

import re
from collections.abc import Iterator

from fixbook_kb.environment.findings.install.flaw import Flaw
from fixbook_kb.environment.findings.install.requirements import OF_TORCH, installable, needs
from fixbook_kb.environment.install import Install, InstalledAddon
from fixbook_kb.environment.versions import numbers

# What a ZIP download, a browser or a file manager adds to a folder's name.
_ADDED = r"(?i)(?:-main|-master| ?\(\d+\)| - copy| copy|[_.-](?:old|bak|backup))+$"


def addon_key(name: str) -> str:
    return re.sub(r"[\W_]", "", re.sub(_ADDED, "", name[:100]).lower())


def _duplicates(addons: list[InstalledAddon]) -> Iterator[Flaw]:
    def age(addon: InstalledAddon) -> tuple[tuple[int, ...], bool, str, int]:
        return (
            numbers(addon.version),
            not re.search(_ADDED, addon.folder[:100]),
            addon.date or "",
            -len(addon.folder),
        )

    first: dict[str, InstalledAddon] = {}
    for addon in sorted(addons, key=age, reverse=True):
        # Packs made from a template can share its name or its address, so one of those alone is not enough.
        keys = [addon_key(addon.folder), *([f"{addon.id} {addon.origin}".lower()] if addon.origin else [])]
        if kept := next((first[key] for key in keys if key in first), None):
            values = {"addon": addon.folder, "other": kept.folder}
            yield Flaw("duplicate", addon.folder, values, addons=[addon.folder, kept.folder])
        else:
            first |= dict.fromkeys(keys, addon)


def _unmet(addon: InstalledAddon, install: Install) -> Iterator[Flaw]:
    fought = {clash.package for clash in install.clashes if clash.addon == addon.folder}
    missing = [each for each in addon.unmet if not each.has and each.package not in (*OF_TORCH, *fought)]
    others = [each for each in addon.unmet if each.has and each.package not in fought]
    is_pinned = bool(fought) or any(each.package in (*OF_TORCH, "numpy") for each in others)
    names = ("addon-missing-pinned", "addon-torch") if is_pinned else ("addon-missing", "addon-version")
    for name, unmet in zip(names, (missing, others), strict=True):
        if unmet:
            packages, safe = [each.package for each in unmet], installable(unmet)
            values = {"needs": needs(unmet), "package": packages[0], "packages": ", ".join(packages)}
            yield Flaw(
                name,
                addon.folder,
                {"addon": addon.folder, **values},
                {"packages": safe} if safe else {},
                addons=[addon.folder],
                packages=packages,
            )


def addon_flaws(install: Install) -> Iterator[Flaw]:
    active = [addon for addon in install.addons if not addon.disabled]
    for addon in active:
        about = {"addon": addon.folder}
        if addon.inner:
            yield Flaw("doubled", addon.folder, {**about, "inner": addon.inner}, addons=[addon.folder])
        if addon.unfinished:
            values = {**about, "operation": addon.unfinished}
            yield Flaw("addon-merge", addon.folder, values, addons=[addon.folder])
        yield from _unmet(addon, install)
    yield from _duplicates([addon for addon in active if not addon.inner])
    for clash in install.clashes:
        values = {"addon": clash.addon, "package": clash.package, "wants": clash.wants}
        values |= {"other": clash.rival or "{app}", "other_wants": clash.rival_wants}
        yield Flaw("clash", clash.addon, values, addons=[clash.addon], packages=[clash.package])
