"""The start-up banner, footer and system info of AUTOMATIC1111's web UI and of Forge."""

from fixbook_kb.environment.readers.reader import Reader, Statement

READER = Reader(
    markers=("Commit hash:", '"Torch env info"'),
    statements=(
        Statement("Using CPU-only torch", "", {"backend": "cpu"}),
        Statement("Sys VRAM: ", r"\d+/<vram>"),
        Statement("Commit hash: ", r"<app_commit>"),
        Statement('venv "', r'<interpreter>"'),
        Statement('"Platform": "', r'<os>", "Python": "<python>"'),
        Statement('"Version": "', r'[^"]{1,100}", "Commit": "<app_commit>'),
        Statement('"RAM": {', r' "total": "<ram>'),
        Statement(
            "python: ", r"<python> • torch: <torch>(?: • xformers: <xformers>)?(?: • gradio: <gradio>)?"
        ),
        Statement("You are running torch ", r"<torch>"),
        Statement("You are running xformers ", r"<xformers>"),
        Statement("This program is tested with ", r"[\d.]+ Python, but you have <python>"),
        Statement("Launching Web UI with arguments:", r"[^\n]{0,300}?--(?:use-)?zluda", {"zluda": True}),
        Statement(
            "Launching Web UI with arguments:",
            r"[^\n]{0,300}?--(?:use-)?directml",
            {"backend": "directml"},
            hint=True,
        ),
        Statement("Using ZLUDA in ", "", {"backend": "zluda", "zluda": True}, hint=True),
        # The Dreambooth extension's check.
        Statement("[+] ", r"<package> version <version> installed"),
        Statement("Torch version is ", r"<torch>", typed=True),
        Statement("Torch vision version is ", r"<torchvision>"),
        Statement("Diffusers version is ", r"<diffusers>", typed=True),
    ),
)
