"""Cards as people name them: "7900xtx", "GTX2080", "my 3060 12gb"."""

import re

from fixbook_kb.environment.cards import completed, could_be_same, filled_in, identify
from fixbook_kb.environment.model import Gpu, Vendor
from fixbook_kb.environment.readers.mentions import is_theirs

_CARD = (
    r"(?a)(?<![\w/\\.#=+-])(?:(?P<count>[2-8]) ?x ?)?(?:"
    r"(?P<geforce>(?:quadro )?(?:rtx|gtx|geforce)[ -]?(?:pro )?a?\d{3,4}(?: ?(?:ti|super|ada|m(?!\w))){0,2})s?"
    r"|(?P<radeon>(?:rx|radeon(?: ai)?(?: pro)?)[ -]?(?:wx |[wr])?\d{3,4}(?: ?(?:xtx|xt|gre)|[ms])?|(?:rx )?vega ?\d\d?|radeon vii)"
    r"|(?P<xt>\d{4} ?(?:xtx|xt|gre)|[678][468]0m|8060s|mi\d{2,3}x?)"
    r"|(?P<number>[1-5][06][5-9]0(?: ?(?:ti|super)){0,2})s?"
    r"|(?P<server>[abhv][12]00|a[2-6][05]00|a10g?|a40|l40?s?|t4|p40|p100|titan (?:xp?|v|rtx))s?"
    r"|(?P<arc>arc [ab]\d{3}|a7[57]0|b5[78]0)"
    r"|(?P<apple>m[1-5](?: ?(?:pro|max|ultra))?)"
    r"|(?P<gfx>gfx\d{2,3}[0-9a-f])"
    r")(?![\w/\\]|\.\w)(?:[ ,(]{1,3}(?:with )?(?P<size>\d{1,3}) ?(?:gb?|go)\b(?! (?:of )?(?:ram|ddr|system)))?"
)
_NOT_A_CARD_BEFORE = (
    r"(?:line|port|steps?|seed|epoch|issue|error|code|ryzen(?: \d)?|x|×|to|of|at|size|resolution|:) ?$"
)
_NOT_A_CARD_AFTER = (
    r" ?(?:x ?\d|×|%|-\d|(?:steps?|images?|pictures?|files?|[mk]i?b|px|pixels?|iterations?|frames?|sec\w*)\b)"
)
_VENDORS: dict[Vendor, str] = {
    "amd": r"(?<![a-z])(?:amd(?![a-z\d]| (?:ryzen|cpu|processor|epyc|thread))|(?<!with )radeon|a卡)|амд",
    "nvidia": r"(?<![a-z./_])(?:nvidia(?![\w.-]*\w| gpu and)|geforce|n卡)",
    "intel": r"intel arc|intel gpu",
    "apple": r"apple silicon",
}


def cards_in(prose: str) -> tuple[list[Gpu], int | None]:
    """The writer's cards and their number, if given. `prose` is in lower case."""
    cards: list[Gpu] = []
    count = None
    for found in re.finditer(_CARD, prose):
        if not (card := _card(found)) or not is_theirs(prose, found.start(), found.end()):
            continue
        count = int(found["count"]) if found["count"] else count
        same = next((place for place, seen in enumerate(cards) if could_be_same(seen, card)), None)
        if same is not None:
            cards[same] = filled_in(cards[same], card)
        elif len(cards) < 4:
            cards.append(card)
    if len({card.vendor for card in cards if not card.integrated}) > 1:
        return [], None
    return cards or _vendor_alone(prose), count


def _card(found: re.Match[str]) -> Gpu | None:
    kind = next(name for name, words in found.groupdict().items() if words and name != "count")
    if kind == "gfx":
        return completed(Gpu(arch=found[kind]))
    name = _name(kind, found[kind])
    if not _is_a_card(kind, name, found):
        return None
    # A Mac's memory is its RAM.
    size = int(found["size"]) * 1024 if found["size"] and kind != "apple" else None
    return completed(Gpu(name=name, vram_mb=size or None))


def _name(kind: str, words: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?<!mi)-?(?=[awr]?\d)|(?<=\d)(?=[a-z]{2})|(?<=ti)(?=super)", " ", words)
    name = " ".join(
        word.title() if word in ("ti", "ada", "vega", "arc", "radeon", "quadro") else word.upper()
        for word in spaced.split()
    )
    if kind == "number":
        return f"{'GTX' if name[0] == '1' else 'RTX'} {name}"
    if kind == "xt":
        return name if name.startswith("MI") else f"{'RX' if ' ' in name else 'Radeon'} {name}"
    if kind == "apple":
        return f"Apple {name.title()}"
    return (
        f"Arc {name}" if kind == "arc" and not name.startswith("Arc") else name.replace("GEFORCE", "GeForce")
    )


def _is_a_card(kind: str, name: str, found: re.Match[str]) -> bool:
    prose = found.string
    before, rest = (
        prose[max(0, found.start() - 14) : found.start()],
        prose[found.end(kind) : found.end(kind) + 14],
    )
    if kind == "apple":
        return name.count(" ") > 1 or bool(re.search(r"mac(?!h)|apple", prose))
    if kind in ("number", "xt", "server") and (
        not identify(name).arch or re.search(r"ryzen(?: \d)? $", before)
    ):
        return False
    if kind == "number" and name[-1].isdigit():
        if re.match(_NOT_A_CARD_AFTER, rest):
            return False
        if re.search(r"\b(?:an?|my|nvidia|gpu:?|card:?) $", before):
            return True
        return name != "GTX 1080" and not re.search(_NOT_A_CARD_BEFORE, before)
    return True


def _vendor_alone(prose: str) -> list[Gpu]:
    vendors = [
        vendor
        for vendor, pattern in _VENDORS.items()
        if any(is_theirs(prose, *found.span()) for found in re.finditer(pattern, prose))
    ]
    return [Gpu(vendor=vendors[0])] if len(vendors) == 1 else []
