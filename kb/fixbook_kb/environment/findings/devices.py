"""Settings that point at the wrong card, or at more cards than there are."""

import re
from collections.abc import Iterator

from fixbook_kb.environment.cards import main_card
from fixbook_kb.environment.findings.evidence import is_firm, name_of, uses_directml
from fixbook_kb.environment.model import Environment, Finding, Gpu

_CONFIGURE = "python -m accelerate.commands.accelerate_cli config"
_VARIABLES = {
    "nvidia": ("CUDA_VISIBLE_DEVICES",),
    "amd": ("HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"),
}


def _selection(environment: Environment, card: Gpu) -> tuple[str, str] | None:
    """The variable that picks devices of this card's make, and the first that it picks."""
    for name in _VARIABLES.get(card.vendor or "", ()):
        value = environment.env.get(name)
        # Windows deletes a variable that is set to nothing.
        if value is not None and (value or environment.os != "windows"):
            return name, value.strip("\"' ").partition(",")[0].strip()
    return None


def _devices(environment: Environment, card: Gpu) -> int | None:
    """How many device numbers this make has, if every card is known."""
    if not environment.gpu_count or not is_firm(environment, "gpu_count"):
        return None
    same_make = [other for other in environment.gpus if other.vendor == card.vendor]
    return max(environment.gpu_count, len(same_make), *((other.index or 0) + 1 for other in same_make))


def card_hidden(environment: Environment) -> Iterator[Finding]:
    card = main_card(environment.gpus)
    if not card or uses_directml(environment) or not (selection := _selection(environment, card)):
        return
    name, first = selection
    devices = _devices(environment, card)
    if first in ("", "-1") or (devices and re.fullmatch(r"[0-9]{1,4}", first) and int(first) >= devices):
        index = (
            card.index if card.index is not None else (0 if card.vendor == "nvidia" or devices == 1 else None)
        )
        yield Finding(
            case="visible-devices-hides-gpu",
            text=f"{name} is set to {first or 'nothing'}, which hides your {name_of(card)} from the app. "
            "Remove the setting or correct it: cards are numbered from 0.",
            commands=[] if index is None else [f"export {name}={index}"],
        )


def built_in_graphics_first(environment: Environment) -> Iterator[Finding]:
    card = main_card(environment.gpus)
    if not card or card.vendor != "amd" or card.integrated or uses_directml(environment):
        return
    selection = _selection(environment, card)
    name, picked = selection or ("HIP_VISIBLE_DEVICES", "0")
    for other in environment.gpus:
        is_picked = other.in_use or (str(other.index) == picked and not card.in_use)
        if other.vendor == "amd" and other.integrated and is_picked:
            yield Finding(
                case="amd-igpu-selected",
                text="The graphics built into your processor comes first, so apps pick it "
                f"in place of your {name_of(card)}. Set {name} to the card's number in the app's launcher.",
                commands=[] if card.index is None else [f"export {name}={card.index}"],
            )
            return


def more_processes_than_cards(environment: Environment) -> Iterator[Finding]:
    config, count = environment.accelerate, environment.gpu_count
    if not config or config.use_cpu or not count or not is_firm(environment, "gpu_count"):
        return
    cards = f"{count} GPU{'s' * (count > 1)}"
    # accelerate starts one process where the type is NO, whatever the number says.
    processes = (config.num_processes or 1) // max(config.num_machines or 1, 1)
    if processes > count and config.distributed_type not in ("NO", "MULTI_CPU"):
        yield Finding(
            case="more-processes-than-gpus",
            text=f"accelerate is set to start {processes} processes, one for each GPU, and you have {cards}.",
            commands=[_CONFIGURE],
        )
        return
    card, first = main_card(environment.gpus), re.match(r"\[?([0-9]{1,4})\b", config.gpu_ids or "")
    if card and first and int(first[1]) >= (_devices(environment, card) or count):
        yield Finding(
            case="visible-devices-hides-gpu",
            text=f"accelerate is set to use GPU {first[1]}, but you have {cards}, numbered from 0.",
            commands=[_CONFIGURE],
        )
