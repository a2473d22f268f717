"""OneTrainer's debug report."""

import re

from fixbook_kb.environment.cards import card_name
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after


def _read_cards(page: Page) -> None:
    for block in after(page.text, "=== GPU Information ===", r"[^=]*")[-1:]:
        names = re.findall(r": ([A-Z][^\n:\[]{2,90}) \[\w+\]", block[0])
        page.printed.see(Gpu(name=name) for name in map(card_name, names) if name)


READER = Reader(
    markers=("=== System Information ===",),
    tables=(_read_cards,),
    statements=(
        Statement("=== System Information ===", r" OS: <os>"),
        Statement("=== Hardware Information ===", r"[\s\S]{0,200}?Total RAM: <ram>"),
        Statement("[NVIDIA]", r" Driver version: <driver>"),
        Statement("Global Python Version: ", r"<python>"),
        Statement("Python Executable Path: ", r"<interpreter>"),
        Statement("PyTorch Info: torch==", r"<torch>"),
    ),
)
