"""An answer in a terminal, and the conversation that follows if somebody sits at it."""

import secrets
import sys
from dataclasses import replace

from fixbook.answer.evidence import Evidence
from fixbook.answer.outline.model import Outline
from fixbook.book import Fixbook
from fixbook.cli.activity import record_locally, record_turn_locally
from fixbook.cli.keyboard import read_choice, read_turn
from fixbook.cli.page import Screen
from fixbook.cli.render import print_outline, print_sections
from fixbook.conversation.core import Conversation
from fixbook.conversation.turn import Turn
from fixbook_kb.problems import BadInput

_HINT = "Or paste a new error, name a log file, or type: where, why, undo, ask people. Enter leaves."


def talk(book: Fixbook, evidence: Evidence) -> None:
    is_talking = sys.stdin.isatty() and sys.stdout.isatty()
    conversation = Conversation.begin(book, evidence, all_steps=True)
    asked: set[str] = set()
    if is_talking:
        conversation = _with_reply(conversation, book, asked)
    conversation = _with_generated(_with_search(conversation, book), book)
    shown = conversation.outline(book)
    if is_talking:
        # The question was asked, and the post comes when the steps run out.
        kept = [section for section in shown.sections if section.topic not in ("question", "post")]
        shown = replace(shown, sections=kept)
    print_outline(shown, notices=book.notices)
    record_locally(conversation.answer(book), book.settings)
    if is_talking and (shown.step or shown.state == "needs-log"):
        try:
            _go_on(conversation, book, shown, asked)
        except KeyboardInterrupt:
            print()


def _go_on(conversation: Conversation, book: Fixbook, shown: Outline, asked: set[str]) -> None:
    page, id = Screen(sys.stdout), secrets.token_hex(16)
    if len(steps := shown.about("step")) > 1:
        # The other steps and the details have pushed it off the screen.
        first = [each for each in steps[0].passages if each.kind != "aside"]
        print_sections(page, [replace(steps[0], title="Begin with this", passages=first)])
    while shown.state != "handed-over":
        if conversation.is_cured:
            page.heading("If it comes back, say so. Enter leaves.", "dim")
        elif shown.step:
            page.heading(f"Try step {conversation.step_number}. Did it work? (yes, no or skip)")
            page.paragraph(_HINT, "dim")
        else:
            page.heading("Paste the error, or name the log file. Enter leaves.")
        before = conversation
        try:
            if not (turn := read_turn()):
                return
            conversation = _with_generated(conversation.take(book, turn), book)
        except BadInput as problem:
            page.paragraph(str(problem), "yellow")
            continue
        record_turn_locally(id, before, conversation, book.settings)
        is_new = conversation.is_on_another_error_than(before)
        shown = conversation.outline(book, all_steps=False, brief=True)
        if is_new:
            print_sections(page, shown.about("remark"))
            conversation = _with_search(_with_reply(conversation, book, asked), book)
            shown = conversation.outline(book, all_steps=False)
            record_locally(conversation.answer(book), book.settings)
        # The rest is on the screen already.
        old = before.outline(book).about("lead", "error", "machine", "findings", "request", "secrets")
        wanted = ("threads",) if is_new else ()
        told = ("question", "remark") if is_new else ("question",)
        print_sections(
            page,
            (
                each
                for each in shown.sections
                if each.topic in wanted or not (each.is_detail or each.topic in told or each in old)
            ),
        )


def _with_search(conversation: Conversation, book: Fixbook) -> Conversation:
    search = conversation.search(book)
    return conversation.with_found(book.searcher.search_and_wait(search)) if search else conversation


def _with_generated(conversation: Conversation, book: Fixbook) -> Conversation:
    if not (briefing := conversation.briefing(book)):
        return conversation
    from fixbook.generation import consult_and_wait

    if sys.stderr.isatty():
        print("No case is sure, so the language model is being asked…", file=sys.stderr)
    return conversation.with_generated(book, consult_and_wait(book.settings, briefing))


def _with_reply(conversation: Conversation, book: Fixbook, asked: set[str]) -> Conversation:
    question = conversation.answer(book).question
    if not question or question.fact in asked:
        return conversation
    asked.add(question.fact)
    reply = read_choice(question)
    return conversation.take(book, Turn(facts={question.fact: reply})) if reply else conversation
