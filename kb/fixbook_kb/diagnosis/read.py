"""From a reading to its diagnosis."""

from fixbook_kb.diagnosis.addons import known_addon
from fixbook_kb.diagnosis.faults import faults_of
from fixbook_kb.diagnosis.focus import last_words, starts_of
from fixbook_kb.diagnosis.model import Diagnosis, Fault
from fixbook_kb.diagnosis.subject import subject_of
from fixbook_kb.diagnosis.tried import tried_in
from fixbook_kb.logs.model import Reading
from fixbook_kb.logs.patterns import Pattern

# Words of one app's users, in lower case.
_JARGON = {
    "comfyui": Pattern(r"comfy|custom.node|ksampler|workflow|\bnodes?\b|subgraph|the manager\b|节点|工作流"),
    "a1111": Pattern(r"\bextensions?\b|txt2img|img2img|sd.?webui|\bweb.?ui\b|hires.? fix"),
}
_TRAINING = Pattern(r"\btrain(?:ing|er|_)|lora-scripts|\bepochs?\b|训练|訓練|学習")


def diagnose(reading: Reading, app: str | None) -> Diagnosis:
    """`app` is the one that the report states, if any."""
    implied = None if app else _app_by_jargon(reading)
    faults = faults_of(reading, app or implied)
    subject = subject_of(reading, faults, app)
    implied = None if app or subject != "fault" else implied or _app_by_addon(faults[0])
    has_addon = faults[0].addon is not None
    tried = tried_in(reading.prose, app or implied, has_addon=has_addon) if reading.prose else []
    is_training = not (app or implied) and bool(_TRAINING.search(reading.text.lower()))
    ending = last_words(reading)
    return Diagnosis(
        subject=subject,
        faults=faults,
        tried=tried,
        started_at=min(starts_of(reading).values(), default=ending.number if ending else None),
        app=implied,
        is_training=is_training,
    )


def _app_by_jargon(reading: Reading) -> str | None:
    text = "\n".join([reading.prose, reading.root.text if reading.root else ""]).lower()
    return next((app for app, jargon in _JARGON.items() if jargon.search(text)), None)


def _app_by_addon(fault: Fault) -> str | None:
    if fault.node:
        return "comfyui"
    known = fault.addon and known_addon(fault.addon.name, None)
    return known.app if known else None
