"""The whole loop against `emulate`: it sends the webhooks, and checks the App's key itself."""

import json
import subprocess

import pytest

from fixbook import Settings
from fixbook.github.api.fetch import fetch_threads
from fixbook_index.threads.store import ThreadStore
from tests.bot.github.rig import KNOWN, OTHER, SECRET, TITLE, UNKNOWN, request, until
from tests.bot.github.tools import node_module, program
from tests.support import free_port, missing

REPO = "/repos/acme/kiln"
PEOPLE = ("acme", "ann", "bo", "kiln-helper")
EVENTS = ["issues", "issue_comment"]


class Emulator:
    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._command = [program("node"), node_module("emulate/dist/index.js"), "start"]
        version = subprocess.run([self._command[0], "--version"], capture_output=True, text=True).stdout
        if int(version.strip("v").split(".")[0]) < 24:
            missing("Node 24")

    def start(self, stack, folder, *, apps):
        seed = {
            "tokens": {
                f"token-of-{login}": {"login": login, "scopes": ["repo", "admin:repo_hook"]}
                for login in PEOPLE
            },
            "github": {
                "users": [{"login": login} for login in PEOPLE],
                "repos": [{"owner": "acme", "name": "kiln", "auto_init": True}],
                "apps": apps,
            },
        }
        (folder / "seed.json").write_text(json.dumps(seed), encoding="utf-8")
        place = ["--host", "127.0.0.1", "--port", str(self.port), "--base-url", self.url]
        command = [*self._command, "--service", "github", *place, "--seed", "seed.json"]
        process = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
        stack.callback(process.kill)
        until(lambda: process.poll() is not None or self._is_up())
        assert process.poll() is None

    def _is_up(self):
        try:
            return self.call("acme", "GET", "")
        except OSError:
            return False

    def call(self, login, method, path, **data):
        headers = {"Authorization": f"Bearer token-of-{login}", "Content-Type": "application/json"}
        status, text = request(
            method, self.url + REPO + path, json.dumps(data).encode() if data else None, headers
        )
        assert status < 300, text
        return json.loads(text)


@pytest.mark.parametrize("login", ["helper[bot]", "kiln-helper"], ids=["as an App", "with a token"])
def test_the_whole_loop(login, stack, tmp_path, kitchen_home, start_process, app_pem):
    emulator, port = Emulator(), free_port()
    hook = f"http://127.0.0.1:{port}/github/webhook"
    if login.endswith("[bot]"):
        app = {"app_id": 1, "slug": "helper", "name": "Helper", "private_key": app_pem, "events": EVENTS}
        app |= {"permissions": {"issues": "write", "contents": "read", "metadata": "read"}}
        app |= {"webhook_url": hook, "webhook_secret": SECRET}
        app["installations"] = [{"installation_id": 100, "account": "acme", "repository_selection": "all"}]
        emulator.start(stack, tmp_path, apps=[app])
        (key := tmp_path / "app.pem").write_text(app_pem, encoding="ascii")
        variables = {"TOKEN": "", "APP_ID": "1", "PRIVATE_KEY_FILE": str(key)}
    else:
        emulator.start(stack, tmp_path, apps=[])
        config = {"url": hook, "secret": SECRET, "content_type": "json"}
        emulator.call("acme", "POST", "/hooks", name="web", events=EVENTS, config=config)
        variables = {"TOKEN": "token-of-kiln-helper"}
    variables = {f"FIXBOOK_GITHUB_{name}": value for name, value in variables.items()}
    server = start_process(kitchen_home, emulator.url, port=port, **variables).ready()

    def act(who, method, path, outcome, **data):
        before = server.log.count(outcome)
        emulator.call(who, method, path, **data)
        until(lambda: server.log.count(outcome) > before, seconds=60)

    def replies(number):
        comments = emulator.call("bo", "GET", f"/issues/{number}/comments")
        return [each["body"] for each in comments if each["user"]["login"] == login]

    act("ann", "POST", "/issues", "#1: comment posted", title="No tea", body=KNOWN)
    (text,) = replies(1)
    assert TITLE in text
    emulator.call("bo", "POST", "/issues/1/comments", body=text)
    act("ann", "PATCH", "/issues/1", "#1: comment updated", body=OTHER)
    assert ["grinder" in text for text in replies(1)] == [True]
    act("ann", "PATCH", "/issues/1", "#1: comment withdrawn", body=UNKNOWN)
    assert ["withdrawn" in text for text in replies(1)] == [True]

    act("ann", "POST", "/issues", "#2: no comment: the verdict", title="It broke")
    emulator.call("acme", "POST", "/issues/2/comments", body="Please paste the error.")
    act("ann", "POST", "/issues/2/comments", "#2: no comment: a maintainer has replied", body=KNOWN)
    act("bo", "POST", "/issues/2/comments", "#2: no comment: only a maintainer", body="/fixbook")
    act("acme", "POST", "/issues/2/comments", "#2: comment posted", body="/fixbook")
    assert [TITLE in text for text in replies(2)] == [True]

    rules = "ZHJ5X3J1biA9IHRydWUK"  # dry_run = true
    emulator.call("acme", "PUT", "/contents/.github/fixbook.toml", message="Try it first", content=rules)
    act("ann", "POST", "/issues", "#3: dry run: would comment", title="No tea again", body=KNOWN)
    assert not replies(3)

    with ThreadStore(tmp_path / "threads") as store:
        settings = Settings(home=store.home, github={"api_url": emulator.url, "token": "token-of-bo"})
        assert [fetch_threads("acme/kiln", store, settings) for _ in range(2)] == [3, 0]
        assert [len(thread.comments) for thread in store] == [2, 5, 0]
