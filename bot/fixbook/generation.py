"""Asking the operator's language model for steps. aiohttp is slow to load, so commands import this late."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from fixbook.answer.generated.briefing import INSTRUCTIONS, SCHEMA, Briefing
from fixbook.answer.generated.reply import ModelReply, read_reply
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
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(consult(settings, briefing))
    with ThreadPoolExecutor(1) as thread:  # The caller has a loop of its own, as in a notebook.
        return thread.submit(asyncio.run, consult(settings, briefing)).result()
