"""nvidia-smi: the table, `-L`, `-q` and `--format=csv`."""

import re
from collections.abc import Iterator

from fixbook_kb.environment.cards import card_name
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import (
    Page,
    Reader,
    Statement,
    after,
    blocks,
    field,
    last_list,
    megabytes,
    sm_arch,
)

_ROW = r"\|\s{1,9}(\d{1,2})\s{1,9}([A-Z][^|\n]{2,50}?)\s{1,40}(On|Off|WDDM|TCC|MCDM)\s{0,9}\|"


def _read_table(page: Page) -> None:
    if "MiB /" not in page.text and "Bus-Id" not in page.text:
        return
    rows = blocks(page.text, _ROW, size=400)
    cards = last_list([_card_of_row(row, rest) for row, rest in rows])
    page.printed.see(cards)
    if rows:
        last = rows[-1][0]
        if last[3] not in ("On", "Off"):
            page.printed.hint("os", "windows")
        processes = page.text.find("Processes:", last.end(), last.end() + 900)
        if processes > 0 and len(cards) == int(last[1]) + 1:
            page.printed.state("gpu_count", len(cards), at=last.start())
            if re.search(r" /usr/|Xorg|gnome-shell", page.text[processes : processes + 3000]):
                page.printed.hint("os", "linux")


def _card_of_row(row: re.Match[str], rest: str) -> Gpu:
    vram_mb = megabytes(field(rest, "MiB /", r" ?(\d+)MiB"))
    return Gpu(vendor="nvidia", name=card_name(row[2]), vram_mb=vram_mb, index=int(row[1]))


def _read_list(page: Page) -> None:
    """Also how `collect_env` and the web UI's system info list cards."""
    if "GPU 0: " in page.text:
        rows = after(page.text, "GPU ", r"(\d\d?): <card>")
        cards = [Gpu(name=name, index=int(row[1])) for row in rows if (name := card_name(row["card"]))]
        page.printed.see(last_list(cards))
        if cards and ("(UUID: " in page.text or "Nvidia driver version" in page.text):
            page.printed.state("gpu_count", (cards[-1].index or 0) + 1, at=rows[-1].start())


def _read_csv(page: Page) -> None:
    if not any(column in page.text for column in ("driver_version", "compute_cap", "memory.total")):
        return
    column = r"[a-z][a-z_.0-9]{2,60}(?: \[\w{1,5}%?\]| \[%\])?"
    for header in re.finditer(rf"(?<![\w.=,])(?<!, ){column}(?:, {column}){{1,300}}", page.text):
        columns = [name.partition(" ")[0] for name in header[0].split(", ")]
        if "name" in columns:
            rows = _csv_rows(page.text[header.end() : header.end() + 50_000], len(columns))
            _note_rows([dict(zip(columns, cells, strict=True)) for cells in rows], page, at=header.start())
            return


def _csv_rows(text: str, width: int) -> Iterator[list[str]]:
    for _ in range(16):
        *cells, rest = text.lstrip().split(", ", width - 1)
        if len(cells) < width - 1 or "\n" in "".join(cells):
            return
        last = rest.partition("\n")[0]
        if ", " in last:  # Flattened: the next row follows.
            last = card_name(last.partition(",")[0]) or re.split(r" (?!MiB|W\b|%)", last, maxsplit=1)[0]
        yield [*cells, last.strip()]
        text = rest[len(last) :]


def _note_rows(rows: list[dict[str, str]], page: Page, *, at: int) -> None:
    rows = [row for row in rows if card_name(row["name"])]
    page.printed.see(
        Gpu(
            name=card_name(row["name"]),
            vram_mb=megabytes(row.get("memory.total")),
            arch=sm_arch(row.get("compute_cap", "").partition(" ")[0]),
            index=index,
        )
        for index, row in enumerate(rows)
    )
    for row in rows:
        if driver := re.match(
            r"[0-9]{3}(?:\.[0-9]{1,3}){1,2}", row.get("driver_version") or row.get("kmd_version", "")
        ):
            page.printed.state("driver", driver[0], at=at)
        if row.get("driver_model.current") in ("WDDM", "TCC", "MCDM"):
            page.printed.hint("os", "windows")


READER = Reader(
    markers=("NVIDIA-SMI", "compute_cap"),
    tables=(_read_table, _read_list, _read_csv),
    statements=(
        Statement(
            "NVIDIA-SMI ",
            r"[\d.]+ (?:Driver|KMD) Version: <driver>(?: CUDA (?:UMD )?Version: <driver_cuda>)?",
        ),
        Statement("NVSMI LOG", r"[\s\S]{0,300}?Driver Version : <driver> CUDA Version : <driver_cuda>"),
        Statement("Attached GPUs", r"[\s\S]{0,200}?Product Name : <card>"),
        Statement("NVRM version: NVIDIA UNIX", r"[^\n]{0,50}?\s<driver>", {"os": "linux"}),
    ),
)
