"""What users stored with the release opens whole. Never edit `home/`: migrate what is in it."""

import asyncio
import json
from contextlib import ExitStack, closing

import pytest
from discord.http import Route

from fixbook import Evidence, Fixbook, load_settings
from fixbook.__main__ import main
from fixbook.settings.github import GitHubSettings
from tests.bot.discord.rig import EMPTY, FUSE, running, said
from tests.bot.github.rig import SECRET, Bot, Loop, until
from tests.bot.github.scripted import BOT, TOKEN, ScriptedGitHub
from tests.kiln import PROBE_ERROR, finished
from tests.library import ids
from tests.released.people import familiar_server
from tests.released.record import GLAZE, TOAST, site


@pytest.fixture
def book(files):
    return Fixbook(load_settings(home=files))


@pytest.fixture
def command(files, capsys):
    def run(*words):
        capsys.readouterr()
        assert main(["--home", str(files), *words]) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def desk(settings, command, monkeypatch, database_url):
    if database_url:
        monkeypatch.setenv("FIXBOOK_DATABASE_URL", database_url)
    return lambda name: json.loads(command("desk", name, "--json"))


def holds(new, old):
    """Fields may have been added."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def votes(desk):
    return [sum(day[name] for day in desk("activity")) for name in ("worked", "failed")]


def test_the_settings_and_own_cases_are_in_use(book):
    assert book.settings.discord.keep_days == 7 and len(book.cases()) == 5
    assert book.case("toaster-jammed").id == "toaster-stuck"
    assert ids(book.ask(GLAZE)) == ["the-recipe-does-not-add-up-1aa9ba"]
    answer = book.ask(EMPTY)
    assert answer.verdict == "match" and not answer.notices
    assert answer.matches[0].to_try[0].id == "fb23647e"


def test_the_waiting_draft_can_be_accepted_and_the_reviewed_are_not_proposed_again(command, files):
    waiting = "thermocouple-on-channel-reads-open-circuit-35f832"
    assert waiting in command("draft", "--list")
    path = files / "drafts" / f"{waiting}.toml"
    path.write_text(finished(path.read_text()))
    command("draft", "--accept", waiting)
    assert json.loads(command("ask", PROBE_ERROR, "--json"))["matches"][0]["id"] == waiting
    assert command("draft") == ""


def test_imported_threads_are_found(book, command):
    assert command("import", "--list") == "acme/kiln  5 threads\n"
    assert {thread.number for thread in book.ask(PROBE_ERROR).threads} == {1, 4}


def test_stored_evidence_gives_its_answer(book, files):
    answer = book.answer(Evidence.model_validate_json((files / "evidence.json").read_bytes()))
    assert (answer.verdict, ids(answer), answer.environment.os) == ("match", ["kettle-empty"], "windows")


def test_a_doctors_report_gives_every_fact_that_it_gave(book, files, seen):
    answer = book.ask((files / "fixbook-report.txt").read_text(encoding="utf-8"))
    stated = {name: value for name, value in seen["environment"].items() if value is not None}
    assert holds(json.loads(answer.to_json())["environment"], stated)


def test_the_desk_shows_the_same_errors_counts_and_failing_fixes(desk, seen):
    (old,), (new,) = seen["desk"]["unanswered"], desk("unanswered")
    assert new.keys() >= old.keys() and (new["error"], new["count"]) == (old["error"], old["count"])
    assert holds(desk("cases")["failing"], seen["desk"]["cases"]["failing"])
    days, (today,) = desk("activity"), seen["desk"]["activity"]
    for name in today.keys() - {"date"}:
        assert sum(day[name] for day in days) == today[name], name


async def test_saved_pages_open_with_their_diagnostics_and_votes_still_order_fixes(settings, seen):
    async with site(settings) as client:
        voted, diagnosed = [await client.get(seen["pages"][name]) for name in ("voted", "diagnosed")]
        assert (voted.status, diagnosed.status) == (200, 200)
        assert "Fill it." in await voted.text() and "kettle.start()" in await voted.text()
        assert "Fit the nvidia fuse." in await diagnosed.text()
        assert "Fit the amd fuse." not in await diagnosed.text()
        answer = await (await client.post("/v1/ask", json={"text": TOAST})).json()
        assert answer["matches"][0]["fixes"][0]["text"] == "Clear the crumbs."


async def test_the_buttons_under_old_discord_replies_work_and_choices_hold(
    settings, database_url, seen, desk
):
    async with running(settings.home, database_url=database_url) as first:
        server = await familiar_server(first.env)

        async def old_reply(name):
            route = Route("POST", "/channels/{channel_id}/messages", channel_id=server.channel.id)
            message = {"embeds": [{"title": "A reply"}], "components": seen["discord_controls"][name]}
            await server.env.bot.http.request(route, json=message)
            await server.env.settle()
            return server.replies()[-1]

        await server.alice.click(await old_reply("question"), label="AMD (Radeon)")
        assert "Fit the amd fuse." in said(server.replies()[-1])
        await server.alice.click(await old_reply("known"), label="Didn't work")
        assert "Descale it." in said(server.replies()[-1])
        await server.bob.click(await old_reply("known"), label="It worked")
        assert "nvidia fuse" not in said(await server.ask(f"{FUSE}\nGPU: NVIDIA GeForce RTX 4090"))
        assert await asyncio.to_thread(votes, desk) == [3, 4]
        await server.alice.slash(server.channel, "forget")
    assert await asyncio.to_thread(votes, desk) == [3, 2]


def test_the_waiting_github_job_is_done_and_the_old_comment_is_still_ours(settings, book, seen, desk):
    with closing(Loop()) as loop, ExitStack() as stack:
        github = ScriptedGitHub()
        github.origin = loop.serve(github.application(), stack)
        github.open_issue(EMPTY)
        github.comment(seen["github_comment"], by=BOT)
        github.open_issue(TOAST)
        github.reactions[1000] = [("ann", "+1"), ("bo", "+1")]
        given = GitHubSettings(
            api_url=github.api_url, token=TOKEN, webhook_secret=SECRET, vote_poll_seconds=0.1
        )
        stack.callback((bot := Bot(loop, settings.model_copy(update={"github": given}), book)).stop)
        bot.settle()
        assert "Clear the crumbs." in github.reply(2)
        until(lambda: len(github.called("1000/reactions")) > 1)
        assert votes(desk) == [3, 3]
        bot.handle(github.edit_issue(body=TOAST))
        assert "Clear the crumbs." in github.reply(1)
