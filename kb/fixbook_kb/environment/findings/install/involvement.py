"""Whether a flaw has to do with the error that the user brought."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fixbook_kb.environment.findings.install.addons import addon_key
from fixbook_kb.environment.findings.install.flaw import Flaw
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import package_name

_MODEL_FILE = r"(?i)\.(?:safetensors|sft|gguf|ckpt|pth?)\b"


class Scene(NamedTuple):
    """One fault: its error, and what took part in it."""

    error: str = ""
    addons: Sequence[str] = ()
    modules: Sequence[str] = ()  # Of the packages that it was raised in.
    files: Sequence[str] = ()  # The model files that the report mentions.


def _modules_of(package: str) -> set[str]:
    others = table("modules")["other_name"].items()
    # All of OpenCV's editions provide cv2.
    same = (name for name, each in others if package_name(each) == re.sub("-contrib|-headless", "", package))
    return {package.replace("-", "_"), package, *same}


def _has_word(text: str, word: str) -> bool:
    return bool(word) and bool(re.search(rf"(?i)(?<![\w-]){re.escape(word)}(?![\w-])", text))


def involvement(flaw: Flaw, scene: Scene) -> int:
    """How many signs tie them together."""
    check, error = flaw.check, scene.error
    # The packages in a path are not what the message is about.
    message = re.sub(r"\S*[\\/]\S*", " ", error)
    modules = {module for package in flaw.packages for module in _modules_of(package)}
    in_addon = any(
        _has_word(error, addon) or addon_key(addon) in map(addon_key, scene.addons) for addon in flaw.addons
    )
    is_named = any(_has_word(message, module) for module in modules)
    if flaw.addons and scene.addons and not in_addon:
        return 0
    signs = in_addon + is_named + (not flaw.addons and not modules.isdisjoint(scene.modules))
    signs += any(_has_word(error, word) for word in flaw.words)
    if error and not re.search(check.cue, error, re.IGNORECASE):
        signs = 0
    is_mentioned = flaw.subject.lower() in map(str.lower, scene.files)
    if check.explains and re.search(check.explains, error, re.IGNORECASE):
        is_about_another = check.suspect == "model-file" and not signs and re.search(_MODEL_FILE, error)
        return 0 if is_about_another else signs + is_mentioned + 1
    # A log names many files that play no part in its error, but one of another family always does harm.
    return signs + (is_mentioned and (flaw.name == "model-family" or not error))
