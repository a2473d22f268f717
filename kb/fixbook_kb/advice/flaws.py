"""The fixes for a flaw of an install, fitted like those of any case."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fixbook_kb.advice.fit import Advice, Fitter
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.environment.findings.install.flaw import Flaw, filled


def words_for(flaw: Flaw, text: str, machine: Machine) -> str:
    return Filler(machine, {}).text(filled(text, flaw.values))


def _fix(written: Mapping[str, Any], flaw: Flaw, machine: Machine) -> Fix:
    values = {"outcome": "suggested", **written}
    for key in values.keys() & {"text", "otherwise", "target", "flag"}:
        values[key] = words_for(flaw, values[key], machine)
    # A placeholder that is left makes the fitter drop the commands.
    values["commands"] = [
        re.sub(r"\{\w+\}", "{unsafe}", filled(command, flaw.safe)) for command in written.get("commands", [])
    ]
    addon = flaw.values.get("addon", "")
    if "addon" in written.get("do", "") and not Filler(machine, {"addon": addon}).value("addon"):
        values["target"] = addon  # No command can hold this folder's name, but the words can.
    return Fix.model_validate(values)


def advice_for(flaw: Flaw, machine: Machine) -> tuple[Case, list[Advice]]:
    fixes = [_fix(written, flaw, machine) for written in flaw.check.fixes]
    case = Case.model_construct(id=flaw.check.case or flaw.name, fixes=fixes)
    fitter = Fitter(machine, {"addon": flaw.values.get("addon", "")})
    subject = re.sub(r"[^\w.=-]+", "-", words_for(flaw, flaw.subject, machine).lower()).strip("-")
    return case, [
        advice if fix.do else replace(advice, step_id=f"{fix.step_kind}:{flaw.name}-{fix.id}:{subject}")
        for fix in fixes
        if (advice := fitter.fit(case, fix))
    ]
