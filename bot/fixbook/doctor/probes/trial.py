"""Which torch is installed, and whether it can compute."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Mapping, Sequence

from fixbook.doctor.probes.files import Facts, find, read
from fixbook.doctor.probes.interpreter import ask_python
from fixbook.doctor.probes.processes import describe_exit

TORCH_SECONDS = 60.0
TORCH_PROBE = """
import faulthandler
faulthandler.dump_traceback_later(float(sys.argv[1]) + 10, exit=True)  # In case the doctor is ended first.
try:
    if os.name == "nt":
        import ctypes
        ctypes.windll.kernel32.SetErrorMode(0x8003)  # A crash must not open a dialog.
    else:
        import resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
except Exception:
    pass

def cuda(torch):
    devices = []
    for index in range(torch.cuda.device_count()):
        card = torch.cuda.get_device_properties(index)
        arch = "sm_%d%d" % (card.major, card.minor)
        if getattr(torch.version, "hip", None):
            arch = getattr(card, "gcnArchName", "").split(":")[0] or None
        devices.append({"name": card.name, "vram_mb": card.total_memory >> 20, "arch": arch})
    tell(devices=devices, archs=torch.cuda.get_arch_list())
    if any("ZLUDA" in device["name"] for device in devices):
        return "zluda", "cuda"
    return "rocm" if getattr(torch.version, "hip", None) else "cuda", "cuda"

def choose(torch):
    if torch.cuda.is_available():
        return cuda(torch)
    if hasattr(torch, "xpu") and torch.xpu.is_available():
        tell(devices=[{"name": torch.xpu.get_device_name(i)} for i in range(torch.xpu.device_count())])
        return "xpu", "xpu"
    if hasattr(torch.backends, "mps") and torch.backends.mps.is_available():
        return "mps", "mps"
    if "directml" in sys.argv:
        import torch_directml
        return "directml", torch_directml.device()
    if torch.version.cuda or getattr(torch.version, "hip", None):
        torch.cuda.init()  # It raises the reason.
    return None, None

failure = "broken"
try:
    tell(step="import")
    import torch
    tell(version=str(torch.__version__), step="find-gpu")
    failure = "no-gpu"
    backend, device = choose(torch)
    if backend:
        failure = "cannot-compute"
        tell(backend=backend, step="compute")
        ones = torch.ones(8, 8, device=device)
        total = (ones @ ones + 1).sum().item()
        if total != 576:
            raise ArithmeticError("the GPU computed %r instead of 576" % total)
    tell(status="computed" if backend else "no-gpu", step=None)
except BaseException as error:
    if isinstance(error, ImportError) and str(error) == "No module named 'torch'":
        tell(status="absent", step=None)
    else:
        tell(status=failure, error=type(error).__name__ + ": " + str(error).strip().split("\\n")[0][:1000])
os._exit(0)  # Some drivers hang on the way out.
"""


def torch_build(folders: Sequence[Path]) -> Facts:
    text = next(filter(None, (read(folder / "torch/version.py") for folder in folders)), "")
    facts = {key: find(rf"""^{key}\b.*= *['"]([^'"]+)""", text) for key in ("cuda", "hip", "xpu")}
    if facts["hip"] or facts["cuda"]:
        return {**facts, "build": "rocm" if facts["hip"] else "cuda"}
    if facts["xpu"] or "+xpu" in text:
        return {"build": "xpu"}
    return {"build": "cpu"} if re.search(r"(?m)^cuda\b.*= *None", text) else {}


def try_torch(python: Path, seconds: float, variables: Mapping[str, str], *, directml: bool) -> Facts:
    arguments = [str(seconds), *(["directml"] if directml else [])]
    facts, outcome = ask_python(python, TORCH_PROBE, seconds, variables, *arguments)
    if "status" in facts:
        return facts
    if outcome.code is None:
        return {**facts, "status": "hung", "error": f"no answer in {seconds:g} seconds"}
    last_words = [line for line in outcome.output.splitlines() if line.strip() and line[:8] != "fixbook:"]
    error = ": ".join([describe_exit(outcome.code), *last_words[-1:]])
    return {**facts, "status": "crashed", "error": error}
