"""What a graphics card's name says, and which sightings are of the same card."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from fixbook_kb.environment.model import Gpu, Vendor
from fixbook_kb.environment.tables import table

_MODEL = r"[A-Z]{0,3}[0-9]{1,4}[A-Z]{0,4}[0-9]?"
# A number, a size or another card's maker. Only the H100 and its like have a size in their name.
_AFTER_A_NAME = r"[\d-]+|(?!80GB)\d+[MG]I?B|NVIDIA|AMD|INTEL|APPLE"


class Chip(NamedTuple):
    vendor: Vendor | None = None
    model: str | None = None
    arch: str | None = None
    integrated: bool | None = None


@cache
def _by_word(*keys: str) -> dict[str, Any]:
    """A part of the table, turned round: from each listed word to its key."""
    part = table("cards")
    for key in keys:
        part = part[key]
    return {word: key for key, words in part.items() for word in words.split()}


def _words(name: str) -> list[str]:
    return re.findall(
        r"[A-Z0-9]+", re.sub(r"\((?:R|TM)\)|(?<=[RG]TX)(?=\d)|(?<=RX)(?=\d)", " ", name.upper())
    )


def _look_up(vendor: str, model: str) -> str | None:
    models = _by_word("models", vendor)
    return models.get(model) or models.get(re.sub(r"(?<=\d)[A-Z]+$", "", model))


@lru_cache(maxsize=512)
def identify(name: str) -> Chip:
    words = _words(name)
    vendor = next(filter(None, map(_by_word("vendors").get, words)), None)
    model = next((word for word in words if re.fullmatch(_MODEL, word)), None)
    if vendor == "apple":
        return Chip(vendor, model)
    if vendor == "intel":
        return Chip(vendor, model, None, not ("ARC" in words and re.fullmatch(r"[AB]\d+M?", model or "")))
    if vendor is None and model and model[0].isalpha():  # As in `A100-SXM4-40GB` and `MI300X`.
        vendor = next((maker for maker in ("nvidia", "amd") if _look_up(maker, model)), None)
    if vendor is None:
        return Chip()
    arch = _arch(vendor, words, model)
    integrated = (
        is_integrated(arch) if arch else vendor == "amd" and _radeon_is_integrated(name, words, model)
    )
    return Chip(vendor, model and re.sub(r"(?<=\d)(?:XTX?|TI|GRE|SUPER)$", "", model), arch, integrated)


def _arch(vendor: str, words: list[str], model: str | None) -> str | None:
    spaced = f" {' '.join(words)} "
    for phrase, arch in table("cards")["phrases"].items():
        if f" {phrase} " in spaced and vendor_of(arch) == vendor:
            return str(arch)
    # The numbers of today's cards were used before, in the Radeon HD series.
    return _look_up(vendor, model) if model and "HD" not in words else None


def _radeon_is_integrated(name: str, words: list[str], model: str | None) -> bool | None:
    if model:
        # Vega 10 and Vega 20 are also the chips of real cards.
        small_vega = model in ("3", "6", "7", "8", "9", "11") or (model == "10" and "GRAPHICS" in words)
        return model == "610M" or ("VEGA" in words and small_vega)
    # Without the mark it is also what Linux calls any card that is newer than its list of names.
    return True if "(TM) GRAPHICS" in name.upper() else None


def is_integrated(arch: str) -> bool:
    return arch in table("cards")["integrated"].split()


def vendor_of(arch: str) -> Vendor:
    return "nvidia" if arch.startswith("sm_") else "amd"


def gfx_override(arch: str | None) -> str | None:
    return _by_word("overrides").get(arch or "")


def capability(arch: str | None) -> int | None:
    """89 for `sm_89`, and 90 for `sm_90a`."""
    found = re.fullmatch(r"sm_([0-9]{2,3})[a-z]?", arch or "")
    return int(found[1]) if found else None


@lru_cache(maxsize=512)
def card_name(text: str) -> str | None:
    """The card's name that the text starts with."""
    known, name, has_model = table("cards")["words"].split(), [], False
    for word in text.split()[:10]:
        bare = re.sub(r"\((?:R|TM)\)|(?<=.)\.\.\.$", "", word.upper())
        is_model = bool(re.fullmatch(rf"{_MODEL}(?:-[A-Z0-9]{{1,5}}){{0,3}}", bare))
        if not (bare in known or is_model) or (has_model and re.fullmatch(_AFTER_A_NAME, bare)):
            break
        name.append(word)
        has_model |= is_model
    while name and (name[-1].upper() == "WITH" or (name[-1] == "GPU" and "Laptop" not in name)):
        name.pop()
    whole = " ".join(name)
    return whole if identify(whole).vendor and (has_model or len(name) > 1) else None


@lru_cache(maxsize=512)
def completed(card: Gpu) -> Gpu:
    """The card with what its name and architecture imply."""
    chip = identify(card.name) if card.name else Chip()
    arch = card.arch or chip.arch
    vendor = card.vendor or chip.vendor or (vendor_of(arch) if arch else None)
    if vendor == "amd" and arch and vendor_of(arch) != vendor:
        arch = chip.arch  # ZLUDA makes up a compute capability.
    integrated = card.integrated
    if integrated is None:
        # With an override, a built-in Radeon prints the target of a real card.
        integrated = is_integrated(arch) if arch and chip.integrated is None else chip.integrated
    if (vendor, arch, integrated) == (card.vendor, card.arch, card.integrated):
        return card
    return card.model_copy(update={"vendor": vendor, "arch": arch, "integrated": integrated})


def main_card(cards: Sequence[Gpu]) -> Gpu | None:
    """The first card that is not integrated, else the first."""
    return cards[0] if len(cards) == 1 else min(cards, key=_unfitness, default=None)


def _unfitness(card: Gpu) -> int:
    may_be_integrated = card.integrated is None and (card.name or "").endswith("Graphics")
    return 2 if card.integrated else int(may_be_integrated)


@lru_cache(maxsize=512)
def could_be_same(one: Gpu, other: Gpu) -> bool:
    pairs: list[tuple[object, object]] = [(one.vendor, other.vendor), (one.index, other.index)]
    if not one.arch or one.arch != other.arch:  # An override gives built-in graphics a real card's target.
        pairs.append((one.integrated, other.integrated))
    if any(first is not None and second is not None and first != second for first, second in pairs):
        return False
    models = [identify(card.name).model for card in (one, other) if card.name]
    if len(models) == 2 and all(models):
        return models[0] == models[1]
    return not (one.arch and other.arch) or _runs_as(one.arch) == _runs_as(other.arch)


def _runs_as(arch: str) -> str:
    """The target that a card shows once its override is set."""
    override = gfx_override(arch)
    return f"gfx{override.replace('.', '')}" if override else arch


def filled_in(card: Gpu, other: Gpu) -> Gpu:
    gaps = {
        field: value
        for field, value in vars(other).items()
        if getattr(card, field) is None and value is not None
    }
    if other.name and card.name and card.name.endswith("..."):
        gaps["name"] = other.name
    return card.model_copy(update=gaps) if gaps else card


def combined(cards: Sequence[Gpu], listed: Iterable[Gpu]) -> list[Gpu]:
    """Add a list of cards, all different, to those already seen."""
    result, unmatched = list(cards), list(range(len(cards)))
    for card in listed:
        same = [place for place in unmatched if could_be_same(completed(result[place]), completed(card))]
        if same:
            place = min(same, key=lambda place: _unfitness(completed(result[place])))
            unmatched.remove(place)
            result[place] = filled_in(result[place], card)
        else:
            result.append(card)
    return result
