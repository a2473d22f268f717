"""Every case as it reads on many machines, of which each part may be unknown."""

import json
import re
from itertools import cycle

import pytest

from fixbook_kb.advice.fit import Fitter
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.advice.pip import against_pins, parse_pip
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.conditions import check
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.questions import with_replies
from tests.support import shared

APPS = bundled_apps()
CARDS = {
    "windows": [{}, {"gpu.name": "RTX 4070"}, {"gpu.name": "RX 6700 XT"}, {"gpu.vendor": "intel"}],
    "linux": [{}, {"gpu.name": "GTX 1080"}, {"gpu.name": "RX 9070 XT"}, {"gpu.vendor": "nvidia"}],
    "macos": [{}, {"gpu.vendor": "apple"}],
    None: [{}, {"gpu.vendor": "nvidia"}, {"gpu.vendor": "amd"}],
}
NEED_TORCH = {"accelerate", "bitsandbytes", "peft", "spandrel", "torchvision", "ultralytics", "xformers"}
FOREIGN = {
    "windows": r"\.sh\b|^export |^unset |\bsudo\b|\bapt\b|\bbrew\b|/bin/python",
    "linux": r"\.bat\b|\.exe\b|^setx? |\bbrew\b|Explorer|python_embeded",
    "macos": r"\.bat\b|\.exe\b|^setx? |\bapt\b|Explorer|python_embeded|whl/(cu|rocm)",
}


def machines(app):
    editions = [each for each in APPS.of(app).editions if app]
    for system, cards in CARDS.items():
        fitting = [each.id for each in editions if not each.systems or system in each.systems]
        for card, edition in zip(cards, cycle([None, *fitting])):
            facts = {"app": app, "os": system, "edition": edition, **card}
            yield {fact: value for fact, value in facts.items() if value}


def faults_of(advice, facts):
    app, system = APPS.get(facts.get("app")), facts.get("os")
    commands = "\n".join(advice.commands)
    whole = "\n".join([advice.text, advice.warning or "", commands])
    if len(advice.text) > 300 or re.search(r"(?<!\$)\{[a-z_]+[}|]", whole):
        yield "is too long, or has a placeholder"
    if system and re.search(FOREIGN[system], whole, re.MULTILINE):
        yield "is for another system"
    if re.search(r"uninstall.* torch\b(?!-)", commands) and not re.search(r" install .*\btorch", commands):
        yield "only removes torch"
    if "whl/rocm" in commands and (system == "windows" or "RTX" in facts.get("gpu.name", "")):
        yield "installs a ROCm torch where it cannot run"
    for line in advice.commands:
        pip = parse_pip(re.sub(r"^.*? -m pip ", "pip ", line))
        if not pip or pip.verb != "install" or advice.fix.do:
            continue
        is_torch = "{gpu_torch" in str(advice.fix.commands) or "=={" in str(advice.fix.commands)
        if app and not advice.fix.beyond_pins and not is_torch and against_pins(pip, app.pins):
            yield "goes against the app's pins"
        is_guarded = re.search(r"--no-deps| -c |torch==|numpy==", line) or "torch" in pip.names
        if not is_guarded and ("-r" in pip.words or pip.names & NEED_TORCH):
            yield "can replace torch"
    if app:
        own = [app.name, APPS.of(app.runs).name]
        if not any(name in whole for name in own) and any(other.name in whole for other in APPS):
            yield "is for another app"
        if advice.fix.do == "add-flag" and advice.target.split()[0] not in app.flags:
            yield "adds a flag that the app lacks"


@pytest.mark.parametrize("app", [None, *(app.id for app in APPS)])
def test_no_step_is_unsafe_or_meant_for_somebody_else(book, app):
    cases, faults = book.cases(), {}
    for facts in machines(app):
        environment = with_replies(Environment(), facts)
        fitter = Fitter(Machine(environment, APPS), {"addon": "Some-Pack"}, error=None)
        for case in cases:
            if any(check(each, environment).state == "contradicted" for each in case.conditions):
                continue
            for advice in advise(case, fitter, {}):
                for fault in faults_of(advice, facts) if advice.fix.is_to_try else ():
                    faults.setdefault(f"{case.id} {advice.fix.id} {fault}", facts)
    assert not faults, "\n".join(f"{fault}: {facts}" for fault, facts in faults.items())


def test_every_case_is_of_the_current_format_and_has_a_step_for_its_example(book):
    assert [case.id for case in book.cases() if case.format != 2] == []
    assert [case.id for case in book.cases() if not case.harmless and not book.ask(case.example).steps] == []


def test_reports_that_once_got_bad_advice_get_none(book):
    faults = []
    for report in map(json.loads, shared("advice/inputs.jsonl").read_text().splitlines()):
        steps = book.ask(report["text"]).steps
        said = "\n".join(line for step in steps for line in (step.text, *step.commands))
        faults += [(report["why"], each) for each in report["never"] if re.search(each, said, re.IGNORECASE)]
        faults += [
            (report["why"], each) for each in report["some"] if not re.search(each, said, re.IGNORECASE)
        ]
        for commands in (" ".join(step.commands) for step in steps if report.get("paired_uninstall")):
            if " uninstall " in commands and " install " not in commands:
                faults.append((report["why"], commands))
    assert faults == []
