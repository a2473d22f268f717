"""The search of a suspect's tracker, against the scripted GitHub."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp import web

from fixbook import Fixbook, Settings
from fixbook.__main__ import main
from fixbook.answer.model import ErrorLine, Suspect
from fixbook.answer.outline.build import outline
from fixbook.answer.search import search_for
from fixbook.conversation.turn import Turn
from fixbook.searching import searcher
from fixbook.service import Service
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.model import Environment
from fixbook_kb.threads.query import search_words
from tests.bot.github.scripted import TOKEN, refusal
from tests.kiln import PORT_ERROR, PROBE_ERROR

SEARCH = "/search/issues"
WORDS = "SensorError thermocouple on channel reads open circuit"


@pytest.fixture
def tracker(github):
    """It finds every issue, as a search that also looks in comments may. Only the second is worth showing."""
    for error, reply in [
        (PROBE_ERROR, "No luck."),
        (PROBE_ERROR, "That worked!"),
        (PORT_ERROR, "That worked!"),
    ]:
        number = github.open_issue(error, title="Stops, see files.example/x.zip")[1]["issue"]["number"]
        github.comment("Try tightening the screws.", by="bo", number=number)
        github.comment(reply, by="ann", number=number)

    async def search(_):
        return web.json_response({"items": list(github.issues.values()), "incomplete_results": False})

    github.files[SEARCH] = search
    return github


@pytest.fixture
def settings(tracker, kitchen_home):
    return Settings(
        home=kitchen_home, bundled_cases=False, search_trackers=True, github={"api_url": tracker.api_url}
    )


def queries(github):
    return [call.query["q"] for call in github.called(SEARCH)]


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("AttributeError: 'Kiln' object has no attribute 'glaze_2'", "AttributeError Kiln object has no attribute glaze_2"),
        (r"OSError: [WinError 126] Error loading 'C:\Users\<user>\my app\fbgemm.dll'", "OSError WinError 126 Error loading fbgemm.dll"),
        ("FileNotFoundError: [Errno 2] No such file: '/data/my wedding/anna'", "FileNotFoundError Errno 2 No such file"),
        (r"ValueError: cannot read D:\photos of anna\holiday 1.png", "ValueError cannot read"),
        ("OSError: cannot open /srv/photos of anna/day one/x: denied", "OSError cannot open denied"),
        ("ValueError: bad prompt 'a portrait of anna' in anna.png at 12.5 GiB", "ValueError bad prompt in at GiB"),
        ("Error: <secret> refused by https://anna.example/x on 192.0.2.1:80", "Error refused by"),
        ("error: NOT --cpu is:open -label OR", "error not cpu is open label or"),
    ],
)  # fmt: skip
def test_only_stable_words_are_kept_and_none_is_an_operator(error, words):
    assert " ".join(search_words(error)) == words


@pytest.mark.parametrize(
    ("addon", "app", "repo", "query"),
    [
        ("comfyui-kjnodes", "comfyui", "kijai/ComfyUI-KJNodes", f"is:issue {WORDS}"),
        ("ComfyUI-Pottery", "comfyui", None, f"{WORDS} ComfyUI-Pottery"),
        (None, "onetrainer", "Nerogar/OneTrainer", f"is:issue {WORDS}"),
        (None, None, None, WORDS),
    ],
)
def test_the_link_leads_to_the_suspects_tracker(addon, app, repo, query):
    suspects = [Suspect(kind="addon", name=addon, why="")] if addon else []
    search = search_for(ErrorLine(text=PROBE_ERROR), suspects, Environment(app=app), bundled_apps())
    address = urlsplit(search.url)
    assert (search.repo, address.path) == (repo, f"/{repo}/issues" if repo else "/search")
    assert parse_qs(address.query)["q"] == [query]


def test_an_unsure_answer_has_the_link_and_nothing_is_sent_by_default(settings, tracker):
    book = Fixbook(settings.model_copy(update={"search_trackers": False}))
    answer = book.ask(PROBE_ERROR, search=True)
    [section] = outline(answer).about("search")
    assert section.passages[0].target == answer.to_dict()["search"]["url"]
    assert tracker.calls == []


def test_a_sure_answer_searches_nothing(settings, tracker):
    answer = Fixbook(settings).ask("KettleError: no water in the kettle", search=True)
    assert (answer.verdict, answer.search, tracker.calls) == ("match", None, [])


def test_the_command_shows_confirmed_threads_and_remembers_them(tracker, kitchen_home, monkeypatch, capsys):
    monkeypatch.setenv("FIXBOOK_GITHUB_API_URL", tracker.api_url)
    ask = ["--home", str(kitchen_home), "ask", "--search", f"{PROBE_ERROR} hf_{'aB3dE6gH9' * 4}"]
    assert main([*ask, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    [thread] = answer["threads"]
    assert (answer["verdict"], thread["number"], thread["reviewed"]) == ("none", 2, False)
    assert "#issuecomment" in thread["fix_url"] and "files.example" not in thread["title"]
    assert main(ask) == 0
    assert thread["fix_url"] in capsys.readouterr().out
    assert queries(tracker) == [f"{WORDS} is:issue is:public"] and len(tracker.calls) == 3


@pytest.mark.parametrize(
    "response",
    [
        lambda: refusal(500, "Oops"),
        lambda: refusal(422, "Validation Failed"),
        lambda: refusal(401, "Bad credentials"),
        lambda: web.Response(text="<html>"),
        lambda: web.json_response({"items": [], "incomplete_results": True}),
        None,
    ],
)
def test_a_failure_leaves_the_answer_with_a_notice_and_is_not_cached(
    settings, tracker, monkeypatch, response
):
    book = Fixbook(settings)
    with monkeypatch.context() as patch:
        patch.setattr(searcher, "TIMEOUT_SECONDS", 10 if response else 0.05)
        tracker.intercept(SEARCH, response) if response else tracker.hold(SEARCH)
        answer, plain = book.ask(PROBE_ERROR, search=True), book.ask(PROBE_ERROR)
    assert answer.model_copy(update={"notices": plain.notices}) == plain
    assert answer.notices[-1].startswith("The tracker was not searched")
    tracker.faults.clear()
    assert book.ask(PROBE_ERROR, search=True).threads


def test_a_rate_limit_holds_for_the_next_process_too(settings, tracker):
    tracker.fail(SEARCH, 403, "secondary rate limit", headers={"Retry-After": "60"})
    for _ in range(2):
        assert "limit" in Fixbook(settings).ask(PROBE_ERROR, search=True).notices[-1]
    assert len(tracker.calls) == 1


def test_a_burst_stays_within_the_limit(settings, tracker):
    book = Fixbook(settings)
    answers = [book.ask(f"MixerError: the {part}_whisk is bent", search=True) for part in "abcdefghijk"]
    assert len(queries(tracker)) == 8 and "limit" in answers[-1].notices[-1]


async def test_a_service_searches_for_each_new_error_of_somebody_who_asked(settings, tracker):
    github = settings.github.model_validate({"api_url": tracker.api_url, "token": TOKEN})
    service = await Service.open(settings.model_copy(update={"github": github}))
    begun = await service.generate(await service.begin(await service.examine(text=PROBE_ERROR)))
    assert [thread.number for thread in begun.answer(service.book).threads] == [2]
    service.conversations.add(id := "one", begun, seconds=60)
    taken = await service.take(id, Turn(text=PORT_ERROR), person="ann", front_end="web")
    assert [thread.number for thread in taken.answer(service.book).threads] == [3]
    await service.take(id, Turn(text="MixerError: bent"), person="ann", front_end="web", asked=False)
    service.close()
    assert len(queries(tracker)) == 2 and TOKEN in tracker.calls[0].headers["authorization"]
