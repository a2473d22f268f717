"""The system's own list of adapters: Win32_VideoController, dxdiag, system_profiler and lspci."""

import re

from fixbook_kb.environment.cards import card_name, identify
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after, blocks, field, megabytes

# AdapterRAM has 32 bits, so from here on it only means "4 GB or more".
_ADAPTER_RAM_CAP = 4095
_NAME = r"(?:NVIDIA|AMD|Intel\(R\)|Radeon)\s[^\n\"]{3,80}"


def _read_video_controllers(page: Page) -> None:
    starts = [
        place
        for cue in ("VideoController", "videocontroller", "AdapterRAM")
        if (place := page.text.find(cue)) >= 0
    ]
    if not starts:
        return
    text = page.text[max(0, min(starts) - 200) : min(starts) + 12_000]
    if cards := _listed(text) or _tabled(page.text[min(starts) : min(starts) + 2000]):
        page.printed.see(cards)
        page.printed.hint("os", "windows")


def _listed(text: str) -> list[Gpu]:
    """`Name : ...`, `Name=...` or JSON."""
    sizes = [found[1] for found in after(text, "AdapterRAM", r"\"? ?[:=][\x20\t]*(\d*)")]
    for key in ("Name", "Caption", "Description"):
        names = re.findall(
            rf"(?<![\w ]\w)(?<!\w){key}\"?\s{{0,40}}[:=]\s{{0,4}}\"?(?=([^\n\"]{{1,90}}))", text
        )
        paired = zip(names, sizes if len(sizes) == len(names) else [""] * len(names), strict=True)
        if cards := [_adapter(name, size) for raw, size in paired if (name := card_name(raw))]:
            return cards
    return []


def _tabled(text: str) -> list[Gpu]:
    cards: list[Gpu] = []
    for line in text.split("\n")[:14]:
        names = [name for raw in re.findall(rf"(?=({_NAME}))", line) if (name := card_name(raw))]
        names = [
            name
            for name in dict.fromkeys(names)
            if not any(name in other and name != other for other in names)
        ]
        sizes = re.findall(r"(?<!\S)\d{9,10}(?!\S)", line)
        if names and not re.search(r"Core\(TM\)|Ryzen|[:=] ", line):
            cards += map(_adapter, names, sizes if len(sizes) == len(names) else [""] * len(names))
        elif cards and line.strip() and "Adapter" not in line:
            break
    return cards


def _adapter(name: str, adapter_ram: str) -> Gpu:
    size = megabytes(adapter_ram, "B")
    return Gpu(name=name, vram_mb=size if size and size < _ADAPTER_RAM_CAP else None)


def _read_system_profiler(page: Page) -> None:
    if "Chipset Model:" in page.text:
        for heading, block in blocks(page.text, r"Chipset Model:\s", size=400):
            size = field(block, "VRAM (", r"[\w,\x20]{1,15}\): <vram>")
            if name := card_name(block.partition("\n")[0]):
                page.printed.see([Gpu(name=name, vram_mb=megabytes(size))])
                page.printed.state("os", "macos", at=heading.start())


def _read_lspci(page: Page) -> None:
    cards = []
    for kind in ("VGA compatible controller", "3D controller", "Display controller"):
        for found in after(page.text, kind, r"(?: \[\w{4}\])?: (NVIDIA|Advanced|Intel)([^\n]{0,200})"):
            vendor = identify(found[1].replace("Advanced", "AMD")).vendor
            # One line often names several cards that share a chip: `[Radeon RX 6800/6800 XT / 6900 XT]`.
            names = re.findall(r"\[((?:GeForce|Radeon|RTX|Quadro|Tesla|Arc|UHD|Iris)[^\]]{1,80})\]", found[2])
            chip = identify(names[0]) if names else identify("")
            name = card_name(names[0]) if names and "/" not in names[0] else None
            integrated = chip.integrated if names else (None if vendor == "nvidia" else True)
            cards.append(Gpu(vendor=vendor, name=name, arch=chip.arch, integrated=integrated))
    # An AMD or Intel adapter without a name may as well be a card that is newer than the system.
    page.printed.see(card for card in cards if card.name or card.arch or card.vendor == "nvidia")


READER = Reader(
    markers=("VideoController", "Chipset Model:"),
    tables=(_read_video_controllers, _read_system_profiler, _read_lspci),
    statements=(
        Statement("Card name: ", r"<card>", {"os": "windows"}),
        Statement('"sppci_model"', r' ?: "<card>', {"os": "macos"}),
    ),
)
