"""What an environment says about each fact that a condition can name."""

from collections.abc import Sequence

from fixbook_kb.environment import inference
from fixbook_kb.environment.cards import capability, main_card
from fixbook_kb.environment.distros import family_of
from fixbook_kb.environment.inference import Belief, card_origin, clues, narrowings
from fixbook_kb.environment.merge import origin_of
from fixbook_kb.environment.model import Environment, Origin
from fixbook_kb.environment.versions import package_name

NOT_APPLICABLE = "\0"  # Such as the compute capability of an AMD card.
ANY_ENDING = "\1"  # After `gfx`: some AMD target.

_FIELDS = {
    "app": ("app", "you use {}"),
    "app.role": ("app_role", "your app is a {}"),
    "edition": ("edition", "you use the {} edition"),
    "app.version": ("app_version", "you have version {} of the app"),
    "python": ("python", "you have Python {}"),
    "driver": ("driver", "your driver is {}"),
    "hip": ("hip", "you have HIP {}"),
    "ram_mb": ("ram_mb", "you have {} MB of RAM"),
    "torch.build": ("torch_build", "your torch is a {} build"),
    "torch.cuda": ("torch_cuda", "your torch is built for CUDA {}"),
}
_PLACES = {"wsl": "WSL", "container": "a container"}
# What each make of card can have for a fact that is otherwise unknown.
_BY_VENDOR = {
    "gpu.capability": {"nvidia": ""},
    "gpu.arch": {"nvidia": f"sm_{ANY_ENDING}", "amd": f"gfx{ANY_ENDING}"},
}
_MOST_CARDS = 64


def beliefs(fact: str, environment: Environment) -> Sequence[Belief]:
    """The values that the fact may have: ever fewer, on ever weaker grounds."""
    if fact in inference.FACTS:
        return narrowings(fact, clues(environment))
    if fact in _FIELDS:
        return _about_field(fact, environment)
    if fact in _PLACES:
        return _about_place(fact, environment)
    if fact == "distro":
        return _about_distro(environment)
    if fact == "gpu.count":
        return _about_count(environment)
    group, _, name = fact.partition(".")
    if group == "gpu":
        return _about_card(fact, environment)
    if group == "packages":
        name = package_name(name)
        return _known(
            environment.packages.get(name),
            origin_of(environment, f"packages.{name}"),
            f"you have {name} {{}}",
        )
    return _known(environment.env.get(name), origin_of(environment, fact), f"{name} is {{}}")


def _known(value: object, origin: Origin, explanation: str) -> list[Belief]:
    return [] if value is None else [Belief(frozenset([str(value)]), origin, explanation.format(value))]


def _about_field(fact: str, environment: Environment) -> list[Belief]:
    field, explanation = _FIELDS[fact]
    build = environment.torch_build
    if fact == "torch.cuda" and build not in (None, "cuda"):
        return _known(NOT_APPLICABLE, origin_of(environment, "torch_build"), f"your torch is a {build} build")
    origin = origin_of(environment, "app" if fact == "app.role" else field)
    return _known(getattr(environment, field), origin, explanation)


def _about_place(fact: str, environment: Environment) -> list[Belief]:
    inside = getattr(environment, fact)
    if inside is not None:
        explanation = f"you are {'in' if inside else 'not in'} {_PLACES[fact]}"
        return _known("yes" if inside else "no", origin_of(environment, fact), explanation)
    systems = narrowings("os", clues(environment))
    return [system._replace(values=frozenset(["no"])) for system in systems if "linux" not in system.values]


def _about_distro(environment: Environment) -> list[Belief]:
    if environment.os in ("windows", "macos"):
        return _known(NOT_APPLICABLE, origin_of(environment, "os"), "you are not on Linux")
    measured = family_of(environment.os_version)
    origin = origin_of(environment, "os_version" if measured else "distro")
    return _known(measured or environment.distro, origin, "your Linux is of the {} family")


def _about_count(environment: Environment) -> list[Belief]:
    if (count := environment.gpu_count) is not None:
        return _known(count, origin_of(environment, "gpu_count"), "you have {} GPU" + "s" * (count != 1))
    seen = sum(not card.integrated for card in environment.gpus)
    if seen < 2:
        return []
    at_least = frozenset(map(str, range(seen, _MOST_CARDS)))
    return [Belief(at_least, origin_of(environment, "gpus"), f"you have at least {seen} GPUs")]


def _about_card(fact: str, environment: Environment) -> list[Belief]:
    known = _known_of_card(fact, environment)
    if fact not in _BY_VENDOR or (known and known[0].origin != "prose"):
        return known
    by_vendor = [
        vendors._replace(
            values=frozenset(_BY_VENDOR[fact].get(vendor, NOT_APPLICABLE) for vendor in vendors.values)
        )
        for vendors in narrowings("gpu.vendor", clues(environment))
    ]
    firm = [belief for belief in by_vendor if belief.origin != "prose"]
    return [*firm, *known, *by_vendor[len(firm) :]]


def _known_of_card(fact: str, environment: Environment) -> list[Belief]:
    if not (card := main_card(environment.gpus)):
        return []
    subject = f"your {card.name or 'card'}".replace("{", "").replace("}", "")
    if fact == "gpu.capability":
        number = capability(card.arch)
        value = f"{number // 10}.{number % 10}" if number else None
        return _known(value, card_origin(environment, "arch"), subject + " has compute capability {}")
    part = fact.removeprefix("gpu.")
    explanations = {
        "name": "your card is {}",
        "arch": subject + " is a {}",
        "vram_mb": subject + " has {} MB",
    }
    return _known(getattr(card, part), card_origin(environment, part), explanations[part])
