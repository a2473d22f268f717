"""ComfyUI's start-up lines and error report. Forge and Fooocus print the same device lines."""

from fixbook_kb.environment.readers.reader import Reader, Statement

_SIZE_THEN = r"<vram>, total RAM \d+ MB(?:(?!Total VRAM)[\s\S]){0,700}?"

READER = Reader(
    markers=("Total VRAM", "ComfyUI Version:", "ComfyUI startup time"),
    statements=(
        Statement("Platform:", r" (?=(?:Windows|Linux|Darwin)(?:\s*$|\s*\n|\s+Python|\s+Bare))<os>"),
        Statement("Python executable:", r" <interpreter>"),
        Statement("- OS:", r" (?=(?:nt|win32|linux|darwin)\s)<os>"),
        Statement("Embedded Python:", r" (?:true|false) - PyTorch Version: <torch>"),
        Statement("Embedded Python: true", "", {"interpreter": r"python_embeded\python.exe"}, hint=True),
        Statement("- Name: cuda:", r"\d+ <card>[\s\S]{0,90}?VRAM Total: <vram>", in_use=True, unit="B"),
        Statement("- Name: xpu:", r"\d+ <card>[\s\S]{0,90}?VRAM Total: <vram>", {"backend": "xpu"}, unit="B"),
        Statement("- Name: mps", "", {"backend": "mps", "os": "macos"}),
        Statement("- Name: cpu", r" - Type", {"backend": "cpu"}),
        Statement("- Name: privateuseone", "", {"backend": "directml"}),
        Statement("AMD arch: ", r"<gfx>"),
        Statement("ROCm version: (", r"(?P<hip>\d\d?, \d\d?)\)"),
        Statement("Total VRAM ", _SIZE_THEN + r"Device: cuda:\d+ <card>", in_use=True),
        Statement("Total VRAM ", _SIZE_THEN + r"Device: xpu:\d+ <card>", {"backend": "xpu"}),
        # Without a card these lines give the size of the RAM, or DirectML's made-up 1024.
        Statement("Total VRAM ", r"(?!1024\s)(?P<vram>\d+) MB, total RAM (?!(?P=vram)\s)"),
        Statement(", total RAM ", r"<ram>"),
        Statement("Device: cuda:", r"\d+ <card>", in_use=True),
        Statement("Device: xpu", r"(?::\d+ <card>)?", {"backend": "xpu"}),
        Statement("Device: mps", r"\b", {"backend": "mps", "os": "macos"}),
        Statement("Set vram state to:", r" \w+ (?:[^\n]{0,80}\n){0,2}?\s?Device: cpu\b", {"backend": "cpu"}),
        Statement("Device: privateuseone", "", {"backend": "directml"}),
        Statement("Using directml with device:", r"(?:\x20<card>)?", {"backend": "directml"}),
        Statement("pytorch version: ", r"<torch>"),
        Statement("xformers version: ", r"<xformers>", typed=True),
        Statement("Mac Version (", r"\d", {"os": "macos"}),
        Statement("Installed version of ", r"<package>: <version>"),
    ),
)
