"""Rules against a fault: their signatures when the report is read, their conditions when it is answered."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from fixbook_index.cases.rules import RuleIndex
from fixbook_kb.cases.conditions import check
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.signatures import Hit, SignatureFinder
from fixbook_kb.diagnosis.model import Diagnosis, Fault
from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.model import Line, Reading, Role

_SHORT_PASTE = 15
_QUOTE_LENGTH = 160


def with_rule_hits(diagnosis: Diagnosis, reading: Reading, rules: RuleIndex) -> Diagnosis:
    if diagnosis.subject != "fault":
        return diagnosis
    faults = [
        fault.model_copy(update={"rules": _hits(fault, reading, rules, is_main=not place)})
        for place, fault in enumerate(diagnosis.faults)
    ]
    return diagnosis.model_copy(update={"faults": faults})


def _lines_of(fault: Fault, reading: Reading, *, is_main: bool) -> tuple[Line, ...]:
    """The routine output of a long log holds every word, so a rule reads only what belongs to its fault."""
    if is_main and len(reading.lines) <= _SHORT_PASTE:
        return reading.lines
    return tuple(
        line for line in reading.lines if line.error in fault.errors or (is_main and line.role is Role.PROSE)
    )


def _first_error(fault: Fault, own: Reading) -> tuple[Line, ...]:
    """A pasted message is no error to the reader, and lies within one of the lines."""
    if fault.error and not (fault.errors or fault.stage):
        pasted = (line for line in own.lines if fault.error in line.text)
        return tuple(replace(line, text=fault.error, role=Role.ERROR) for line in pasted)
    return tuple(line for line in own.lines if line.error in fault.errors[:1])


def _hits(fault: Fault, reading: Reading, rules: RuleIndex, *, is_main: bool) -> dict[str, list[Hit]]:
    own = replace(reading, lines=_lines_of(fault, reading, is_main=is_main))
    # Frames are context, for `also` and `unless`. So are warnings, unless the writer may be asking about one.
    is_long = len(reading.lines) > _SHORT_PASTE
    context = ("frame", "warning") if fault.error or (is_long and not reading.prose) else ("frame",)
    finder = SignatureFinder(own, of_symptoms=True)
    error = replace(own, lines=_first_error(fault, own))
    error_finder, cued_by_error = SignatureFinder(error), set(rules.cued_signatures(error.text))
    hits = defaultdict(list)
    for id, number in rules.cued_signatures(own.text):
        rule = rules.at(id)
        if rule.error_only and (id, number) not in cued_by_error:
            continue
        hit = (error_finder if rule.error_only else finder).find(rule.signatures[number])
        if hit and hit.place not in context:
            hits[id].append(hit.model_copy(update={"text": hit.text[:_QUOTE_LENGTH]}))
    return hits


def applying(
    rules: RuleIndex, fault: Fault, facts: Mapping[str, str], environment: Environment
) -> Iterator[tuple[Case, Hit | None]]:
    """The rules whose conditions are all known to hold, each with its best hit."""

    def hold(conditions: list[str]) -> bool:
        return all(check(each, environment, facts).state == "holds" for each in conditions)

    for id, has_signatures, conditions in rules.conditions():
        hits = [hit for hit in fault.rules.get(id, []) if hold(hit.needs)]
        if (hits or not has_signatures) and hold(conditions):
            yield rules.at(id), min(hits, key=lambda hit: hit.weak, default=None)
