"""Facts that Python, torch and their errors give away. What a message merely asks for is not one."""

import re

from fixbook_kb.environment.cards import card_name
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after, places, sm_arch
from fixbook_kb.environment.tables import table

_WINDOWS = {"os": "windows"}
_AMD = r"(?i)zluda|rocm|radeon|\bamd\b|\bhip\b"
_BANNER = r"<python>\S{0,5} (?:\((?:tags/|main|default|v3|heads/|64-bit)|\| packaged)"


def _read_unsupported_card(page: Page) -> None:
    """`NAME with CUDA capability sm_120 is not compatible`, and the list that follows."""
    for found in after(page.text, " with CUDA capability ", r"(sm_\d{2,3}) is not compatible")[-4:]:
        before = page.text[max(0, found.start() - 100) : found.start()].removesuffix(" with CUDA capability ")
        start = re.search(r"(?:NVIDIA|GeForce|Tesla|Quadro|AMD)[^\n:]*$", before)
        page.printed.see([Gpu(name=card_name(start[0]) if start else None, arch=found[1])])
    for found in after(page.text, "install supports CUDA capabilities", r"(?: (?:sm|compute)_\d{2,3}a?)+\."):
        page.printed.state("torch_archs", found[0].rstrip(".").split(), at=found.start())
        page.printed.hint("torch_build", "cuda")


def _read_zluda_device(page: Page) -> None:
    for place in places(page.text, " [ZLUDA]"):
        if start := re.search(r"(?:AMD|Radeon)[^\n:=]*$", page.text[max(0, place - 60) : place]):
            page.notes_for(start[0]).see([Gpu(vendor="amd", name=card_name(start[0]))])
            page.printed.state("backend", "zluda", at=place)
            page.printed.state("zluda", True, at=place)
            return


def _read_bare_capability(page: Page) -> None:
    """ZLUDA and ROCm make one up, so without a name it shows an NVIDIA card only where neither is about."""
    for cue in ("but your GPU has capability (", "Highest compute capability among GPUs detected: "):
        for found in after(page.text, cue, r"<capability>")[-1:]:
            arch = sm_arch(found[0])
            if arch in table("cards")["models"]["nvidia"] and not re.search(_AMD, page.text):
                page.printed.see([Gpu(arch=arch)])


def _read_driver_cuda(page: Page) -> None:
    for found in after(page.text, "driver on your system is too old", r" \(found version (\d\d?)0(\d)0\)"):
        page.printed.state("driver_cuda", f"{found[1]}.{found[2]}", at=found.start())


READER = Reader(
    markers=("[ZLUDA]", "CUDA capability", "Python version:"),
    tables=(_read_unsupported_card, _read_zluda_device, _read_bare_capability, _read_driver_cuda),
    statements=(
        Statement("Python ", _BANNER),
        Statement("Python version", r" ?: " + _BANNER),
        Statement("Python Version:", " " + _BANNER),
        Statement("Using CPython ", r"<python>", hint=True),
        Statement("[MSC v.", r"\d", _WINDOWS),
        Statement(") [GCC ", r"\d", {"os": "linux"}),
        Statement("(clang-1", r"\d{3}", {"os": "macos"}),
        Statement("[WinError ", r"-?\d", _WINDOWS, hint=True),
        Statement("Windows fatal exception", "", _WINDOWS, hint=True),
        Statement("Press any key to continue . . .", "", _WINDOWS, hint=True),
        Statement("is not recognized as an internal or external command", "", _WINDOWS, hint=True),
        Statement("Microsoft Windows [", "", _WINDOWS, hint=True),
        Statement("cannot open shared object file", "", {"os": "linux"}, hint=True),
        Statement("-linux_x86_64.whl (", "", {"os": "linux"}, hint=True),
        Statement("Could not load library lib", r"\w+\.so", {"os": "linux"}, hint=True),
        Statement("-linux-gnu.so", "", {"os": "linux"}, hint=True),
        Statement("microsoft-standard-WSL", "", {"os": "linux", "wsl": True}),
        Statement(
            "Found GPU",
            r"\d+ (?P<card>[A-Z][^\n]{2,60}?) which is of "
            r"(?:cuda|compute) capability (?:\(CC\) )?<capability>",
        ),
        Statement("has a total capac", r"i?ty of (?P<vram>[\d.]{1,9} [MG]iB)"),
        Statement(
            "out of memory. Tried to allocate",
            r"[^(]{0,20}\(GPU \d+; (?P<vram>[\d.]{1,9} [MG]iB) total capacity",
        ),
        Statement("HIP out of memory", r"\. Tried", {"backend": "rocm", "torch_build": "rocm"}),
        Statement("MPS backend out of memory", r" \(", {"backend": "mps", "os": "macos"}),
        Statement("XPU out of memory", r"\. Tried", {"backend": "xpu"}),
        Statement("directory for GPU arch", r" ?: <gfx>"),
        Statement("Failed to load ZLUDA", "", {"zluda": True, "backend": None}, hint=True),
        Statement("-ZLUDA-", r"-{5}", {"zluda": True}),
        Statement("A module that was compiled using NumPy 1.x", r" cannot be run in NumPy <numpy>"),
        Statement("Detected that PyTorch and ", r"[^=]{0,120}?PyTorch has CUDA [Vv]ersion[=\s]<torch_cuda>"),
        Statement("mismatches the version that was used to compile", r" PyTorch \(<torch_cuda>\)"),
        Statement("torch.__version__", r"\)? (?:= )?'?<torch>", typed=True),
        Statement("PyTorch version ", r"<torch> available"),
        Statement("PyTorch version: ", r"<torch>", typed=True),
        Statement("PyTorch Version: ", r"<torch>", typed=True),
        Statement("Torch version: ", r"<torch>", typed=True),
    ),
)
