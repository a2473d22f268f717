"""Use fixbook as its users do, and write down what it stored: `python -m tests.released.record FOLDER`.

Run it in a release's checkout, with this folder copied in. `home/` came from commit 269af75.
"""

import asyncio
import json
import re
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path

from aiohttp.test_utils import TestClient, TestServer

from fixbook import Settings
from fixbook.service import Service
from fixbook.web.app import create_app
from tests.bot.discord.rig import EMPTY, FUSE, NVIDIA_REPORT, running, write_library
from tests.bot.github.rig import SECRET, Bot, Loop, until
from tests.bot.github.scripted import TOKEN, ScriptedGitHub
from tests.bot.web.servers import LOG, UNKNOWN, hidden, multipart
from tests.kiln import ISSUES, issue, write_export
from tests.library import own_book, write_case
from tests.released.people import familiar_server
from tests.support import run_fixbook

TOAST = "ToasterError: the lever is stuck"
GLAZE = "GlazeError: the recipe does not add up"


def command(home, *words):
    done = run_fixbook(*words, home=home)
    assert done.returncode == 0, done.stderr
    return done.stdout


def curate(home, out):
    write_library(home)
    fixes = [{"text": text, "outcome": "suggested"} for text in ("Push it harder.", "Clear the crumbs.")]
    about = {"title": "The toaster is stuck", "cause": "Crumbs.", "symptoms": ["No toast"]}
    found = {"messages": [TOAST], "example": TOAST, "signatures": [{"pattern": "lever is stuck"}]}
    write_case(home, "toaster-stuck", aliases=["toaster-jammed"], fixes=fixes, **about, **found)
    (home / "fixbook.toml").write_text("bundled_cases = false\n\n[discord]\nkeep_days = 7\n")
    solved = [("bo", "Try removing the empty last row of the recipe."), ("ann", "That worked, thanks!")]
    glaze = issue(5, "The glaze calculator stops", f"It says:\n{GLAZE}", *solved)
    command(home, "import", write_export(home.parent / "issues.jsonl", [*ISSUES, glaze]))
    drafts = [line.split()[0] for line in command(home, "draft").splitlines() if not line.startswith(" ")]
    command(home, "draft", "--reject", next(id for id in drafts if "serial" in id))
    command(home, "draft", "--accept", next(id for id in drafts if "recipe" in id))
    command(home, "ask", UNKNOWN)
    book = own_book(home)
    (out / "evidence.json").write_text(book.examine(LOG).model_dump_json(indent=1) + "\n")


@asynccontextmanager
async def site(settings):
    with closing(await Service.open(settings)) as service:
        async with TestClient(TestServer(create_app(service), host="127.0.0.1")) as client:
            yield client


async def use_the_page(home):
    async with site(Settings(home=home, bundled_cases=False)) as client:
        known = await client.post("/", data=multipart(text=LOG))
        vote = {name: hidden(await known.text(), name) for name in ("case", "fix")} | {"worked": "yes"}
        assert (await client.post(f"{known.url.path}/vote", data=vote)).ok
        fuse = await client.post("/", data=multipart(text=FUSE))
        assert (
            await client.post(f"{fuse.url.path}/diagnostics", data=multipart(("a.txt", NVIDIA_REPORT)))
        ).ok
        return {"voted": known.url.path, "diagnosed": fuse.url.path}


async def use_discord(home):
    async with running(home) as first:
        server = await familiar_server(first.env)
        replies = {"question": await server.ask(FUSE), "known": await server.ask(EMPTY)}
        controls = {name: reply.components for name, reply in replies.items()}
        await server.ask(UNKNOWN)
        for person in (server.alice, server.bob, server.moderator):
            reply = (await person.slash(server.channel, "fix", error=TOAST)).response
            await person.click(reply, label="Didn't work")
        await server.moderator.slash(server.channel, "fixbook case", id="fuse-nvidia", enabled=False)
        return controls


def use_github(home):
    with closing(Loop()) as loop, ExitStack() as stack:
        github = ScriptedGitHub()
        github.origin = loop.serve(github.application(), stack)
        given = {
            "api_url": github.api_url,
            "token": TOKEN,
            "webhook_secret": SECRET,
            "vote_poll_seconds": 0.1,
        }
        bot = Bot(loop, Settings(home=home, github=given), own_book(home))
        stack.callback(bot.stop)
        bot.handle(github.open_issue(EMPTY))
        github.reactions[github.replies()[0]["id"]] = [("ann", "+1")]
        until(lambda: len(github.called("reactions")) > 2)
        github.fail("POST .*/comments", 502, times=1000)
        bot.send(github.open_issue(TOAST))
        until(lambda: github.called("POST .*/issues/2/comments"))
        time.sleep(1)
        return github.reply().replace(github.origin, "")


def examine_machine(home, out):
    (app := home.parent / "app").mkdir()
    command(home, "doctor", "--python", sys.executable, "--output", app / "report.txt")
    report = (app / "report.txt").read_text(encoding="utf-8")
    # The folders of the machine that recorded it are nobody's business.
    for folder, shown in ((sys.prefix, "/opt/app/venv"), (str(Path.cwd()), "/opt/app")):
        report = report.replace(folder, shown)
    (out / "fixbook-report.txt").write_text(report, encoding="utf-8")
    answer = json.loads(command(home, "ask", "--json", out / "fixbook-report.txt"))
    return answer["environment"]


def dump(home, out):
    for name in ("cases", "drafts"):
        shutil.copytree(home / name, out / name, ignore=shutil.ignore_patterns(".*"))
    shutil.copy(home / "fixbook.toml", out)
    with closing(sqlite3.connect(home / "threads.sqlite3")) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        lines = [*database.iterdump(), f"PRAGMA user_version = {version};", ""]
        (out / "threads.sql").write_text("\n".join(lines), encoding="utf-8")
    with closing(sqlite3.connect(home / "state.sqlite")) as database:
        database.row_factory = sqlite3.Row
        schema = database.execute(
            "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL"
        ).fetchall()
        tables = [name for kind, name, _ in schema if kind == "table"]
        state = {
            "recorded": int(time.time()),
            "schema": [re.sub(r"\s+", " ", sql) for *_, sql in schema],
            "rows": {
                name: [dict(row) for row in database.execute(f"SELECT * FROM {name}")] for name in tables
            },
        }
    (out / "state.json").write_text(json.dumps(state, indent=1) + "\n")


def main(out):
    out.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        curate(home := Path(folder) / "home", out)
        outside = {
            "pages": asyncio.run(use_the_page(home)),
            "discord_controls": asyncio.run(use_discord(home)),
            "github_comment": use_github(home),
            "environment": examine_machine(home, out),
            "desk": {
                name: json.loads(command(home, "desk", name, "--json"))
                for name in ("unanswered", "cases", "activity")
            },
        }
        outside["desk"]["activity"] = outside["desk"]["activity"][-1:]
        dump(home, out)
    (out / "seen.json").write_text(json.dumps(outside, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
