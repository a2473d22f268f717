"""The editor of drafts and live cases: a plain form and the TOML, as two tabs of one text."""

import asyncio
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from aiohttp import web

from fixbook.answer.model import Answer
from fixbook.curation.amendments import amended_text, without_header
from fixbook.curation.draft_files import revision_of
from fixbook.curation.history import difference
from fixbook.web.desk.access import Visit
from fixbook.web.desk.case_form import filled_in, form_of, in_words
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput, BrokenCase

# The model's problems come on one line.
_NEXT_PROBLEM = re.compile(r"; (?=[a-z_]+(?:\[\d+\])?(?:\.\w+(?:\[\d+\])?)?: )")


@dataclass(frozen=True)
class Editing:
    """What the editor holds."""

    text: str
    revision: str | None  # Of the stored text that it began with.
    view: str = "form"
    theirs: str | None = None  # What somebody else has stored since.

    @classmethod
    def of(cls, stored: str, view: str = "form") -> Self:
        return cls(stored, revision_of(stored), view)

    def against(self, theirs: str) -> Self:
        """Once the difference has been shown, the next save may replace their text."""
        return replace(self, revision=revision_of(theirs), theirs=theirs)


@dataclass(frozen=True)
class CaseTrial:
    answer: Answer
    leads: bool


def editing_in(visit: Visit) -> Editing:
    form, action = visit.form, visit.form.text("action")
    text, view = form.text("text").replace("\r\n", "\n"), form.text("view") or "toml"
    if view == "form":
        text = filled_in(text, {name: form.text(name) for name in form.fields}, action)
    return Editing(text, form.text("revision") or None, action if action in ("form", "toml") else view)


def try_on_log(visit: Visit, as_file: AbstractContextManager[Path]) -> CaseTrial:
    """Blocks."""
    report = collect(text=visit.form.text("log"), files=visit.form.files)
    with as_file as file:
        try:
            answer = visit.site.book.try_case(file, report)
        except BrokenCase as problem:
            raise BadInput(str(problem).replace(f"{file}: ", "")) from None
    return CaseTrial(answer, bool(answer.matches) and answer.matches[0].id == file.stem)


async def editor(
    visit: Visit,
    of: Literal["draft", "case"],
    id: str,
    editing: Editing,
    *,
    failure: Exception | None = None,
    problems: list[str] | None = None,
    trial: CaseTrial | None = None,
    is_stored: bool = False,
) -> web.Response:
    """`problems` is None where the text was not checked."""
    form, no_form = None, ""
    try:
        form = form_of(editing.text) if editing.view == "form" else None
    except BadInput as problem:
        no_form = str(problem)
    each_problem = [part for line in problems or [] for part in _NEXT_PROBLEM.split(line)]
    amended = await asyncio.to_thread(amended_text, visit.site.book, editing.text)
    return await visit.page(
        "editor",
        failure,
        of=of,
        id=id,
        address=f"/desk/drafts/{id}" if of == "draft" else f"/desk/cases/{id}/edit",
        editing=editing,
        form=form,
        no_form=no_form,
        is_checked=problems is not None,
        problems=[in_words(each) if form else ("", each) for each in each_problem],
        difference=difference(editing.theirs, editing.text) if editing.theirs is not None else [],
        additions=difference(amended, without_header(editing.text)) if amended else [],
        log=visit.form.text("log"),
        trial=trial,
        is_stored=is_stored,
        was_sent=visit.request.method == "POST",
    )
