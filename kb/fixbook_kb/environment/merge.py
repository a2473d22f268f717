"""Several accounts of one machine, made into one."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from fixbook_kb.environment.cards import completed, could_be_same, filled_in, main_card
from fixbook_kb.environment.model import Environment, Gpu, Origin
from fixbook_kb.environment.versions import build_of

ORIGINS: tuple[Origin, ...] = get_args(Origin)
_GROUPS = ("packages", "env")
_SEPARATE = {"gpus", "origins", "backend_assumed", "app_role", "app_runs", *_GROUPS}
_CARD_PARTS = ("vendor", "name", "arch", "vram_mb")
_OF_THE_TORCH = ("torch_build", "torch_cuda", "torch_archs")
_OF_THE_APP = ("edition", "app_version")

Claim = tuple[str, Any, Origin]


def origin_of(environment: Environment, key: str) -> Origin:
    origins = environment.origins
    return origins.get(key) or origins.get(key.partition(".")[0]) or "log"


def weakest(*origins: Origin) -> Origin:
    return max(origins, key=ORIGINS.index)


def merge(*environments: Environment) -> Environment:
    """For each fact the better origin wins, and between equals the earlier argument."""
    best: dict[str, tuple[Any, Origin]] = {}
    torch = _best_torch(environments)
    app = _best_app(environments)
    for environment in environments:
        for key, value, origin in _claims(environment, torch):
            if key in _OF_THE_APP and environment.app not in (None, app):
                continue
            if key not in best or ORIGINS.index(origin) < ORIGINS.index(best[key][1]):
                best[key] = (value, origin)

    fields: dict[str, Any] = {group: {} for group in _GROUPS}
    origins: dict[str, Origin] = {}
    for key, (value, origin) in sorted(best.items(), key=lambda item: ORIGINS.index(item[1][1])):
        group, dot, name = key.partition(".")
        (fields[group] if dot else fields)[name or key] = value
        if origins.setdefault(group, origin) != origin:
            origins[key] = origin
    fields["gpus"] = _merge_cards(environments, origins)
    _settle_backend(fields, origins)
    return Environment(**fields, origins=origins)


def _best_app(environments: Sequence[Environment]) -> str | None:
    having = [environment for environment in environments if environment.app]
    return min(having, key=lambda one: ORIGINS.index(origin_of(one, "app"))).app if having else None


def _best_torch(environments: Sequence[Environment]) -> str | None:
    having = [environment for environment in environments if "torch" in environment.packages]
    best = min(having, key=lambda one: ORIGINS.index(origin_of(one, "packages.torch")), default=None)
    return best.packages["torch"] if best else None


def _claims(environment: Environment, best_torch: str | None) -> Iterator[Claim]:
    torch = environment.packages.get("torch")
    # The build of a torch that has since been replaced says nothing about the new one.
    replaced = torch is not None and best_torch not in (torch, torch.partition("+")[0])
    for field, value in vars(environment).items():
        if value is None or value == [] or field in _SEPARATE or (replaced and field in _OF_THE_TORCH):
            continue
        if not (field == "backend" and environment.backend_assumed):
            yield field, value, origin_of(environment, field)
    for group in _GROUPS:
        for name, value in getattr(environment, group).items():
            yield f"{group}.{name}", value, origin_of(environment, f"{group}.{name}")
    if not replaced:
        for field, value in zip(("torch_build", "torch_cuda"), build_of(torch), strict=True):
            if value:
                yield field, value, origin_of(environment, "packages.torch")


def _merge_cards(environments: Sequence[Environment], origins: dict[str, Origin]) -> list[Gpu]:
    """The best list of cards. Worse ones add to its main card, whose parts then have origins of their own."""
    having = [environment for environment in environments if environment.gpus]
    if not having:
        return []
    best, *others = sorted(having, key=lambda environment: ORIGINS.index(origin_of(environment, "gpus")))
    cards = [completed(card) for card in best.gpus]
    parts = _origins_of_parts(best)
    for other in others:
        theirs = [completed(card) for card in other.gpus]
        main, their_main = main_card(cards), main_card(theirs)
        assert main and their_main
        same = next((card for card in (their_main, *theirs) if could_be_same(main, card)), None)
        is_another = their_main.name or their_main.arch or their_main.vendor not in (None, main.vendor)
        if main.integrated and not their_main.integrated and is_another and best.gpu_count is None:
            # An app that picked the built-in graphics never prints the real card.
            cards.append(their_main)
            parts = _origins_of_parts(other)
        elif same:
            if len(cards) == 1 and main.name is None and origin_of(other, "gpus") != "prose":
                cards = [filled_in(main, same) if card is same else card for card in theirs]
            else:
                cards[cards.index(main)] = filled_in(main, same)
            added = [part for part in _CARD_PARTS if getattr(main, part) is None]
            parts |= {part: origin_of(other, f"gpus.{part}") for part in added}
    origins["gpus"] = origin_of(best, "gpus")
    main = main_card(cards)
    for part, origin in parts.items():
        if origin != origins["gpus"] and getattr(main, part) is not None:
            origins[f"gpus.{part}"] = origin
    return cards


def _origins_of_parts(environment: Environment) -> dict[str, Origin]:
    return {part: origin_of(environment, f"gpus.{part}") for part in _CARD_PARTS}


def _settle_backend(fields: dict[str, Any], origins: dict[str, Origin]) -> None:
    """Where nothing names the backend, or names one that this torch cannot be on, go by torch's build."""
    build, backend = fields.get("torch_build"), fields.get("backend")
    if backend and build and ORIGINS.index(origins["backend"]) >= ORIGINS.index(origins["torch_build"]):
        impossible = build == "cpu" and backend in ("cuda", "rocm", "zluda")
        impossible |= origins["backend"] == "prose" and (build, backend) in (
            ("cuda", "rocm"),
            ("rocm", "zluda"),
        )
        if impossible and origins["backend"] in ("log", "prose"):
            backend = fields["backend"] = None
            del origins["backend"]
    if backend or not build or fields.get("os") == "macos":
        return
    main = main_card(fields["gpus"])
    if build == "cuda" and (fields.get("zluda") or (main and main.vendor not in (None, "nvidia"))):
        return
    directml = build == "cpu" and "torch-directml" in fields["packages"]
    fields |= {"backend": "directml" if directml else build, "backend_assumed": True}
    origins["backend"] = origins["torch_build"]
