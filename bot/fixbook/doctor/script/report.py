"""The report as a file, and in a few lines for its reader."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path

from fixbook.doctor.probes.files import Facts, absolute, home_folder

FORMAT = 1
START = "--- fixbook doctor report ---"
END = "--- end of fixbook doctor report ---"
REPORT_NAME = "fixbook-report.txt"


def as_json(report: Facts) -> str:
    """A line for each section: short enough to paste, and still easy to read."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in report.items())
    return "{" + ",\n ".join(lines) + "}"


def as_block(report: Facts) -> str:
    return f"{START}\n{as_json(report)}\n{END}\n"


TORCH_WORDS = {
    "absent": "not installed",
    "broken": "cannot be imported",
    "crashed": "crashed",
    "hung": "hung",
    "no-gpu": "works, but sees no GPU",
    "cannot-compute": "sees a GPU, but cannot compute on it",
    "computed": "computes on the GPU",
}


def summary(report: Facts) -> list[str]:
    python, torch = report["python"], report.get("torch", {})
    names = [gpu.get("name") or gpu.get("vendor", "unknown") for gpu in report.get("gpus", [])]
    lines = [
        "GPU: " + (", ".join(names) or "none found"),
        f"Python {python.get('version', 'does not start')}: {python['interpreter']}",
    ]
    if "status" in torch:
        name = f"torch {report.get('packages', {}).get('torch', '')}".strip()
        lines.append(f"{name}: {TORCH_WORDS[torch['status']]}")
    lines += ["  " + detail for detail in (python.get("problem"), torch.get("error")) if detail]
    if report["drivers"]["zluda"] and torch.get("status") not in (None, "absent", "computed"):
        lines.append("  That may be no fault: ZLUDA often works only when the app itself loads it.")
    lines += [f"{tool} failed: {problem}" for tool, problem in report.get("problems", {}).items()]
    if python["guessed"]:
        lines.append(
            "No app's own Python was found here. If that is the wrong one, run this in the app's folder."
        )
    return lines


def save(text: str, path: Path | None, folder: Path) -> Path:
    """Write to `path`, or else to the first usual place that allows it."""
    places = [path] if path else [place / REPORT_NAME for place in (folder, home_folder())]
    for place in places[:-1]:
        with contextlib.suppress(OSError):
            return save(text, place, folder)
    places[-1].write_text(text, encoding="utf-8", errors="replace")
    return absolute(places[-1])


def where_it_is(path: Path) -> str:
    return (
        f"The report is saved as {path}\nAttach that file where you ask for help. Nothing was sent anywhere."
    )
