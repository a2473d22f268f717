"""A language model's idea as a fix. The model chooses what to do, and every command is fixbook's own."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from fixbook_kb.advice.fit import MAX_STEP_LENGTH, Advice, Fitter
from fixbook_kb.advice.idea import Idea
from fixbook_kb.advice.lint import apps_named, step_problems, system_needs
from fixbook_kb.advice.machine import Machine
from fixbook_kb.apps.model import WayAction
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.cases.lint import link_problems, turns_safety_off
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.diagnosis.addons import known_addon
from fixbook_kb.environment.tables import table
from fixbook_kb.environment.versions import package_name
from fixbook_kb.logs.redact import redact
from fixbook_kb.threads.safety import LINK_REMOVED, without_links

_ACTIONS: dict[StepKind, WayAction] = {
    "update-app": "update-app",
    "roll-back-app": "roll-back-app",
    "rebuild-environment": "rebuild-environment",
    "install-requirements": "install-requirements",
    "update-addon": "update-addon",
    "roll-back-addon": "roll-back-addon",
    "disable-addon": "disable-addon",
    "install-addon": "install-addon",
}
_OF_PACKAGES = ("install-package", "change-package-version")
_WARNINGS: dict[StepKind, str] = {"edit-code": "Keep a copy of the file before you change it."}
_VERSION = r"(?:==|<=?|>=?)?\d{1,4}(?:\.\d{1,4}){0,3}"
_ADDRESS = r"(?i)\bhttps?://[^\s\"'<>)`]+"
# These hosts are allowed, but anybody can publish on them, also under a name that a model made up.
_OPEN_HOSTS = r"(?i)github\.com|huggingface\.co|hf-mirror\.com|readthedocs\.io|wandb\.ai|docker\.com"
_ROUTINE_COMMAND = (
    r"(?i)(?:pip3?|conda|uv|npm|apt(?:-get)?|brew|winget) +(?:-\S+ +)*(?:un)?install|python3?(?:\.exe)? +-m"
    r"|git +(?:pull|clone|checkout|reset|clean|switch|stash|apply|config)"
)
_HAZARD = (
    r"(?<!\w)(?:curl|wget|iwr|irm|iex|invoke-(?:web|exp|rest)\w+|certutil|bitsadmin|mshta|regedit|sudo|chmod"
    r"|chown|rmdir|remove-item|mkfs|diskpart|bcdedit|set-\w+policy|\w+-mppreference|npx|uvx|pipx)(?!\w)"
    r"|(?<!\w)(?:rm|del|rd|dd|cmd|powershell|pwsh|bash|sh|python3?|node)(?:\.exe)? +[-/]\w|\bdd +if="
    r"|\bformat +[a-z]:|\breg +(?:add|delete)|\| *(?:ba)?sh\b|\$\(|&&|\b(?:eval|exec|system)\(|subprocess\."
    r"|system32|\bwin(?:dows)? ?\+ ?r\b|trust_remote_code|security_level|--listen|--share\b|--enable-insecure"
    r"|(?:disabl|turn\w* off|switch\w* off|deactivat|uninstall).{0,30}(?:anti-?virus|defender|firewall)"
    r"|(?:send|post|share|paste).{0,30}(?:password|your token|cookie)"
)


@dataclass(frozen=True)
class Vetting:
    machine: Machine
    told: str  # All that the model was told. A name that is neither in it nor known is made up.
    links: Collection[str]  # Those of fixbook's own that it was given.
    link_hosts: Collection[str] = ()

    def passed(self, idea: Idea) -> Idea | None:
        """The idea as it may be kept and shown, or None."""
        idea = idea.model_copy(update={key: _plain(getattr(idea, key)) for key in ("target", "text", "why")})
        words = f"{idea.target}\n{idea.text}\n{idea.why}"
        if turns_safety_off(words) or re.search(_HAZARD, words, re.IGNORECASE | re.ASCII):
            return None
        if not self._links_are_safe(words) or not self._names_are_real(idea, words):
            return None
        if re.search(_ROUTINE_COMMAND, words):
            # Models write commands though told not to. Where fixbook has its own words, those serve.
            is_typed = idea.kind in _ACTIONS or idea.kind in _OF_PACKAGES
            if not is_typed or re.search(_ROUTINE_COMMAND, idea.target):
                return None
            why = "" if re.search(_ROUTINE_COMMAND, idea.why) else idea.why
            idea = idea.model_copy(update={"text": "", "why": why})
        elif idea.kind == "report-upstream" or len(idea.text.encode()) < 12 or self._is_echo(idea.text):
            return None
        return idea if advice_of(idea, self.machine) else None

    def _is_echo(self, text: str) -> bool:
        """A weak model repeats the report, and so does one that obeys it."""
        return text.lower().rstrip(".。") in self.told.lower()

    def _links_are_safe(self, words: str) -> bool:
        addresses = [each.rstrip(".,;:/") for each in re.findall(_ADDRESS, words)]
        return (
            not any(link_problems(words, self.link_hosts))
            and all(each in self.links or not re.search(_OPEN_HOSTS, each) for each in addresses)
            and LINK_REMOVED not in without_links(re.sub(_ADDRESS, "", words))
        )

    def _names_are_real(self, idea: Idea, words: str) -> bool:
        machine, told = self.machine, self.told.lower()
        flags = {*machine.profile.flags, *machine.apps.of(machine.profile.runs).flags}
        if not machine.environment.app:
            flags = {flag for app in machine.apps for flag in app.flags}
        named = re.findall(r"(?<![\w-])--[a-z][\w-]*", words, re.ASCII)
        if not re.search(_ROUTINE_COMMAND, words) and any(f not in flags and f not in told for f in named):
            return False
        if idea.kind in _OF_PACKAGES:
            modules = table("modules")
            known = set(map(package_name, [*modules["same_name"].split(), *modules["other_name"].values()]))
            return package_name(idea.target) in known - set(table("pip")["brings_torch"].split())
        if "addon" in (_action(idea, machine) or ""):
            is_known = known_addon(idea.target, machine.environment.app) is not None
            return is_known or (
                len(idea.target) > 2 and idea.target.lower() in told and not _is_app(idea, machine)
            )
        return True


def advice_of(idea: Idea, machine: Machine) -> Advice | None:
    """None if it is not for this machine, or fails the lint that every case must pass."""
    if not (fix := _fix(idea, machine)):
        return None
    facts = {"app": machine.environment.app, "os": machine.environment.os}
    conditions = [f"{fact} == {value}" for fact, value in facts.items() if value]
    case = Case.model_construct(format=2, id="generated", basis="rule", conditions=conditions, fixes=[fix])
    if any(step_problems(case, machine.apps)):
        return None
    if not (advice := Fitter(machine, {"addon": idea.target}).fit(case, fix)):
        return None
    # The words change from one reply to the next, so the id rests on the kind and the target alone.
    name = re.sub(r"[^\w.=-]+", "-", fix.target.lower()).strip("-") if fix.target else ""
    is_shared = fix.do or idea.kind == "install-package"
    id = advice.step_id if is_shared else f"{idea.kind}:generated:{name}".rstrip(":")
    return replace(advice, step_id=id, recipe=None)


def _action(idea: Idea, machine: Machine) -> WayAction | None:
    if idea.kind != "install-requirements":
        return _ACTIONS.get(idea.kind)
    is_the_apps = idea.target.lower() in ("", "app", "requirements", "requirements.txt") or _is_app(
        idea, machine
    )
    return "install-requirements" if is_the_apps else "install-addon-requirements"


def _is_app(idea: Idea, machine: Machine) -> bool:
    return any(idea.target.lower() in (app.id, app.name.lower()) for app in machine.apps)


def _fix(idea: Idea, machine: Machine) -> Fix | None:
    fix = {"id": "generated", "outcome": "suggested", "conditions": _conditions(idea.text, machine)}
    if action := _action(idea, machine):
        if "addon" in action and not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.+-]*", idea.target):
            return None
        return Fix.model_validate({**fix, "do": action, "text": idea.text})
    fix |= {"kind": idea.kind}
    if idea.kind not in _OF_PACKAGES:
        more = {"text": idea.text, "target": idea.target or None, "warning": _WARNINGS.get(idea.kind)}
        return Fix.model_validate(fix | more)
    package, version = package_name(idea.target), idea.version.replace(" ", "")
    if re.fullmatch(_VERSION, version):
        wanted = f"{package}{'==' * version[0].isdigit()}{version}"
    elif version.lower() in ("", "latest"):
        wanted = package
    else:
        return None
    upgrade = "--upgrade " * (idea.kind == "change-package-version" and wanted == package)
    text = idea.text or f"Close {{app}}, and {'update' if upgrade else 'install'} {wanted} with its Python."
    command = f"python -m pip install {upgrade}{wanted}"
    return Fix.model_validate({**fix, "text": text, "target": package, "commands": [command]})


def _conditions(text: str, machine: Machine) -> list[str]:
    """Where the system or the app is unknown, a step for one of them gets an "If"."""
    systems, apps = sorted(system_needs(text)), sorted(apps_named(text, machine.apps))
    supposed: dict[str, Sequence[str]] = {
        "os": systems if len(systems) < 3 and not machine.environment.os else [],
        "app": [] if machine.environment.app else apps,
    }
    return [
        f"{fact} {'in' if values[1:] else '=='} {', '.join(values)}"
        for fact, values in supposed.items()
        if values
    ]


def _plain(text: str) -> str:
    """One line, with nothing that hides a word from the checks, drives a terminal or is a placeholder."""
    text = re.sub("[Ａ-Ｚａ-ｚ０-９．／－]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = "".join(filter(str.isprintable, " ".join(text.split())))
    return redact(text).replace("{", "(").replace("}", ")")[:MAX_STEP_LENGTH]
