import pytest

from fixbook.hosting.chat import MAX_REPLY_BYTES, ChatFailed, chat
from fixbook.settings import load_settings
from fixbook_kb.problems import BadInput

SCHEMA = {"type": "object"}


async def ask(settings):
    return await chat(settings, instructions="Be brief.", data={"log": "错误"}, schema=SCHEMA)


async def test_the_request_holds_the_schema_the_model_and_the_key(fake_chat):
    fake_chat.reply = {"a": 1}
    assert await ask(fake_chat.settings(key="sesame")) == {"a": 1}
    [request] = fake_chat.requests
    assert request["headers"]["Authorization"] == "Bearer sesame"
    assert request["body"]["model"] == "fake"
    assert request["body"]["response_format"]["json_schema"]["schema"] == SCHEMA
    assert fake_chat.data == {"log": "错误"}


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
async def test_the_address_is_taken_as_people_write_it(fake_chat, path):
    await ask(fake_chat.settings(url=fake_chat.url.removesuffix("/v1") + path))
    assert fake_chat.requests[0]["path"] == "/v1/chat/completions"


async def test_thoughts_and_a_code_fence_are_passed_over(fake_chat):
    fake_chat.reply = '<think>{no}</think>Sure:\n```json\n{"a": 1}\n```'
    assert await ask(fake_chat.settings()) == {"a": 1}


async def test_a_server_that_refuses_the_options_is_asked_without_them(fake_chat):
    fake_chat.statuses = [400]
    assert await ask(fake_chat.settings()) == {}
    assert ["temperature" in request["body"] for request in fake_chat.requests] == [True, False]


@pytest.mark.parametrize(
    "reply",
    [b"<html>", b"[]", b'{"choices": [{"message": {"content": null}}]}', "No.", '{"a": ', '{"a": "\\ud800"}'],
)
async def test_nonsense_is_a_failure(fake_chat, reply):
    fake_chat.reply = reply
    with pytest.raises(ChatFailed, match="could not be read"):
        await ask(fake_chat.settings())


async def test_an_endless_reply_is_cut_off(fake_chat):
    fake_chat.reply = b" " * (MAX_REPLY_BYTES + 1)
    with pytest.raises(ChatFailed, match="over 256 KB"):
        await ask(fake_chat.settings())


@pytest.mark.parametrize(("status", "cause"), [(401, "FIXBOOK_LLM_KEY"), (404, "MODEL"), (307, "307")])
async def test_a_refusal_names_its_cause_and_no_redirect_is_followed(fake_chat, status, cause):
    fake_chat.statuses = [status]
    with pytest.raises(ChatFailed, match=cause):
        await ask(fake_chat.settings())
    assert len(fake_chat.requests) == 1


async def test_a_model_that_hangs_is_given_up(fake_chat):
    fake_chat.may_answer.clear()
    with pytest.raises(ChatFailed, match=r"more than 0\.05 s"):
        await ask(fake_chat.settings(timeout_seconds=0.05))


async def test_a_server_that_is_down(fake_chat):
    fake_chat.shutdown()
    fake_chat.server_close()
    with pytest.raises(ChatFailed, match="could not be reached"):
        await ask(fake_chat.settings())


def test_the_variables_name_the_endpoint(monkeypatch, tmp_path):
    for name, value in {"URL": "http://127.0.0.1:1/v1", "MODEL": "small", "KEY": "sesame"}.items():
        monkeypatch.setenv(f"FIXBOOK_LLM_{name}", value)
    llm = load_settings(home=tmp_path).llm
    assert (llm.url, llm.model, llm.key.get_secret_value()) == ("http://127.0.0.1:1/v1", "small", "sesame")
    monkeypatch.setenv("FIXBOOK_LLM_URL", "127.0.0.1:1")
    with pytest.raises(BadInput, match=r"llm\.url: must be like http://"):
        load_settings(home=tmp_path)
