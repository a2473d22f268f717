"""The bundled cases, as a whole."""

import json
import re

from fixbook.doctor.probes.packages import PACKAGES
from fixbook.doctor.probes.variables import VARIABLES
from tests.support import ROOT, shared


def test_they_pass_lint(book):
    assert book.lint() == []


def test_there_are_enough_and_each_is_its_own_fault(book):
    cases = book.cases()
    assert len({case.title for case in cases}) == len({case.cause for case in cases}) == len(cases) >= 250


def test_every_fault_sheet_has_its_case(book):
    sheets = [path.stem for path in shared("faults").glob("*/*.json")]
    assert len(sheets) == 127
    assert [id for id in sheets if not book.case(id)] == []


def test_every_case_that_a_finding_names_exists(book):
    sources = "".join(path.read_text() for path in (ROOT / "kb/fixbook_kb/environment/findings").glob("*.py"))
    named = set(re.findall(r'"([a-z0-9]+(?:-[a-z0-9]+){2,})"', sources))
    assert "xformers-built-for-other-torch" in named
    assert [id for id in named - set(PACKAGES) if not book.case(id)] == []


def test_the_doctor_measures_what_their_conditions_ask_about(book):
    conditions = " ".join(
        " ".join([*case.conditions, *(each for part in case.signatures for each in part.needs)])
        for case in book.cases()
    )
    assert set(re.findall(r"packages\.([\w-]+)", conditions)) <= set(PACKAGES)
    assert set(re.findall(r"env\.(\w+)", conditions)) <= set(VARIABLES)


def test_no_benchmark_report_is_in_a_case(book):
    def squeezed(text):
        return " ".join(text.lower().split())

    library = squeezed(
        " ".join(text for case in book.cases() for text in (case.example, case.near_miss, *case.symptoms))
    )
    lines = [line for path in shared("reports").glob("*.jsonl") for line in path.read_bytes().splitlines()]
    # A report that is only the program's message is bound to be in the case for that message.
    reports = [report for report in map(json.loads, lines) if report["kind"] in ("mixed", "prose")]
    assert len(reports) > 100
    assert [report["url"] for report in reports if squeezed(report["text"]) in library] == []
