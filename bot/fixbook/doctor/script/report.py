"""The report as a file, and in a few lines for its reader."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path

from fixbook.doctor.probes.app import profile_of
from fixbook.doctor.probes.app_log import latest_log, log_text
from fixbook.doctor.probes.files import Facts, absolute, home_folder
from fixbook_kb.logs.redact import redact_here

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
SKIPPED_WORDS = {
    "unreadable": "it cannot be read",
    "loop": "it is a link that leads in a circle",
    "too-large": "it holds too many files to go through",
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
    skipped = report.get("install", {}).get("skipped", [])
    lines += [f"Passed over {each['path']}: {SKIPPED_WORDS[each['why']]}." for each in skipped[:5]]
    left_out = report.get("install", {}).get("left_out", {})
    lines += [f"The report has no room for {count} more of: {key}." for key, count in left_out.items()]
    if python["guessed"]:
        lines.append(
            "No app's own Python was found here. If that is the wrong one, run this in the app's folder."
        )
    return lines


def to_look_at(report: Facts) -> list[str]:
    """The script has no advice of its own, so it only says where it saw something."""
    install = report.get("install", {})
    addons = [each for each in install.get("addons", []) if "unmet" in each or "inner" in each]
    counts = {
        "requirements of the app": len(install.get("unmet", [])),
        "add-ons": len(addons),
        "model files": len(install.get("bad_models", [])),
        "launch flags": len(install.get("unknown_flags", [])),
        "training settings": len(install.get("training", [])),
    }
    found = ", ".join(f"{name} ({count})" for name, count in counts.items() if count)
    return [f"Problems seen in: {found}. Give fixbook the report, and it says what to do."] if found else []


def with_log(report: Facts, code: Path) -> str:
    """The file's text: the app's own latest log, if it keeps one, and then the report."""
    path = latest_log(code, profile_of(report.get("app", {}).get("name")).get("logs", ()))
    log = redact_here(log_text(path)).strip() if path else ""
    return f"{log}\n\n{as_block(report)}" if log else as_block(report)


def about_log(report: Facts) -> list[str]:
    log = report.get("install", {}).get("log")
    return [f"The app's log of {log['date']} ({log['path']}) is saved with the report."] if log else []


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
