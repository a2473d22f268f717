"""Drafting from threads, with the operator's language model where there is one."""

import asyncio

from pydantic import ValidationError

from fixbook.settings.llm import LlmSettings
from fixbook_kb.threads.drafting import Draft, draft_redacted_thread
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.retelling import INSTRUCTIONS, Retelling, told_to_model, with_retelling
from fixbook_kb.threads.safety import redacted

_MOST_FAILURES = 3  # In a row. A model that is down would otherwise be waited for at every thread.


class Drafter:
    """It blocks, and must not be called from an event loop."""

    def __init__(self, llm: LlmSettings | None) -> None:
        self.notice: str | None = None
        self._llm = llm if llm and llm.url else None
        self._failures = 0

    def drafts_of(self, thread: Thread) -> list[Draft]:
        """One for each fault, the reporter's first."""
        thread = redacted(thread)
        first, *others = draft_redacted_thread(thread)
        if self._llm and thread.comments and self._failures < _MOST_FAILURES:
            first = self._retold(first, thread, self._llm)
        return [first, *others]

    def _retold(self, draft: Draft, thread: Thread, llm: LlmSettings) -> Draft:
        from fixbook.hosting.chat import ChatFailed, chat

        data, schema = told_to_model(thread, draft), Retelling.model_json_schema()
        try:
            reply = asyncio.run(chat(llm, instructions=INSTRUCTIONS, data=data, schema=schema))
            told = Retelling.model_validate(reply)
        except (ChatFailed, ValidationError) as failure:
            reason = (
                failure if isinstance(failure, ChatFailed) else "The language model's reply made no sense."
            )
            self.notice = f"{reason} Some drafts were made without it."
            self._failures += 1
            return draft
        self._failures = 0
        return with_retelling(draft, thread, told)
