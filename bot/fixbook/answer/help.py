"""What to tell somebody whom no case helps for sure."""

import re

from fixbook.answer.model import ErrorLine
from fixbook_kb.environment.model import Environment, Finding

_CONSOLE = "in the black console window that opens with the app"
_LOG_PLACES = {
    "comfyui": "under Show Report in ComfyUI's error box, or in the file user/comfyui.log in its folder",
    "sdnext": "in the file sdnext.log in SD.Next's folder",
    "kohya_ss": "in the console window that opens with kohya_ss, above the line about an exit status",
    "onetrainer": "in the console window that opens with OneTrainer",
    "simpletuner": "in the terminal, or in the file debug.log in SimpleTuner's folder",
}


def log_request(environment: Environment, *, reason: str) -> str:
    place = _LOG_PLACES.get(environment.app or "", _CONSOLE)
    return (
        f"{reason} Please send the whole log as text. You will find it {place}. "
        "If the window closes too fast, drop the app's launcher on fixbook's diagnostic .bat file, "
        "or start the app with `fixbook run -- COMMAND`."
    )


def describe_machine(environment: Environment) -> list[str]:
    """The facts that helpers ask for first, each as `Name: value`."""
    gpus = (
        " ".join(
            filter(
                None,
                [
                    gpu.name or gpu.vendor or "unknown",
                    (gpu.vram_mb and f"({round(gpu.vram_mb / 1024)} GB)") or None,
                ],
            )
        )
        for gpu in environment.gpus
    )
    facts = {
        "App": environment.app,
        "System": environment.os,
        "GPU": ", ".join(filter(None, gpus)),
        "Backend": environment.backend,
        "Driver": environment.driver,
        "HIP": environment.hip,
        "Python": environment.python,
        **{name: environment.packages.get(name) for name in ("torch", "torchvision", "xformers")},
    }
    return [f"{name}: {value}" for name, value in facts.items() if value]


def help_request(error: ErrorLine | None, environment: Environment, findings: list[Finding]) -> str:
    """A Markdown post. All that goes into it is redacted already."""
    parts = ["What I did, and what happened: (say it in a sentence or two)"]
    if error:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", error.text))])
        parts.append(f"The error:\n{fence}\n{error.text}\n{fence}")
    if facts := describe_machine(environment):
        parts.append("My machine:\n" + "\n".join(f"- {fact}" for fact in facts))
    if findings:
        parts.append("fixbook noticed:\n" + "\n".join(f"- {finding.text}" for finding in findings))
    return "\n\n".join(parts)
