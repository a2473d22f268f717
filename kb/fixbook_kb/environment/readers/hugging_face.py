"""`accelerate env`, `diffusers-cli env`, `transformers env` and `python -m bitsandbytes`."""

import re

from fixbook_kb.environment.cards import card_name
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after, field, megabytes
from fixbook_kb.environment.versions import VERSION, package_name

_VERSION_LINE = (
    rf"- (?:🤗 )?([A-Za-z][\w-]{{1,30}}) version(?: \([\w?/]{{1,20}}\))?:\s{{1,9}}({VERSION})(?!\S)"
)
_SETTINGS = {
    "distributed_type": r"([A-Z_]{2,20})\b",
    "num_processes": r"(\d{1,4})\b",
    "num_machines": r"(\d{1,4})\b",
    "gpu_ids": r"\[?(all|\d\d?(?:,\d\d?){0,15})",
    "mixed_precision": r"(no|fp16|bf16|fp8)\b",
    "use_cpu": r"(?i:(true|false))",
}


def _read_versions(page: Page) -> None:
    """Lines such as `- PEFT version: 0.15.0`, around the `- Platform:` line that all these tools print."""
    for platform in after(page.text, "- Platform: ", r"[A-Za-z]+-\d")[-4:]:
        start = max(0, platform.start() - 150)
        block = page.text[start : start + 1500]
        for found in re.finditer(_VERSION_LINE, block):
            name = package_name(found[1])
            if name not in ("cuda", "cudnn", "rocm", "driver") and "." in found[2]:
                page.printed.state(name if name == "python" else f"packages.{name}", found[2], at=start)
        listed = block.partition("- Accelerator: ")[2].partition("- Using")[0]
        rows = re.findall(r"([A-Z][^\n,]{3,60}), (\d+) MiB", listed)
        page.printed.see(Gpu(name=card_name(name), vram_mb=megabytes(size)) for name, size in rows)


def _read_config(page: Page) -> None:
    """accelerate's config, as `accelerate env` prints it or as its file is pasted."""
    if (start := page.text.rfind("compute_environment:")) >= 0:
        block = page.text[start : start + 1500]
        for name, pattern in _SETTINGS.items():
            if value := field(block, f"{name}:", rf" ['\"]?{pattern}"):
                page.printed.state(f"accelerate.{name}", value, at=start)


READER = Reader(
    markers=("PyTorch version (", "compute_environment:"),
    tables=(_read_versions, _read_config),
    statements=(
        Statement("Platform: ", r"(?=[A-Za-z]+-\d)<os>"),
        Statement("PyTorch version (", r"\w+\?\): <torch>"),
        Statement("- System RAM: ", r"<ram>"),
        Statement("- GPU type: ", r"<card>", in_use=True),
        Statement("- Accelerator: ", r"(?=Apple)<card>"),
        Statement("- PyTorch accelerator: ", r"MPS", {"backend": "mps"}),
        Statement("- PyTorch accelerator: ", r"XPU", {"backend": "xpu"}),
        Statement("= bitsandbytes v", r"<bitsandbytes> =[\s\S]{0,200}?Python: <python> PyTorch: <torch>"),
    ),
)
