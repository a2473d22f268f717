"""The reporter's responses as turns. All are taken anew each time, as a workflow run remembers nothing."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from fixbook.conversation.core import Conversation
from fixbook.conversation.turn import Heard, Turn, hear
from fixbook.github.attachments import Attachments, Downloads
from fixbook.github.dialogue import Dialogue, Response
from fixbook.github.holding import FRONT_END
from fixbook.github.marker import marker_of
from fixbook.github.markup import aside
from fixbook.github.outbox import Outbox
from fixbook.github.speaker import NO_NEWS, Speaker
from fixbook.hosting.github.problems import Refused, Unavailable
from fixbook.service import Service
from fixbook_kb.problems import BadInput

_MOST_RESPONSES = 12


@dataclass(frozen=True)
class _Taken:
    response: Response
    before: Conversation
    after: Conversation
    has_log: bool


@dataclass(frozen=True)
class Turns:
    service: Service
    attachments: Attachments
    speaker: Speaker
    outbox: Outbox

    async def go_on(
        self, conversation: Conversation, dialogue: Dialogue, *, may_retry: bool
    ) -> tuple[str, str | None]:
        """Answer the last response. Gives what was done, and the text."""
        visit, rules, last = self.outbox.visit, self.outbox.rules, dialogue.responses[-1]
        answered = {*dialogue.replies, *visit.entry.turns}
        if visit.entry.is_rewritten or await visit.maintainers.have_replied():
            return "no reply: a maintainer has joined", None
        if last.post.id in answered or len(dialogue.responses) > _MOST_RESPONSES:
            if not self.outbox.is_dry:
                await visit.delete(dialogue.replies.get(last.post.id, [])[1:])
            return "no reply: all has been said", None
        downloads = Downloads()
        turns = await self._take_all(conversation, dialogue.responses, downloads)
        if downloads.may_work_later and may_retry:
            raise Unavailable("an attachment could not be downloaded")
        if not turns or turns[-1].response is not last:
            return "no reply: the conversation has ended", None
        for turn in turns:
            if turn.response.seen == last.seen and turn.response.post.id not in answered:
                await self._note(turn, is_last=turn.response is last)
        reason = rules.passes_over(visit.topic) or (visit.topic.is_closed and "it is closed")
        if reason := reason or (len(answered) >= rules.turns and "it has used up its turns"):
            return f"no reply: {reason}", None
        return await self._answer(_as_one(turns), is_last=len(answered) + 1 == rules.turns)

    async def _take_all(
        self, conversation: Conversation, responses: Sequence[Response], downloads: Downloads
    ) -> list[_Taken]:
        """They end where the reporter asks for a person. All share the limits of one report."""
        turns = []
        for response in responses:
            files, notices = len(downloads.files), len(downloads.notices)
            await self.attachments.fetch(response.words, downloads)
            turn = Turn(
                text=response.words,
                files=downloads.files[files:],
                notices=downloads.notices[notices:],
                step=response.step,
            )
            try:
                heard = await self.service.lanes.run(
                    partial(hear, self.service.book, turn), characters=len(turn.text), files=turn.files
                )
                turns.append(await asyncio.to_thread(self._take, conversation, response, heard))
            except BadInput:
                continue
            conversation = turns[-1].after
            if conversation.wants_people:
                break
        return turns

    def _take(self, conversation: Conversation, response: Response, heard: Heard) -> _Taken:
        before = self.speaker.on_step(conversation, response.step)
        if not response.step:
            # No step was shown, so none can have failed.
            before = before.model_copy(update={"steps": []})
        after = self.speaker.on_step(before.take(self.service.book, heard), None)
        has_log = bool(heard.turn.files) or (heard.evidence is not None and heard.evidence.trouble == "error")
        return _Taken(response, before, after, has_log)

    async def _note(self, turn: _Taken, *, is_last: bool) -> None:
        """What follows from a turn, whether or not it gets a reply."""
        post = turn.response.post
        if self.outbox.votes:
            await asyncio.to_thread(
                self.service.activity.record_turn,
                f"github:{self.outbox.visit.place.key} turns",
                turn.before,
                turn.after,
                person=f"github:{post.author_id or post.author}",
            )
        if not is_last:
            await self.outbox.lapse("the reporter has written again", turn=post.id)
        elif turn.has_log:
            await self.outbox.take_label_back(turn.response.seen)

    async def _answer(self, turn: _Taken, *, is_last: bool) -> tuple[str, str | None]:
        outbox, book, response = self.outbox, self.service.book, turn.response
        saying = await asyncio.to_thread(
            self.speaker.reply, turn.before, turn.after, seen=marker_of(response.seen.body), is_last=is_last
        )
        if not saying:
            may_edit = not outbox.is_dry and not outbox.rules.approval
            if may_edit and response.step and turn.after.remarks[-1].kind == "unclear":
                outline = await asyncio.to_thread(turn.after.outline, book)
                with suppress(Refused):
                    await outbox.visit.add_aside(response.seen, aside(outline.about("remark")))
            return "no reply: there is nothing new to say", None
        place = {"turn": response.post.id, "under": response.post.parent or response.post.id}
        summary = await outbox.say(saying.model_copy(update=place))
        if turn.after.is_on_another_error_than(turn.before):
            answer = await asyncio.to_thread(turn.after.answer, book)
            await self.service.record(answer, front_end=FRONT_END, scope=outbox.visit.place.repo)
        return summary, saying.text


def _as_one(turns: list[_Taken]) -> _Taken:
    """Responses that came in a row get one reply, to the last of them that brought news."""
    last = turns[-1]
    row = [each for each in turns if each.response.seen == last.response.seen]
    news = [each.after.remarks[-1] for each in row if each.after.remarks[-1].kind not in NO_NEWS]
    after = last.after.model_copy(update={"remarks": [*last.after.remarks, *news[-1:]]})
    return _Taken(last.response, row[0].before, after, last.has_log)
