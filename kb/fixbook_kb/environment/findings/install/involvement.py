"""Whether a flaw has to do with the error that the user brought."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fixbook_kb.environment.findings.install.addons import addon_key
from fixbook_kb.environment.findings.install.flaw import Flaw
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import package_name

# From this many points on, a flaw is taken for the cause. Below, it only may be.
CAUSE = 2
_MODEL_FILE = r"(?i)\.(?:safetensors|sft|gguf|ckpt|pth?)\b"


class FaultSetting(NamedTuple):
    """One fault: its error, and what took part in it."""

    error: str = ""
    addons: Sequence[str] = ()
    modules: Sequence[str] = ()  # Of the packages that it was raised in.
    files: Sequence[str] = ()  # The model files that the report mentions.
    raised_at: str = ""  # The name of the app's file that raised it.


def _modules_of(package: str) -> set[str]:
    others = table("modules")["other_name"].items()
    # All of OpenCV's editions provide cv2.
    same = (name for name, each in others if package_name(each) == re.sub("-contrib|-headless", "", package))
    return {package.replace("-", "_"), package, *same}


def _has_word(text: str, word: str) -> bool:
    return bool(word) and bool(re.search(rf"(?i)(?<![\w-]){re.escape(word)}(?![\w-])", text))


def _by_names(flaw: Flaw, scene: FaultSetting) -> int:
    if scene.error and not re.search(flaw.check.cue, scene.error, re.IGNORECASE):
        return 0
    # The packages in a path are not what the message is about.
    message = " ".join(word for word in scene.error.split() if "/" not in word and "\\" not in word)
    modules = {module for package in flaw.packages for module in _modules_of(package)}
    is_named = any(_has_word(message, module) for module in modules)
    points = CAUSE * (is_named or any(_has_word(scene.error, word) for word in flaw.words))
    points += CAUSE * any(word.rpartition("/")[2] == scene.raised_at for word in flaw.words if word)
    if not modules.isdisjoint(scene.modules):
        # A package failed over the very one that it needs in another version.
        points += 1 + any(_has_word(message, name) for each in flaw.misfits for name in _modules_of(each))
    if not flaw.addons:
        return points
    keys = set(map(addon_key, scene.addons))
    if any(addon_key(addon) in keys or _has_word(scene.error, addon) for addon in flaw.addons):
        # An error that speaks of something else may have nothing to do with the add-on's packages.
        says_nothing = not scene.error or "IMPORT FAILED" in scene.error
        return points + (CAUSE if not flaw.packages or (says_nothing and not flaw.check.minor) else 1)
    return 0 if keys or flaw.check.minor else points


def involvement(flaw: Flaw, scene: FaultSetting) -> int:
    """Points for each sign that ties them together."""
    check, error, points = flaw.check, scene.error, _by_names(flaw, scene)
    is_mentioned = flaw.subject.lower() in map(str.lower, scene.files)
    if check.explains and re.search(check.explains, error, re.IGNORECASE):
        is_about_another = check.suspect == "model-file" and not points and re.search(_MODEL_FILE, error)
        return 0 if is_about_another else points + is_mentioned + CAUSE
    # A log names many files that play no part in its error.
    return points + is_mentioned * (1 if error else CAUSE)
