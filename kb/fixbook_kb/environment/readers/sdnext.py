"""SD.Next's start-up lines. The web UI's AMD forks print the same lines about ROCm."""

import re

from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.reader import Page, Reader, Statement, after

_WITHIN = r"[\s\S]{0,250}?"


def _read_agents(page: Page) -> None:
    for found in after(page.text, "ROCm: agents=[", r"[^\]]{0,200}")[-1:]:
        targets = re.findall(r"gfx[0-9]{2,3}[0-9a-f]\b", found[0])
        page.printed.see(Gpu(arch=arch, index=index) for index, arch in enumerate(targets))


READER = Reader(
    markers=("Starting SD.Next", "ROCm: version="),
    tables=(_read_agents,),
    statements=(
        Statement("app=sd.next", r" updated=\S+ (?:hash|commit)=<app_commit>"),
        Statement("Python: version=", r"<python> platform=<os>"),
        Statement("Python version=", r"<python> platform=<os>"),
        Statement(' bin="', r'<interpreter>" venv='),
        Statement("Platform: arch=", _WITHIN + r"system=\w+ release=\S+ python=<python>"),
        Statement("Platform: arch=", _WITHIN + r"system=<os>"),
        Statement("docker=True", "", {"container": True}),
        Statement("docker=False", "", {"container": False}),
        Statement("ROCm: version=", r"<hip>"),
        Statement("using agent ", r"<gfx>", in_use=True),
        Statement("ROCm version detected: ", r"<hip>"),
        Statement("ZLUDA load: ", "", {"backend": "zluda", "zluda": True}, hint=True),
        Statement("Torch: torch==", r"<torch>(?: torchvision==<torchvision>)?"),
        Statement("Device: device=", r"<card>"),
        Statement("Device: device=", r"(?=NVIDIA)[^=]{0,60}=" + _WITHIN + r"driver=<driver>"),
        Statement("Engine: backend=", r"\S+ compute=cuda", {"backend": "cuda"}, hint=True),
        Statement("Engine: backend=", r"\S+ compute=rocm", {"backend": "rocm"}),
        Statement("Engine: backend=", r"\S+ compute=zluda", {"backend": "zluda"}),
        Statement("Engine: backend=", r"\S+ compute=directml", {"backend": "directml"}),
        Statement("Engine: backend=", r"\S+ compute=ipex", {"backend": "xpu"}),
        Statement("Engine: backend=", r"\S+ compute=mps", {"backend": "mps"}),
        Statement("Engine: backend=", r"\S+ compute=cpu", {"backend": "cpu"}),
        Statement("Packages: torch=", r"<torch> diffusers=<diffusers>"),
    ),
)
