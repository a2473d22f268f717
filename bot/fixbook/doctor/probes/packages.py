"""Installed packages, read from their records."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Sequence

from fixbook.doctor.probes.files import children, find, read, words

PACKAGES = words("""
    accelerate albumentations bitsandbytes bitsandbytes-windows clip comfyui-frontend-package dadaptation
    datasets deepspeed diffusers einops fastapi flash-attn gguf gradio gradio-client httpcore httpx
    huggingface-hub insightface intel-extension-for-pytorch invokeai jax kornia lion-pytorch lycoris-lora
    mediapipe numba numpy nunchaku nvidia-cudnn-cu11 nvidia-cudnn-cu12 nvidia-cudnn-cu13 nvidia-nccl-cu12
    nvidia-nccl-cu13 onnx onnxruntime onnxruntime-directml onnxruntime-gpu open-clip-torch
    opencv-contrib-python opencv-python opencv-python-headless optimum-quanto packaging peft pillow pip
    prodigyopt protobuf pydantic pytorch-lightning pytorch-triton-rocm rocm safetensors sageattention
    scikit-image scipy sentencepiece setuptools simpletuner starlette tensorboard tensorflow timm tokenizers
    torch torch-directml torchao torchaudio torchmetrics torchsde torchvision transformers triton
    triton-windows wandb xformers
""")


def installed_packages(folders: Sequence[Path]) -> dict[str, str]:
    packages = {}
    for folder in reversed(folders):  # Earlier folders win, as they do on import.
        records = [record for record in children(folder, "*-info") if record.exists()]
        # A broken upgrade leaves the old record beside the new one.
        for record in sorted(records, key=lambda record: record.stat().st_mtime):
            name, _, rest = record.stem.partition("-")
            name = re.sub(r"[_.]+", "-", name).lower()
            if name in PACKAGES:
                metadata = read(record / "METADATA") or read(record / "PKG-INFO")
                packages[name] = find(r"^Version: *(\S+)", metadata) or rest.partition("-")[0]
        for name in ("torch", "torchvision", "torchaudio"):
            # This file is there without metadata too, and names the build.
            version = find(r"""^__version__\b.*= *['"](\d[^'"]*)""", read(folder / name / "version.py"))
            if version:
                packages[name] = version
    return {name: version for name, version in sorted(packages.items()) if version}
