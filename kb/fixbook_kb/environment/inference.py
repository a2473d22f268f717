"""What the system, the card's maker and the backend say about each other."""

from functools import lru_cache
from typing import NamedTuple

from fixbook_kb.environment.cards import main_card
from fixbook_kb.environment.merge import ORIGINS, origin_of
from fixbook_kb.environment.model import Environment, Origin

FACTS = ("os", "gpu.vendor", "backend")

# The backends that each system and maker usually have, and those that are rare but possible.
# An AMD or Intel machine is on `cuda` when it has the wrong torch, or when ZLUDA did not load.
_BACKENDS = {
    ("windows", "nvidia"): ("cuda cpu", "directml"),
    ("windows", "amd"): ("zluda rocm directml cpu", "cuda"),
    ("windows", "intel"): ("xpu directml cpu", "cuda"),
    ("linux", "nvidia"): ("cuda cpu", "directml"),
    ("linux", "amd"): ("rocm cpu", "zluda directml cuda"),
    ("linux", "intel"): ("xpu cpu", "directml cuda"),
    ("macos", "apple"): ("mps cpu", ""),
    ("macos", "amd"): ("", "mps cpu"),
    ("macos", "intel"): ("", "mps cpu"),
}
_USUAL = frozenset((*pair, backend) for pair, (usual, _) in _BACKENDS.items() for backend in usual.split())
_POSSIBLE = _USUAL | {(*pair, backend) for pair, (_, rare) in _BACKENDS.items() for backend in rare.split()}
_BACKENDS_OF_BUILD = {
    "cuda": ("cuda", "zluda", "directml", "cpu"),
    "rocm": ("rocm", "cpu"),
    "xpu": ("xpu", "cpu"),
    "cpu": ("cpu", "directml", "mps", "xpu"),
}
_LABELS = {
    **{"windows": "Windows", "linux": "Linux", "macos": "a Mac"},
    **{"nvidia": "an NVIDIA", "amd": "an AMD", "intel": "an Intel", "apple": "an Apple"},
    **{"cuda": "CUDA", "rocm": "ROCm", "zluda": "ZLUDA", "directml": "DirectML", "mps": "MPS", "xpu": "XPU"},
    "cpu": "the CPU",
}


class Clue(NamedTuple):
    fact: str
    values: tuple[str, ...]
    origin: Origin
    explanation: str


class Belief(NamedTuple):
    """The values that a fact can have, if everything down to this origin is believed."""

    values: frozenset[str]
    origin: Origin
    explanation: str


def clues(environment: Environment) -> tuple[Clue, ...]:
    found = []
    if system := environment.os:
        found.append(Clue("os", (system,), origin_of(environment, "os"), f"you are on {_LABELS[system]}"))
    if (card := main_card(environment.gpus)) and card.vendor:
        words = f"your card is {card.name}" if card.name else f"you have {_LABELS[card.vendor]} GPU"
        found.append(Clue("gpu.vendor", (card.vendor,), card_origin(environment, "vendor"), words))
    if (backend := environment.backend) and not environment.backend_assumed:
        found.append(
            Clue("backend", (backend,), origin_of(environment, "backend"), f"you are on {_LABELS[backend]}")
        )
    if environment.zluda:
        found.append(Clue("gpu.vendor", ("amd",), origin_of(environment, "zluda"), "you have ZLUDA"))
    if environment.wsl:
        found.append(Clue("os", ("linux",), origin_of(environment, "wsl"), "you are in WSL"))
    if build := environment.torch_build:
        words = f"your torch is built for {_LABELS[build]}"
        # The wrong torch is a common fault, so its build says nothing firm about the card.
        found.append(Clue("backend", _BACKENDS_OF_BUILD[build], origin_of(environment, "torch_build"), words))
        if (
            backend
            and environment.backend_assumed
            and (build != "cuda" or (card and card.vendor == "nvidia"))
        ):
            found.append(Clue("backend", (backend,), "prose", words))
    return tuple(found)


def card_origin(environment: Environment, part: str) -> Origin:
    """Built-in graphics in a log count no more than prose: there may be a real card beside them."""
    card = main_card(environment.gpus)
    origin = origin_of(environment, f"gpus.{part}")
    return (
        "prose" if card and card.integrated and origin == "log" and environment.gpu_count is None else origin
    )


@lru_cache(maxsize=512)
def narrowings(fact: str, known: tuple[Clue, ...]) -> tuple[Belief, ...]:
    """Ever fewer values, on ever weaker grounds. What is merely usual counts as much as prose."""
    place = FACTS.index(fact)
    setups, steps = frozenset(_POSSIBLE), []
    used: list[Clue] = []
    for clue in sorted(known, key=lambda clue: (ORIGINS.index(clue.origin), clue.fact != fact)):
        # A clue that conflicts with better ones is passed over.
        if fitting := frozenset(setup for setup in setups if setup[FACTS.index(clue.fact)] in clue.values):
            setups = fitting
            used.append(clue)
            steps.append(Belief(frozenset(setup[place] for setup in setups), clue.origin, clue.explanation))
    firm = [clue for clue in used if len(clue.values) == 1]
    if firm and (usual := setups & _USUAL):
        steps.append(Belief(frozenset(setup[place] for setup in usual), "prose", firm[-1].explanation))
    return tuple(steps)
