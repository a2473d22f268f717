"""hipInfo, from AMD's HIP SDK."""

from fixbook_kb.environment.cards import card_name
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, blocks, field, last_list, megabytes


def _read_devices(page: Page) -> None:
    if "device#" in page.text:
        devices = blocks(page.text, r"device#\s{1,60}(\d\d?)\b", size=6000)
        cards = [_card(int(heading[1]), block) for heading, block in devices]
        page.printed.see(last_list([card for card in cards if card.name or card.arch]))


def _card(index: int, block: str) -> Gpu:
    integrated = field(block, "isIntegrated:", r" ([01])")
    return Gpu(
        name=card_name(field(block, "Name:", " <card>") or ""),
        vram_mb=megabytes(field(block, "totalGlobalMem:", " <vram>")),
        arch=field(block, "gcnArchName:", " <gfx>"),
        # Older SDKs print 0 for built-in graphics too, so only a 1 settles it.
        integrated=True if integrated == "1" else None,
        index=index,
    )


READER = Reader(markers=("gcnArchName",), tables=(_read_devices,))
