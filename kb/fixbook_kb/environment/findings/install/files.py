"""Flaws of model files and of training data."""

import re
from collections.abc import Iterator, Sequence

from fixbook_kb.environment.findings.install.flaw import Flaw, install_checks, last_part
from fixbook_kb.environment.install import BadModel, Install

_FROM_THE_PAGE = "Sign in on the model's page, accept its licence if it has one, and use the download button."
_WHOLE = "Check that the drive has room, and that the size is the one on the model's page."
_BROKEN = {
    "empty": ("is empty", _WHOLE),
    "cut-off": ("is cut off", _WHOLE),
    "damaged": ("is damaged", _WHOLE),
    "web-page": ("is a web page or a server's message, not a model", _FROM_THE_PAGE),
    "pointer": ("is only a Git LFS pointer, not the model", "Use the download button on the model's page."),
}
_OTHER_CHECKS = {"other-format": "model-format", "dead-link": "model-link"}
# What to call each kind, and its folder in ComfyUI and in the web UIs.
_KINDS = {
    "checkpoint": ("a checkpoint", "checkpoints", "Stable-diffusion"),
    "diffusion-model": ("a diffusion model", "diffusion_models", "Stable-diffusion"),
    "lora": ("a LoRA", "loras", "Lora"),
    "vae": ("a VAE", "vae", "VAE"),
    "text-encoder": ("a text encoder", "text_encoders", "text_encoder"),
    "controlnet": ("a ControlNet", "controlnet", "ControlNet"),
}
_FAMILIES = {"sd1": "SD 1.5", "sd2": "SD 2", "sdxl": "SDXL", "sd3": "SD 3", "flux": "Flux", "wan": "Wan"}
_FAMILIES["qwen-image"] = "Qwen-Image"


def _size(amount: int) -> str:
    return f"{amount / 1e9:.2f} GB" if amount >= 1e9 else f"{amount / 1e6:.1f} MB"


def _bad_model(model: BadModel, app: str | None) -> Iterator[Flaw]:
    name = last_part(model.path)
    values = {"file": model.path, "name": name}
    if model.problem in _BROKEN:
        problem, how = _BROKEN[model.problem]
        if model.size and model.expected and _size(model.size) != _size(model.expected):
            problem += f": it has {_size(model.size)} of at least {_size(model.expected)}"
        yield Flaw("model-broken", name, {**values, "problem": problem, "how": how}, words=[name])
    elif model.problem in _OTHER_CHECKS:
        yield Flaw(_OTHER_CHECKS[model.problem], name, values, words=[name])
    elif model.problem == "misplaced" and model.kind in _KINDS:
        kind, *folders = _KINDS[model.kind]
        values |= {"kind": kind, "folder": folders[app != "comfyui"]}
        yield Flaw("model-misplaced", name, values, words=[name])


def _wrong_families(install: Install, mentioned: Sequence[str]) -> Iterator[Flaw]:
    """Only among the files that the error mentions: owning models of several families is no fault."""
    files = {name: found[0] for name in mentioned if len(found := install.model_files(name)) == 1}
    bases = {name: file.family for name, file in files.items() if file.kind in list(_KINDS)[:2]}
    if not bases or not set(bases.values()) <= set(_FAMILIES):
        return
    other, theirs = next(iter(bases.items()))
    for name, (_, kind, family) in files.items():
        if kind in ("lora", "controlnet") and family in _FAMILIES and family not in bases.values():
            values = {"name": name, "kind": _KINDS[kind][0], "family": _FAMILIES[family]}
            values |= {"other": other, "other_family": _FAMILIES[theirs]}
            yield Flaw("model-family", name, values, words=[name])


def model_flaws(install: Install, app: str | None, mentioned: Sequence[str]) -> Iterator[Flaw]:
    for model in install.bad_models:
        yield from _bad_model(model, app)
    yield from _wrong_families(install, mentioned)


def training_flaws(install: Install) -> Iterator[Flaw]:
    for each in install.training:
        name = last_part(each.path)
        how = f"Make a folder named 10_{name} inside {name}, and move the images and their captions into it."
        if re.match(r"\d+_", name):
            how = f"Set {each.key} to the folder that holds {name}, not to {name} itself."
        if f"training-{each.problem}" in install_checks():
            values = {"key": each.key, "path": each.path, "name": name, "extension": each.extension or ".txt"}
            yield Flaw(f"training-{each.problem}", each.path, {**values, "how": how}, words=[each.path])
