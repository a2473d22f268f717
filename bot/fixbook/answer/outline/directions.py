"""Where commands go, and how a step is taken back, on this user's system and app."""

from collections.abc import Sequence

from fixbook.answer.model import Step
from fixbook.answer.outline.model import Passage
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.advice.ways import instruction
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.apps.model import WayAction
from fixbook_kb.environment.model import Environment

_OWN_PYTHON = {
    "windows": r"`venv\Scripts\python` or `python_embeded\python`",
    "linux": "`venv/bin/python`",
    "macos": "`venv/bin/python`",
    None: r"`venv\Scripts\python`, `python_embeded\python` or `venv/bin/python`",
}
_OPPOSITES: dict[str, WayAction] = {"update-app": "roll-back-app", "roll-back-app": "update-app"}
_UNDO = {
    "update-app": "Go back to the version of the app that you had before.",
    "roll-back-app": "Update the app again.",
    "update-addon": "Go back to the version of {target} that you had before, or disable it.",
    "roll-back-addon": "Update {target} again.",
    "disable-addon": "Enable {target} again where you disabled it, or put its folder back as it was.",
    "install-addon": "Disable {target}, or move its folder out of the app.",
    "install-requirements": "No single command undoes it. pip printed `Successfully uninstalled` with the "
    "name and version of each package that it replaced: install those versions again.",
    "install-package": "Remove what pip listed after `Successfully installed`. If it also printed "
    "`Successfully uninstalled` for a package, install that version again.",
    "change-package-version": "Install the version that you had before. pip printed it after "
    "`Successfully uninstalled`.",
    "rebuild-environment": "If you kept the old folder under another name, remove the new one and rename "
    "the old one back. One that was deleted cannot be brought back.",
    "driver-or-system": "Put back the version or the setting that you had. Note it down before you begin.",
    "setting": "Set it back to what it was, or remove what you added, and start the app again. "
    "A variable that you typed into a terminal is gone once that window is closed.",
    "model-file": "Pick the earlier file again. Keep it until the new one works.",
    "input-data": "Go back to the earlier files or workflow. Keep a copy before you change them.",
    "less-memory": "Set the values back to what they were, and remove any flag that you added.",
    "network": "Remove the proxy, token or variable that you added.",
    "edit-code": "Put back a copy of the file from before the change, so make one first.",
    "report-upstream": "It changes nothing on your computer.",
}


def any_machine(environment: Environment) -> Machine:
    """For an answer that comes without its book."""
    return Machine(environment, bundled_apps())


def where_to_type(commands: Sequence[str], machine: Machine) -> list[Passage]:
    system = machine.environment.os
    opening = instruction("open-terminal", Filler(machine, {}))
    said = [opening.text] if opening else []
    if not system:
        said.append("On Windows, type `cmd` into that folder's address bar.")
    said.append(
        "Paste the commands there one at a time, each with Enter, unless the step names another folder."
    )
    if any(command.startswith("set ") or "%USERPROFILE%" in command for command in commands):
        said.append("Use Command Prompt (cmd), not PowerShell.")
    if any(command.startswith("python ") for command in commands):
        said.append(f"For `python`, type the app's own, such as {_OWN_PYTHON[system]}.")
    if any(command.startswith(("set ", "export ", "$env:")) for command in commands):
        said.append("A variable holds only in that window, so start the app from it.")
    return [Passage("text", " ".join(said))]


def where_addons_are(step: Step, machine: Machine) -> list[Passage]:
    folder = machine.addon_folder("") if step.kind.endswith("-addon") else None
    if not folder:
        return []
    path = folder.rstrip("/").replace("/", "\\" if machine.environment.os == "windows" else "/")
    return [Passage("text", f"Its folder is in `{path}`, inside the folder of {machine.profile.name}.")]


def how_to_undo(step: Step, machine: Machine) -> list[Passage]:
    environment = machine.environment
    passages = [Passage("text", _UNDO[step.kind].format(target=step.target or "the add-on"))]
    if step.kind == "change-package-version" and (had := environment.packages.get(step.target or "")):
        passages.append(Passage("text", f"Your report shows {step.target} {had}."))
    if step.kind == "update-app" and (had := environment.app_version or environment.app_commit):
        passages.append(Passage("text", f"Your report shows the app at `{had}`."))
    if step.kind in _OPPOSITES and (way := instruction(_OPPOSITES[step.kind], Filler(machine, {}))):
        passages.append(Passage("text", way.text))
        passages += [Passage("warning", f"Careful: {way.warning}")] if way.warning else []
        passages += [Passage("command", command) for command in way.commands]
    return passages
