"""rocminfo, rocm-smi and amd-smi."""

import re

from fixbook_kb.environment.cards import card_name
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after, blocks, field, megabytes


def _read_rocminfo(page: Page) -> None:
    if "Marketing Name:" not in page.text:
        return
    agents = blocks(page.text, r"Name:\s{1,60}(gfx[0-9]{2,3}[0-9a-f])\b", size=5000)
    # People paste it twice, before and after a change.
    nodes = [field(block.partition("Agent ")[0], " Node:", r" (\d+)") for _, block in agents]
    agents = list({node or place: agents[place] for place, node in enumerate(nodes)}.values())
    # Devices can be numbered only where the list starts at its first agent and skips none.
    numbers = [int(found[1]) for found in after(page.text, "Agent ", r"(\d\d?)\s")]
    whole = numbers == list(range(1, len(numbers) + 1)) and len(numbers) > len(agents)
    page.printed.see(
        Gpu(
            name=card_name(field(block, "Marketing Name:", " <card>") or ""),
            vram_mb=megabytes(field(block.partition("Agent ")[0], "COARSE GRAINED", r" Size: (\d+)"), "K"),
            arch=heading[1],
            index=index if whole else None,
        )
        for index, (heading, block) in enumerate(agents)
    )


def _read_amd_smi(page: Page) -> None:
    if "GPU-Name" in page.text:
        rows = blocks(page.text, r"\|\s\w{4}:\w\w:\w\w\.\d\s{1,30}([^|\n]{3,40})\|", size=300)
        page.printed.see(
            Gpu(vendor="amd", name=card_name(row[1]), vram_mb=megabytes(field(rest, "/", r"(\d+\s[MG]B)")))
            for row, rest in rows
        )


def _read_rocm_smi(page: Page) -> None:
    rows = _csv_rows(page.text) if "device," in page.text else []
    if "GPU[" in page.text:
        by_card: dict[str, dict[str, str]] = {}
        for found in after(page.text, "GPU[", r"(\d\d?)\] ?: ([\w\x20()]{3,40}): ([^\n\[]{1,80})"):
            by_card.setdefault(found[1], {})[found[2].lower()] = found[3]
        rows += by_card.values()
    cards = [_card_of_row(row) for row in rows]
    page.printed.see(card for card in cards if card.name or card.arch or card.vram_mb)
    if "ROCm System Management" in page.text and after(page.text, "GPU%", r"[\s\S]{0,400}?\d%"):
        page.printed.see([Gpu(vendor="amd")])


def _csv_rows(text: str) -> list[dict[str, str]]:
    header = re.search(r"device,([^\n]{1,700}?)\s+(?=card\d)", text[max(0, text.rfind("device,")) :][:5000])
    if not header:
        return []
    columns = header[1].lower().split(",")
    rows = re.split(r"\bcard\d\d?,", header.string[header.end() :])[1:]
    return [dict(zip(columns, row.partition("\n")[0].split(","), strict=False)) for row in rows]


def _card_of_row(row: dict[str, str]) -> Gpu:
    series = row.get("card series", "")
    arch = re.match(r"gfx[0-9]{2,3}[0-9a-f]\b", row.get("gfx version", ""))
    return Gpu(
        vendor="amd",
        name=card_name(series),
        vram_mb=megabytes(row.get("vram total memory (b)"), "B"),
        arch=arch[0] if arch else None,
    )


READER = Reader(
    markers=("Marketing Name:", "AMD-SMI", "ROCm System Management", "Card Series"),
    tables=(_read_rocminfo, _read_amd_smi, _read_rocm_smi),
    statements=(
        Statement("ROCk module ", r"(?:version <driver> )?is", {"os": "linux"}),
        Statement("WSL environment detected", "", {"os": "linux", "wsl": True}),
        Statement("amdgpu version: ", r" ?<driver>"),
        Statement("AMD-SMI ", r"[^|]{0,100}?ROCm version: <hip>"),
        Statement("AMDSMI Tool: ", r"[^\n]{0,100}?ROCm version: <hip>"),
        Statement("MARKET_NAME:", r" <card>"),
        Statement("TARGET_GRAPHICS_VERSION:", r" <gfx>"),
        Statement("HIP version: ", r"<hip>", typed=True),
    ),
)
