"""Which app a folder holds, and which version and edition of it."""

from __future__ import annotations

from pathlib import Path

from fixbook.doctor.known import known_apps
from fixbook.doctor.probes.checkout import checkout
from fixbook.doctor.probes.files import Facts, exists, find, read

# Layouts that no profile describes: the scripts without their GUI, and an older SimpleTuner.
_ALSO = {
    "sdxl_train_network.py": "kohya_ss",
    "simpletuner/train.py": "simpletuner",
    "helpers/training/trainer.py": "simpletuner",
}


def identify_app(folder: Path) -> tuple[str | None, Path]:
    """The app and the folder of its code, which portable packages keep one level down."""
    # A fork has its parent's markers, and more.
    apps = sorted((app for app in known_apps() if app["markers"]), key=lambda app: -len(app["markers"]))
    for code in (folder, folder / "ComfyUI", folder / "webui", folder / "Fooocus"):
        names = [app["id"] for app in apps if all(exists(code / marker) for marker in app["markers"])]
        names += [name for marker, name in _ALSO.items() if exists(code / marker)]
        if names:
            return names[0], code
    return ("comfyui" if exists(folder / "custom_nodes") else None), folder


def profile_of(app: str | None) -> Facts:
    return next((each for each in known_apps() if each["id"] == app), {})


def _edition(code: Path, profile: Facts) -> str | None:
    signs = {
        "stability-matrix": code.parent.name == "Packages",
        "pinokio": "pinokio" in (part.lower() for part in code.parts),
        "portable": exists(code.parent / "python_embeded"),
        "desktop": exists(code / ".venv") and not exists(code / "main.py"),
        "git": exists(code / ".git"),
    }
    return next(
        (name for name, holds in signs.items() if holds and name in profile.get("editions", ())), None
    )


def app_facts(app: str, code: Path) -> Facts:
    profile = profile_of(app)
    text = read(code / profile["version"]) if profile.get("version") else ""
    version = find(r"""(?i)(?:^_*version_* *= *['"]|\A)v?(\d+\.\d[\w.]*)""", text)
    return {"name": app, "version": version, "edition": _edition(code, profile), **checkout(code)}
