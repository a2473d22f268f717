"""What to tell somebody whom no case helps for sure."""

import re
from collections.abc import Sequence

from fixbook.answer.model import ErrorLine, Suspect
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.advice.provisos import name_of
from fixbook_kb.advice.ways import instruction
from fixbook_kb.apps.library import Apps, bundled_apps
from fixbook_kb.environment.model import Environment, Finding

_NAMES = {"macos": "macOS", "cpu": "CPU"}  # Those that read otherwise in a sentence.


def log_request(environment: Environment, *, reason: str, apps: Apps | None = None) -> str:
    way = instruction("find-log", Filler(Machine(environment, apps or bundled_apps()), {}))
    return (
        f"{reason} Please send the whole log as text. {f'{way.text} ' if way else ''}"
        "If the window closes too fast, drop the app's launcher on fixbook's diagnostic .bat file, "
        "or start the app with `fixbook run -- COMMAND`."
    )


def _named(id: str | None) -> str | None:
    return id and _NAMES.get(id, name_of(id))


def describe_machine(environment: Environment) -> list[str]:
    """The facts that helpers ask for first, each as `Name: value`."""
    gpus = (
        " ".join(
            filter(
                None,
                [
                    gpu.name or _named(gpu.vendor) or "unknown",
                    (gpu.vram_mb and f"({round(gpu.vram_mb / 1024)} GB)") or None,
                ],
            )
        )
        for gpu in environment.gpus
    )
    profile = bundled_apps().get(environment.app)
    facts = {
        "App": " ".join(
            filter(None, [profile.name if profile else environment.app, environment.app_version])
        ),
        "Edition": _named(environment.edition),
        "System": _named(environment.os),
        "GPU": ", ".join(filter(None, gpus)),
        "Backend": _named(environment.backend),
        "Driver": environment.driver,
        "HIP": environment.hip,
        "Python": environment.python,
        **{name: environment.packages.get(name) for name in ("torch", "torchvision", "xformers")},
    }
    return [f"{name}: {value}" for name, value in facts.items() if value]


def help_request(
    error: ErrorLine | None,
    environment: Environment,
    findings: list[Finding],
    *,
    suspects: Sequence[Suspect] = (),
    tried: Sequence[str] = (),
) -> str:
    """A Markdown post. All that goes into it is redacted already."""
    parts = ["What I did, and what happened: (say it in a sentence or two)"]
    if error:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", error.text))])
        parts.append(f"The error:\n{fence}\n{error.text}\n{fence}")
    lists = {
        "My machine": describe_machine(environment),
        "fixbook noticed": [finding.text for finding in findings],
        "fixbook suspects": [f"{suspect.name}: {suspect.why}" for suspect in suspects],
        "What I tried": tried,
    }
    parts += ["\n- ".join([f"{title}:", *items]) for title, items in lists.items() if items]
    return "\n\n".join(parts)
