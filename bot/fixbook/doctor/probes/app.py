"""Which app a folder holds."""

from __future__ import annotations

from pathlib import Path

from fixbook.doctor.probes.files import exists

# Each app, with a file that only it has. Forks come before what they were forked from.
APPS = (
    ("forge", "modules_forge"),
    ("sdnext", "modules/sd_models_compile.py"),
    ("a1111", "modules/launch_utils.py"),
    ("fooocus", "fooocus_version.py"),
    ("comfyui", "comfy/model_management.py"),
    ("kohya_ss", "kohya_gui.py"),
    ("kohya_ss", "sdxl_train_network.py"),
    ("onetrainer", "scripts/train_ui.py"),
    ("musubi-tuner", "hv_train_network.py"),
    ("simpletuner", "simpletuner/train.py"),
    ("simpletuner", "helpers/training/trainer.py"),
    ("ai-toolkit", "toolkit/job.py"),
    ("invokeai", "invokeai.yaml"),
    ("swarmui", "SwarmUI.sln"),
)


def identify_app(folder: Path) -> tuple[str | None, Path]:
    """The app and the folder of its code, which portable packages keep one level down."""
    for code in (folder, folder / "ComfyUI", folder / "webui", folder / "Fooocus"):
        for name, marker in APPS:
            if exists(code / marker):
                return name, code
    return ("comfyui" if exists(folder / "custom_nodes") else None), folder
