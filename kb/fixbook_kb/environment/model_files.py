"""Where model files belong, and the hash of a name. The doctor bundles this: keep to Python 3.8."""

from __future__ import annotations

import hashlib
import unicodedata

MODEL_SUFFIXES = (".safetensors", ".sft", ".gguf", ".ckpt", ".pt", ".pth", ".bin", ".onnx")
HASH_LENGTH = 5

# What a folder is for, by its name in ComfyUI, the web UIs or Stability Matrix.
_FOLDERS = {
    "checkpoint": ("checkpoints", "stable-diffusion", "stablediffusion"),
    "diffusion-model": ("diffusion_models", "unet", "diffusionmodels"),
    "lora": ("loras", "lora", "lycoris"),
    "vae": ("vae",),
    "text-encoder": ("text_encoders", "text_encoder", "clip", "textencoders"),
    "controlnet": ("controlnet",),
}
# What no loader of a folder can use. Much else is unusual and works, such as a checkpoint read for its VAE.
_USELESS_IN = {
    "checkpoint": ("lora", "vae", "text-encoder", "controlnet"),
    "diffusion-model": ("lora", "vae", "text-encoder"),
    "lora": ("checkpoint", "vae", "text-encoder"),
    "vae": ("lora", "diffusion-model", "text-encoder", "controlnet"),
    "text-encoder": ("lora", "vae", "controlnet"),
    "controlnet": ("checkpoint", "vae", "text-encoder"),
}


def folder_role(name: str) -> str | None:
    return next((role for role, names in _FOLDERS.items() if name.lower() in names), None)


def is_misplaced(kind: str | None, folder: str) -> bool:
    return kind in _USELESS_IN.get(folder_role(folder) or "", ())


def name_hash(path: str) -> str:
    """Of the file's own name, whatever its folder and its case."""
    name = unicodedata.normalize("NFC", path.replace("\\", "/").rpartition("/")[2]).lower()
    return hashlib.sha256(name.encode("utf-8", "replace")).hexdigest()[:HASH_LENGTH]
