"""An answer in a terminal."""

import sys

from fixbook.answer.help import describe_machine
from fixbook.answer.model import Answer, FittedFix, Match, SimilarThread
from fixbook.cli.page import Screen
from fixbook_kb.environment.model import Finding


def print_answer(answer: Answer, *, stderr: bool = False) -> None:
    page = Screen(sys.stderr if stderr else sys.stdout)
    _print_understood(page, answer)
    if answer.verdict == "none":
        page.heading("No known case fits this report.")
    elif answer.verdict == "possible":
        page.heading("Not sure. Check that the description fits before you change anything.", "yellow")
    for number, match in enumerate(answer.matches):
        if answer.verdict == "match":
            _print_match(page, match, label="Also in this report" if number else "What happened")
        elif number == 0:
            _print_match(page, match, label="It may be this")
        else:
            page.heading(f"Or this: {match.title}")
            page.paragraph(match.cause, indent=2)
            page.line(f"For its fixes: fixbook cases show {match.id}", "dim", indent=2)
    _print_findings(page, answer.findings)
    _print_threads(page, answer.threads)
    _print_requests(page, answer)


def print_case(match: Match) -> None:
    _print_match(Screen(sys.stdout), match, label=match.id, in_full=True)


def print_findings(findings: list[Finding]) -> None:
    _print_findings(Screen(sys.stdout), findings)


def _print_understood(page: Screen, answer: Answer) -> None:
    if error := answer.error:
        page.line(f"The error ({error.file + ', ' if error.file else ''}line {error.line})", "bold")
        page.paragraph(error.text, "red", indent=2)
    if facts := describe_machine(answer.environment):
        page.paragraph("; ".join(facts), "dim", indent=2 if error else 0)


def _print_match(page: Screen, match: Match, *, label: str, in_full: bool = False) -> None:
    page.heading(f"{label}: {match.title}")
    page.paragraph(match.cause, indent=2)
    for evidence in match.evidence:
        page.paragraph(evidence, "dim", indent=2)
    heading = None
    for number, fix in enumerate(match.to_try, 1):
        wanted = "What worked" if fix.outcome == "confirmed" else "Worth trying, but not confirmed"
        if wanted != heading:
            heading = wanted
            if number == 1 and not match.has_confirmed_fix:
                wanted = "There is no confirmed fix. Worth trying"
            page.heading(wanted, "green" if fix.outcome == "confirmed" else "bold")
        _print_fix(page, fix, bullet=f"{number}. ")
    if commands := [command for fix in match.to_try for command in fix.commands]:
        page.heading(_where_to_run(commands), "dim")
    outdated = [fix for fix in match.fixes if fix.outcome == "superseded" and in_full]
    for title, fixes in (("Others tried in vain", match.tried_in_vain), ("Outdated advice", outdated)):
        if fixes:
            page.heading(title)
        for fix in fixes:
            page.paragraph(fix.text, indent=2, bullet="- ")
    page.heading(f"Sources ({match.id})")
    for source in dict.fromkeys([*(source for fix in match.fixes for source in fix.sources), *match.sources]):
        page.line(source, "dim", indent=2)


def _where_to_run(commands: list[str]) -> str:
    advice = "Run commands in a terminal that is open in the app's folder."
    if any(command.startswith("set ") or "%USERPROFILE%" in command for command in commands):
        advice += " Use Command Prompt (cmd), not PowerShell."
    if any(command.startswith("python ") for command in commands):
        advice += r" For python, type the app's own, such as venv\Scripts\python or python_embeded\python."
    return advice


def _print_fix(page: Screen, fix: FittedFix, *, bullet: str) -> None:
    page.paragraph(fix.text, indent=2, bullet=bullet)
    if fix.warning:
        page.paragraph(f"Careful: {fix.warning}", "yellow", indent=2 + len(bullet))
    for command in fix.commands:
        page.line(command, "cyan", indent=7)


def _print_findings(page: Screen, findings: list[Finding]) -> None:
    if findings:
        page.heading("Found on this machine")
    for finding in findings:
        page.paragraph(finding.text, indent=2, bullet="- ")
        for command in finding.commands:
            page.line(command, "cyan", indent=7)
        if finding.case:
            page.line(f"More: fixbook cases show {finding.case}", "dim", indent=4)


def _print_threads(page: Screen, threads: list[SimilarThread]) -> None:
    if threads:
        page.heading("Similar threads (unreviewed: download nothing that a stranger links there)")
    for thread in threads:
        state = f", {thread.state}" if thread.state else ""
        page.paragraph(f"{thread.title} ({thread.repo} #{thread.number}{state})", indent=2, bullet="- ")
        if thread.url:
            page.line(thread.url, "dim", indent=4)
        if thread.fix_url:
            page.line(f"Confirmed to work: {thread.fix_url}", "green", indent=4)


def _print_requests(page: Screen, answer: Answer) -> None:
    if question := answer.question:
        page.heading(f"One question would narrow it down: {question.text}")
        page.line("Ask again with one of these added:", indent=2)
        for choice, label in zip(question.choices, question.labels or question.choices, strict=True):
            page.line(
                f'--fact "{question.fact}={choice}"' + (f"   {label}" if label != choice else ""), indent=4
            )
    if answer.log_request:
        page.heading(answer.log_request, "")
    if answer.help_request:
        page.heading("To ask people for help, post this and attach the report that `fixbook doctor` writes:")
        page.line()
        page.line(answer.help_request)
    if answer.secrets:
        kinds = ", ".join(answer.secrets)
        page.heading(f"Your log holds a secret ({kinds}). If you shared the log, revoke it.", "yellow")
    for notice in answer.notices:
        page.heading(f"Note: {notice}", "dim")
