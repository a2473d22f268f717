"""Cards as people name them: "7900xtx", "GTX2080", "my 3060 12gb"."""

import re
from itertools import islice

from fixbook_kb.environment.cards import completed, could_be_same, filled_in, identify
from fixbook_kb.environment.model import Gpu, Vendor
from fixbook_kb.environment.readers.mentions import is_theirs

_CARD = (
    r"(?a)(?<![\w/\\.#=+-])(?:[1-8] ?x ?)?(?:"
    r"(?P<series>(?:rtx ?)?[1-5]0(?:00|xx)?[ -]?(?:series|系))"
    r"|(?P<geforce>(?:quadro )?(?:rtx|gtx|geforce)[ -]?(?:pro )?a?\d{3,4}(?: ?(?:ti|super|ada)|m){0,2})s?"
    r"|(?P<radeon>(?:rx|radeon(?: ai)?(?: pro)?)[ -]?(?:wx |[wr])?\d{3,4}(?: ?(?:xtx|xt|gre)|[ms])?"
    r"|(?:rx )?vega ?\d\d?|radeon vii)"
    r"|(?P<xt>\d{4} ?(?:xtx|xt|gre)|[678][4689]0m|8060s|mi\d{2,3}x?)"
    r"|(?P<number>[1-5][06][5-9]0(?: ?(?:ti|super)){0,2})s?"
    r"|(?P<server>[abhv][12]00|a[2-6][05]00|a10g?|a40|l40?s?|t4|p40|p100|titan (?:xp?|v|rtx))s?"
    r"|(?P<arc>arc [ab]\d{3}|a7[57]0|b5[78]0)"
    r"|(?P<apple>m[1-5](?: ?(?:pro|max|ultra))?)"
    r"|(?P<gfx>gfx\d{2,3}[0-9a-f])"
    r")(?![\w/\\]|\.\w)"
    r"(?:[ ,(]{1,3}(?:with )?(?P<size>\d{1,3}) ?g[bo]?\b(?! (?:of )?(?:ram|ddr|system)))?"
)
# Around a bare number, these show that it is not a card.
_NUMBER_BEFORE = (
    "line",
    "port",
    "step",
    "steps",
    "seed",
    "epoch",
    "issue",
    "error",
    "code",
    "x",
    "×",
    "of",
    "at",
)
_NUMBER_AFTER = (
    "x",
    "×",
    "%",
    "-",
    "step",
    "image",
    "pic",
    "file",
    "mb",
    "mib",
    "kb",
    "px",
    "pixel",
    "iter",
    "frame",
    "sec",
    "sample",
    "epoch",
    "token",
    "row",
)
_OWNING = ("a ", "an ", "my ", "nvidia ", "gpu ", "gpu: ", "card ", "card: ")
_SPELLINGS = {word.lower(): word for word in ("Ti", "Ada", "Vega", "Arc", "Radeon", "Quadro", "GeForce")}
_VENDORS: dict[Vendor, tuple[tuple[str, ...], str]] = {
    "amd": (
        ("amd", "radeon", "a卡", "амд"),
        r"(?<![a-z_])(?:amd(?![a-z\d_]| (?:ryzen|cpu|proc|epyc|thread))|(?<!with )radeon|a卡|амд)",
    ),
    "nvidia": (("nvidia", "geforce", "n卡"), r"(?<![a-z./_])(?:nvidia(?![\w.-]*[a-z]| gpu and)|geforce|n卡)"),
    "intel": (("intel",), r"intel (?:arc|gpu)\b"),
    "apple": (("apple silicon",), r"apple silicon"),
}
_COUNTS = {"one": 1, "a single": 1, "1": 1, "two": 2, "2": 2, "three": 3, "3": 3, "four": 4, "4": 4, "8": 8}
_COUNT = (
    rf"\b(?:have|has|got|own|only) (?:only |just )?({'|'.join(_COUNTS)}) "
    r"(?:gpus?|(?:graphics|video) cards?)\b"
)
# Only their own word counts: "it says that I have no GPU" is the complaint of somebody with one.
_NO_CARD = (
    r"(?:^|[.!?,;]\s+)(?:(?:i|we|(?:my|our|this|the) (?:\w+ )?(?:pc|computer|laptop|server|machine|vm)) "
    r"(?:(?:have|has) no|(?:do|does) ?n[o'’]?t (?:have|own) (?:a|any))) (?:gpu|(?:graphics|video) card)"
    r"(?: at all)?\s*(?:[.!,;]|$|\b(?:and|so|but)\b)"
)
_MAX_MENTIONS = 200


def cards_in(prose: str) -> list[Gpu]:
    """The writer's cards. `prose` is in lower case."""
    cards: list[Gpu] = []
    for found in (
        islice(re.finditer(_CARD, prose), _MAX_MENTIONS) if re.search("[0-9]|vii|titan", prose) else ()
    ):
        if not (card := _card(found)) or not is_theirs(prose, found.start(), found.end()):
            continue
        same = next((place for place, seen in enumerate(cards) if could_be_same(seen, card)), None)
        if same is not None:
            cards[same] = filled_in(cards[same], card)
        elif len(cards) < 4:
            cards.append(card)
    if len({card.vendor for card in cards if not card.integrated}) > 1:
        return []
    return cards or _vendor_alone(prose)


def counts_in(prose: str) -> list[int]:
    """How many cards they say that they have."""
    if "gpu" not in prose and "card" not in prose:
        return []
    if re.search(_NO_CARD, prose, re.MULTILINE):
        return [0]
    return [_COUNTS[found[1]] for found in re.finditer(_COUNT, prose) if is_theirs(prose, *found.span())]


def _card(found: re.Match[str]) -> Gpu | None:
    kind = next(name for name, words in found.groupdict().items() if words)
    if kind == "gfx":
        return completed(Gpu(arch=found[kind]))
    if kind == "series":
        generation = found[kind].removeprefix("rtx").lstrip()[0]
        # AMD has had a 5000 series, and both makers' processors have too.
        is_nvidia = found[kind].startswith("rtx") or "000" not in found[kind]
        return completed(Gpu(arch=identify(f"GeForce {generation}060").arch)) if is_nvidia else None
    name = _name(kind, found[kind])
    if not _is_a_card(kind, name, found):
        return None
    # A Mac's memory is its RAM.
    size = int(found["size"]) * 1024 if found["size"] and kind != "apple" else None
    return completed(Gpu(name=name, vram_mb=size or None))


def _name(kind: str, words: str) -> str:
    spaced = re.sub(
        r"(rtx|gtx|geforce|rx|radeon|vega|pro|ultra|max|xtx|xt|gre|super|ada|(?<=[\d ])ti)", r" \1 ", words
    )
    name = " ".join(_SPELLINGS.get(word, word.upper()) for word in spaced.replace("-", " ").split())
    if kind == "number":
        return f"{'GTX' if name[0] == '1' else 'RTX'} {name}"
    if kind == "xt":
        return name if name.startswith("MI") else f"{'RX' if ' ' in name else 'Radeon'} {name}"
    if kind == "apple":
        return f"Apple {name.title()}"
    return f"Arc {name}" if kind == "arc" and not name.startswith("Arc") else name


def _is_a_card(kind: str, name: str, found: re.Match[str]) -> bool:
    prose = found.string
    before = " " + prose[max(0, found.start() - 14) : found.start()]
    following = prose[found.end(kind) : found.end(kind) + 14].lstrip()
    is_owned = before.endswith(tuple(f" {word}" for word in _OWNING))
    if kind == "apple":
        is_a_disk = following.startswith(("ssd", "nvme", "drive", "slot"))
        return not is_a_disk and (
            is_owned or name.count(" ") > 1 or "mac" in prose.replace("machine", "") or "apple" in prose
        )
    if kind in ("number", "xt", "server") and (not identify(name).arch or "ryzen" in before[-9:]):
        return False
    if kind == "xt" and name.endswith("M"):  # Also a file's size, or a model's.
        return is_owned or "amd" in prose or "igpu" in prose
    if kind == "number" and name[-1].isdigit():
        if following.startswith(_NUMBER_AFTER):
            return False
        return is_owned or not (
            name == "GTX 1080" or before.rstrip(" :").rpartition(" ")[2] in _NUMBER_BEFORE
        )
    return True


def _vendor_alone(prose: str) -> list[Gpu]:
    vendors = [
        vendor
        for vendor, (cues, pattern) in _VENDORS.items()
        if any(cue in prose for cue in cues)
        and any(
            is_theirs(prose, *found.span()) for found in islice(re.finditer(pattern, prose), _MAX_MENTIONS)
        )
    ]
    return [Gpu(vendor=vendors[0])] if len(vendors) == 1 else []
