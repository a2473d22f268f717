"""The kinds of step that cure faults."""

import re
from collections.abc import Sequence
from typing import Literal

from fixbook_kb.apps.model import WayAction

StepKind = Literal[
    "update-app",
    "roll-back-app",
    "update-addon",
    "roll-back-addon",
    "disable-addon",
    "install-addon",
    "install-requirements",
    "install-package",
    "change-package-version",
    "rebuild-environment",
    "driver-or-system",
    "setting",
    "model-file",
    "input-data",
    "less-memory",
    "network",
    "edit-code",
    "report-upstream",
]

KIND_OF_ACTION: dict[WayAction, StepKind] = {
    "update-app": "update-app",
    "roll-back-app": "roll-back-app",
    "install-requirements": "install-requirements",
    "rebuild-environment": "rebuild-environment",
    "start-without-addons": "disable-addon",
    "update-addon": "update-addon",
    "roll-back-addon": "roll-back-addon",
    "disable-addon": "disable-addon",
    "install-addon": "install-addon",
    "reinstall-addon": "install-addon",
    "install-addon-requirements": "install-requirements",
    "add-flag": "setting",
    "remove-flag": "setting",
    "set-variable": "setting",
}

_ADDON = r"(?:add-?on|extension|custom[ _]node|node pack|nodes?\b|plugin)"
# The first that fits counts.
_CUES: tuple[tuple[StepKind, str], ...] = (
    ("install-requirements", r"install -r |\binstall\b[^.]{0,40}\brequirements"),
    ("change-package-version", r"pip3? (?:uninstall|install[^\n]*(?:[<=>]|--upgrade|-U\b|--force|--index))"),
    ("install-package", r"pip3? install"),
    (
        "rebuild-environment",
        r"(?:delete|rename|remove|new|fresh|recreate)[^.]{0,30}\bvenv|(?:clean|fresh) install",
    ),
    ("update-addon", rf"\bupdat[^.]{{0,40}}{_ADDON}"),
    ("disable-addon", rf"\b(?:disabl|remov|uninstall|switch off|turn off)[^.]{{0,40}}{_ADDON}"),
    ("install-addon", rf"install[^.]{{0,40}}{_ADDON}"),
    (
        "driver-or-system",
        r"\bdrivers?\b|\bsudo |\bbrew |antivirus|visual (?:c\+\+|studio)|install python|\bsdk\b",
    ),
    ("roll-back-app", r"git checkout|roll(?:ed|ing)? ?back|(?:older|earlier|previous) (?:version|commit)"),
    ("update-app", r"git pull|\bupdat(?:e|ed|ing)\b|latest version"),
    ("edit-code", r"\.py\b[^.]*\b(?:line|change|replace)|\b(?:edit|open|change)[^.]{0,60}\.py\b"),
    ("network", r"\bproxy|\bvpn\b|\btoken\b|licen[cs]e|firewall|mirror"),
    ("less-memory", r"lowvram|medvram|batch size|page ?file|\bswap\b|gradient.checkpointing|less memory"),
    (
        "model-file",
        r"download[^.]{0,60}(?:model|checkpoint|file|vae)|\.safetensors|another (?:model|checkpoint)",
    ),
    ("input-data", r"\bcaptions?\b|\bdataset\b|image folder|\bprompt\b"),
    ("report-upstream", r"\breport\b[^.]{0,40}(?:author|tracker|issue)|open an issue"),
)


def guess_kind(text: str, commands: Sequence[str] = ()) -> StepKind:
    """For a fix that does not state its kind: one in a case of format 1, or one from a thread."""
    said = "\n".join([text, *commands])
    return next((kind for kind, cue in _CUES if re.search(cue, said, re.IGNORECASE)), "setting")
