"""One event, answered in a workflow run."""

import asyncio
import json
import os
import secrets
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from fixbook.github.events import Ignored, Job, job_for
from fixbook.github.replier import Handled, Replier
from fixbook.github.rules import RULES_FILE, Rules, read_rules
from fixbook.github.workers import retry_delay
from fixbook.hosting.github.auth import read_credentials
from fixbook.hosting.github.network import open_session
from fixbook.hosting.github.problems import BadCredentials, Refused, TryLater
from fixbook.service import Service
from fixbook.settings import Settings
from fixbook.settings.github import GitHubSettings
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid

CASES_FOLDER = ".github/fixbook/cases"
_PATIENCE_SECONDS = 300
_GONE = (301, 410)


def reply_to_event(settings: Settings, *, name: str, path: Path, dry_run: bool) -> None:
    try:
        job = job_for(name, _read_event(path))
        workspace = Path(os.environ.get("GITHUB_WORKSPACE", "."))
        rules = read_rules(workspace / RULES_FILE) if (workspace / RULES_FILE).exists() else None
        outcome = asyncio.run(_reply(_for_workflow(settings, workspace, dry_run=dry_run), job, rules))
    except Ignored as reason:
        outcome = Handled(f"no comment: {reason}")
    _report(outcome)


def _read_event(path: Path) -> object:
    try:
        return json.loads(decode(path.read_bytes()))
    except OSError as failure:
        raise BadInput(f"cannot read the event in {path}: {failure.strerror}") from None
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is not the JSON of an event") from None


def _for_workflow(settings: Settings, workspace: Path, *, dry_run: bool) -> Settings:
    given = settings.github.model_dump(exclude_unset=True)
    try:
        github = GitHubSettings.model_validate(
            _from_runner(given) | given | ({"dry_run": True} if dry_run else {})
        )
    except ValidationError as invalid:
        raise BadInput(f"GITHUB_API_URL: {describe_invalid(invalid)}") from None
    if not github.dry_run and not any(read_credentials(github)):
        raise BadInput("replying needs FIXBOOK_GITHUB_TOKEN; to post nothing, add --dry-run")
    folders = [*settings.case_folders, *filter(Path.is_dir, [workspace / CASES_FOLDER])]
    return settings.model_copy(update={"github": github, "case_folders": list(dict.fromkeys(folders))})


def _from_runner(given: Mapping[str, object]) -> dict[str, object]:
    """The runner's own server, and its token unless another server was named."""
    url = os.environ.get("GITHUB_API_URL") or GitHubSettings().api_url
    is_same = given.get("api_url", url) == url
    return {"api_url": url, "token": os.environ.get("GITHUB_TOKEN") if is_same else None}


async def _reply(settings: Settings, job: Job, rules: Rules | None) -> Handled:
    service = await Service.open(settings)
    try:
        for notice in service.book.notices:
            print(notice, file=sys.stderr)
        async with open_session() as session:
            return await _persist(Replier(service, session, is_server=False), job, rules)
    finally:
        service.close()


async def _persist(replier: Replier, job: Job, rules: Rules | None) -> Handled:
    deadline, failures = time.monotonic() + _PATIENCE_SECONDS, 0
    while True:
        try:
            return await replier.reply(job, failures=failures, rules=rules)
        except Refused as refusal:
            if refusal.status in _GONE or "locked" in str(refusal):
                raise Ignored(str(refusal)) from None
            raise
        except TryLater as problem:
            delay = retry_delay(problem, failures)
            failures += 1
            if isinstance(problem, BadCredentials) or time.monotonic() + delay > deadline:
                raise
            print(f"Trying again in {delay:.0f} s: {problem}", file=sys.stderr)
            await asyncio.sleep(delay)


def _report(outcome: Handled) -> None:
    answer = outcome.answer
    cases = ",".join(match.id for match in answer.matches) if answer else ""
    _append("GITHUB_OUTPUT", f"verdict={answer.verdict if answer else ''}\ncases={cases}\n")
    _append("GITHUB_STEP_SUMMARY", f"fixbook: {outcome.summary}\n\n{outcome.text or ''}\n")
    print(outcome.summary)
    if outcome.text and os.environ.get("GITHUB_ACTIONS"):
        # The runner obeys commands in what a step prints, and the comment quotes a stranger.
        resume = secrets.token_hex(16)
        print(f"::stop-commands::{resume}\n{outcome.text}\n::{resume}::")
    elif outcome.text:
        print(f"\n{outcome.text}")


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
