"""Asking the operator's language model for steps. aiohttp is slow to load, so commands import this late."""

import asyncio

from fixbook.answer.generated.briefing import INSTRUCTIONS, SCHEMA, Briefing
from fixbook.answer.generated.reply import ModelReply, read_reply
from fixbook.hosting.blocking import wait_for
from fixbook.hosting.chat import ChatFailed, chat
from fixbook.settings import Settings


async def consult(settings: Settings, briefing: Briefing) -> ModelReply:
    """A model that fails costs a notice, not the answer."""
    try:
        reply = await chat(settings.llm, instructions=INSTRUCTIONS, data=briefing.data, schema=SCHEMA)
    except ChatFailed as failure:
        return ModelReply.failed(briefing, str(failure))
    return await asyncio.to_thread(read_reply, reply, briefing, settings.link_hosts)


def consult_and_wait(settings: Settings, briefing: Briefing) -> ModelReply:
    return wait_for(consult(settings, briefing))
