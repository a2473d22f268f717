"""The protocol against llama.cpp. A model of this size says nothing of how good the steps can be."""

from fixbook.answer.generated.briefing import INSTRUCTIONS, MOST_IDEAS, SCHEMA, briefing_for
from fixbook.answer.generated.reply import read_reply
from fixbook.hosting.chat import chat
from fixbook.settings.llm import LlmSettings
from fixbook_kb.advice.idea import Idea
from tests.chat import UNKNOWN_FAULT
from tests.llama import llama_url  # noqa: F401


async def test_the_server_keeps_the_model_to_the_schema(book, llama_url, monkeypatch):  # noqa: F811
    llm = LlmSettings(url=llama_url, timeout_seconds=600)
    monkeypatch.setattr(book, "settings", book.settings.model_copy(update={"llm": llm}))
    evidence = book.examine(UNKNOWN_FAULT)
    plain = book.answer(evidence)
    briefing = briefing_for(evidence, plain, book.apps, tried=[])

    reply = await chat(llm, instructions=INSTRUCTIONS, data=briefing.data, schema=SCHEMA)

    assert reply.keys() == {"language", "steps"}
    assert len([Idea.model_validate(step) for step in reply["steps"]]) <= MOST_IDEAS
    answer = book.answer(read_reply(reply, briefing, []).added_to(evidence))
    assert (answer.verdict, answer.matches, answer.steps[0]) == (plain.verdict, plain.matches, plain.steps[0])
    assert answer.notices or "generated" in [step.basis for step in answer.steps]
