"""What to say in one thread, if anything. Each method blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.model import Outline, Passage, Section, SectionTopic
from fixbook.answer.outline.steps import fix_of
from fixbook.answer.outline.triage import diagnostics_request, to_the_maintainers
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook.conversation.remarks import tried_lines
from fixbook.conversation.turn import step_key
from fixbook.curation.triage import Triage, addon_triage, log_triage, tracker_app
from fixbook.curation.unasked import objection, sifted
from fixbook.github.markdown import prose
from fixbook.github.marker import Marker
from fixbook.github.markup import comment, footer
from fixbook.github.rules import Rules
from fixbook.github.saying import Saying

# What is said with a step. The rest is unsure, or tells the reporter to go where they are.
_UNASKED: tuple[SectionTopic, ...] = (
    *("remark", "lead", "step", "where", "secrets", "error"),
    *("tried", "evidence", "in-vain", "sources", "notes"),
)
_ABOUT_THE_FAULT = ("lead", "error", "evidence", "in-vain")
_ABOUT_A_STEP = ("failed", "skipped", "same-error", "outdated", "where", "why", "undo", "done", "hand-over")
NO_NEWS = ("unclear", "later", "nothing-new")


@dataclass(frozen=True)
class Speaker:
    book: Fixbook
    rules: Rules
    choices: Mapping[str, bool]
    repo: str
    told: str  # The report as its author wrote it.
    votes: bool = False

    def on_step(self, conversation: Conversation, key: str | None) -> Conversation:
        """With only the steps that may be said, and first the one that the reporter saw."""
        steps = sifted(self.book, conversation, self.choices, told=self.told).steps
        return conversation.model_copy(
            update={"steps": sorted(steps, key=lambda step: step_key(step.id) != key)}
        )

    def offers(self, conversation: Conversation, key: str | None) -> bool:
        """False once an edit has made it another report than the one that this step was for."""
        return key is None or key in (step_key(step.id) for step in conversation.steps)

    def still_stands(self, body: str, answer: Answer) -> bool:
        """Whether a comment's case still holds. An edit such as "solved" is no reason to withdraw it."""
        return answer.verdict == "match" and prose(answer.matches[0].title) in body

    def opening(
        self, conversation: Conversation, *, asked: bool = False, step: str | None = None
    ) -> tuple[Saying | None, str]:
        """The first reply, if one is due, and the reason for any silence on the steps."""
        if asked:
            return self._asked(conversation), ""
        conversation = self.on_step(conversation, step)
        silence = self._objection(conversation)
        return self._opted_in(conversation) if silence else self._with_step(conversation), silence or ""

    def reply(
        self, before: Conversation, after: Conversation, *, seen: Marker | None, is_last: bool
    ) -> Saying | None:
        """To a turn, if it brought news. `seen` is of the comment that the reporter responded to."""
        kind = after.remarks[-1].kind
        if kind in NO_NEWS:
            return None
        if not seen or not seen.step:
            if after.is_cured or (kind in _ABOUT_A_STEP and not before.is_cured):
                return None
            if not self._objection(after):
                return self._with_step(after, is_last=is_last)
            other = self._opted_in(after)
            return (
                other if other and other.triage == "addon" and not (seen and seen.triage == "addon") else None
            )
        answer, outline = after.answer(self.book), after.outline(self.book, brief=True)
        earlier = before.outline(self.book)
        is_same_fault = outline.about("lead") in ([], earlier.about("lead"))
        if outline.state == "handed-over" or (not is_same_fault and self._objection(after)):
            # An error that would get no reply in an issue of its own gets no guess here either.
            handed = to_the_maintainers(answer, tried=tried_lines(after))
            sections = [*outline.about("remark"), *handed, *outline.about("secrets", "notes")]
            return Saying(text=comment(sections))
        topics = [each for each in self._topics(answer) if not is_same_fault or each not in _ABOUT_THE_FAULT]
        return self._saying(_told_of(outline, topics), outline, answer, is_last=is_last)

    def _objection(self, conversation: Conversation) -> str | None:
        answer = conversation.answer(self.book)
        return objection(
            self.book,
            conversation,
            answer,
            self.choices,
            possible=self.rules.possible,
            told=self.told,
            project=self.repo.partition("/")[2],
        )

    def _asked(self, conversation: Conversation) -> Saying:
        """A maintainer who asks gets whatever there is."""
        steps = [step for step in conversation.steps if not self._leads_here(step)]
        conversation = conversation.model_copy(update={"steps": steps})
        answer, outline = conversation.answer(self.book), conversation.outline(self.book, all_steps=True)
        sections = [each for each in outline.sections if each.topic not in ("post", "hand-over")]
        sections += diagnostics_request(answer, url=self.rules.diagnostics_url)
        return self._saying(sections, outline, answer, turns=False)

    def _with_step(self, conversation: Conversation, *, is_last: bool = False) -> Saying:
        answer = conversation.answer(self.book)
        # Only the first step has passed every check. The others come as the reporter asks for them.
        outline = conversation.outline(self.book, all_steps=not self.rules.turns)
        return self._saying(_told_of(outline, self._topics(answer)), outline, answer, is_last=is_last)

    def _opted_in(self, conversation: Conversation) -> Saying | None:
        """What the repository wants said where there is no step to give."""
        answer, outline = conversation.answer(self.book), conversation.outline(self.book)
        triage = self._triage(conversation, answer)
        sections = [
            *(triage.sections if triage else []),
            *(outline.about("threads") if self.rules.similar_threads else []),
        ]
        if self.rules.ask_for_diagnostics and not triage and answer.verdict != "match":
            request = diagnostics_request(answer, url=self.rules.diagnostics_url)
            sections += [*(outline.about("request") if answer.error or answer.matches else []), *request]
        if not sections:
            return None
        kind = triage.kind if triage else None
        text = comment(sections + outline.about("secrets", "notes"), footer=footer(votes=False, turns=False))
        return Saying(text=text, triage=kind, label=self.rules.label_for(kind))

    def _topics(self, answer: Answer) -> list[SectionTopic]:
        wanted: dict[SectionTopic, bool] = {
            "threads": self.rules.similar_threads,
            "question": answer.verdict == "possible",
            "others": answer.verdict == "possible",
            "findings": "doctor" in answer.environment.origins.values(),
        }
        return [*_UNASKED, *(topic for topic, is_wanted in wanted.items() if is_wanted)]

    def _triage(self, conversation: Conversation, answer: Answer) -> Triage | None:
        addon = self.rules.triage_addons and addon_triage(
            self.book, conversation, answer, repo=self.repo, told=self.told
        )
        log = self.rules.triage_logs and log_triage(self.book, conversation, answer, told=self.told)
        return addon or log or None

    def _leads_here(self, step: Step) -> bool:
        is_own = any(f"/{self.repo}/".lower() in source.lower() for source in step.sources)
        is_the_apps = not step.target and tracker_app(self.book, self.repo) is not None
        return step.kind == "report-upstream" and (is_own or is_the_apps)

    def _saying(
        self,
        sections: Sequence[Section],
        outline: Outline,
        answer: Answer,
        *,
        turns: bool = True,
        is_last: bool = False,
    ) -> Saying:
        step, cases = outline.step, [match.id for match in answer.matches]
        is_in_view = any(each.topic == "step" for each in sections)
        words = footer(
            votes=self.votes and is_in_view, turns=turns and bool(self.rules.turns and step), is_last=is_last
        )
        text = comment(sections, question=outline.question, footer=words if outline.state != "cured" else "")
        saying = Saying(text=text, cases=cases, step=step_key(step.id) if step else None)
        if not step or not is_in_view:
            return saying
        fix = fix_of(step, answer)
        voted = {"step_text": prose(step.text), "case": step.case, "fix": fix.id if fix else step.id}
        return saying.model_copy(update=voted)


def _told_of(outline: Outline, topics: Sequence[SectionTopic]) -> list[Section]:
    """Beside a known cause, an add-on is named only if the step acts on it: it may just have been near."""
    target = outline.step and outline.step.target

    def is_kept(section: Section, passage: Passage) -> bool:
        return (
            section.topic != "lead"
            or passage.kind != "item"
            or bool(target and target in passage.text.partition(". ")[0])
        )

    return [
        replace(section, passages=[each for each in section.passages if is_kept(section, each)])
        for section in outline.about(*topics)
    ]
