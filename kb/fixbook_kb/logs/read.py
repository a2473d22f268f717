"""Reading a report."""

import re

from fixbook_kb.logs.model import Error, Line, Reading, Report, Role
from fixbook_kb.logs.redact import redact, secrets_in


def read(report: Report) -> Reading:
    """The report's lines, errors and prose."""
    lines, errors = [], []
    for part in report.parts:
        for number, text in enumerate(redact(part.text[-200_000:]).split("\n"), 1):
            if found := re.search(r"\b[\w.]{0,80}(Error|Exception): .*", text[:2000]):
                role = Role.WRAPPER if re.search("CalledProcess|ChildFailed", text) else Role.ERROR
                errors.append(Error(found[0].strip(), role, part.name, number))
                lines.append(Line(found[0].strip(), role, part.name, number, len(errors) - 1))
            elif text.strip():
                role = Role.FRAME if text.startswith(("  ", "Traceback")) else Role.PROSE
                lines.append(Line(text.strip()[:2000], role, part.name, number))
    prose = "\n".join(line.text for line in lines if line.role is Role.PROSE)
    return Reading(tuple(lines), tuple(errors), prose, secrets=secrets_in(report.parts[0].text[-200_000:]))
