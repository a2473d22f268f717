"""kohya_ss's start-up lines, which older releases of SD.Next share."""

from fixbook_kb.environment.readers.reader import Reader, Statement

_NAME = r"(?P<card>[A-Z][^\n:\[]{2,70}?)(?: \[ZLUDA\])?"

READER = Reader(
    markers=("Torch detected GPU",),
    statements=(
        Statement("\nTorch ", r"<torch>(?!\S)", typed=True),
        Statement("Python ", r"<python> on (?=Windows|Linux|Darwin)<os>", typed=True),
        Statement("Torch backend: ", r"nVidia CUDA <torch_cuda>", {"torch_build": "cuda"}),
        Statement("Torch backend: ", r"AMD ROCm HIP <hip>", {"torch_build": "rocm"}),
        Statement("Torch backend: ", r"Intel IPEX", {"backend": "xpu"}),
        Statement("Torch detected GPU: ", _NAME + r" VRAM <vram>(?: ?Arch \(?<capability>)?", in_use=True),
        Statement("Python version is ", r"<python> [(|]"),
    ),
)
