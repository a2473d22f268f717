"""A repository's own settings, in `.github/fixbook.toml`."""

import base64
import logging
from collections.abc import Mapping
from pathlib import Path

from pydantic import Field, ValidationError

from fixbook.book import Fixbook
from fixbook.curation.choices import by_current_id
from fixbook.curation.triage import TriageKind
from fixbook.github.posts import Topic
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused
from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record, describe_invalid
from fixbook_kb.tomlfile import parse_toml

_log = logging.getLogger(__name__)
RULES_FILE = ".github/fixbook.toml"


class Rules(Record):
    enabled: bool = True
    dry_run: bool = False
    discussions: bool = True
    possible: bool = False
    similar_threads: bool = False
    ask_for_diagnostics: bool = False
    diagnostics_url: str | None = Field(default=None, pattern=r"^https?://[^\s<>]+$", max_length=500)
    ignore_labels: list[str] = []
    disabled_cases: list[str] = []
    allowed_cases: list[str] = []
    forbidden_cases: list[str] = []
    approval: bool = False
    turns: int = Field(default=4, ge=0, le=8)
    triage_addons: bool = False
    triage_logs: bool = False
    addon_label: str = Field(default="add-on", max_length=50)
    log_label: str = Field(default="needs log", max_length=50)

    def label_for(self, triage: TriageKind | None) -> str:
        return {"addon": self.addon_label, "log": self.log_label, None: ""}[triage].strip()

    def choices(self, of_the_desk: Mapping[str, bool], book: Fixbook) -> dict[str, bool]:
        """Whether each case may be said unasked. Whoever forbids it, the file or the desk, has their way."""
        own = by_current_id(
            dict.fromkeys(self.allowed_cases, True) | dict.fromkeys(self.forbidden_cases, False), book
        )
        return {id: own.get(id, True) and of_the_desk.get(id, True) for id in own | dict(of_the_desk)}

    def passes_over(self, topic: Topic) -> str | None:
        """Why this topic gets no reply unless a maintainer asks."""
        if topic.opening.is_bot:
            return "a bot opened it"
        if set(map(str.casefold, self.ignore_labels)) & set(map(str.casefold, topic.labels)):
            return "it has an ignored label"
        return None


def parse_rules(data: bytes, *, name: str) -> Rules:
    try:
        return Rules.model_validate(parse_toml(data, name=name))
    except ValidationError as invalid:
        raise BadInput(f"{name}: {describe_invalid(invalid)}") from None


def read_rules(path: Path) -> Rules:
    try:
        return parse_rules(path.read_bytes(), name=str(path))
    except OSError as failure:
        raise BadInput(f"cannot read {path}: {failure.strerror}") from None


async def fetch_rules(client: Client, repo: str) -> Rules:
    """From the default branch. A broken file raises, as it may have been meant to switch replies off."""
    try:
        file = await client.get(f"/repos/{repo}/contents/{RULES_FILE}")
    except Refused as refusal:
        if refusal.status == 403:
            _log.warning("%s: no permission to read %s, so the defaults apply", repo, RULES_FILE)
        return Rules()
    content = file.get("content") if isinstance(file, dict) else None
    return parse_rules(base64.b64decode(content or ""), name=RULES_FILE)
