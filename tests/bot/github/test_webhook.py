"""What the webhook takes in, and what it refuses."""

import json

import pytest

from fixbook.github.events import job_for
from fixbook.hosting.database import StoreUnavailable
from fixbook.settings.github import GitHubSettings
from fixbook_kb.problems import BadInput
from tests.bot.github.rig import KNOWN, TITLE, sign
from tests.bot.github.scripted import TOKEN
from tests.support import run_fixbook


@pytest.mark.parametrize("as_form", [False, True])
def test_json_and_form_bodies_are_answered(bot, github, as_form):
    assert bot.handle(github.open_issue(f"100% + ü & more\n{KNOWN}"), as_form=as_form) == {"status": "queued"}
    assert TITLE in github.reply()


@pytest.mark.parametrize("signature", [None, "", "sha256=", "sha256=é", "sha1=00", sign(b"other"), "secret"])
def test_a_delivery_without_the_right_signature_does_nothing(bot, github, signature):
    body = json.dumps(github.open_issue(KNOWN)[1]).encode()
    signature = sign(body, "another secret") if signature == "secret" else signature
    headers = {"X-GitHub-Event": "issues"} | ({} if signature is None else {"X-Hub-Signature-256": signature})
    assert bot.post(body, headers)[0] == 401
    assert not bot.waiting()
    assert not github.calls


def test_the_signature_is_checked_before_the_body_is_parsed(bot):
    documented = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert bot.post(b"Hello, World!", {"X-Hub-Signature-256": documented[:-1] + "0"})[0] == 401
    status, response = bot.post(b"Hello, World!", {"X-Hub-Signature-256": documented})
    assert status == 400
    assert "neither JSON nor a form" in response["problem"]


@pytest.mark.parametrize(
    "change",
    [
        {"issue": None},
        {"issue": {"title": "No number"}},
        {"issue": {"number": 1, "title": ["a list"]}},
        {"issue": {"number": "../2", "title": "A path"}},
        {"repository": {"full_name": "acme/.."}},
        {"repository": None},
        {"sender": "ann"},
        {"installation": {"id": "seven"}},
    ],
)
def test_a_signed_payload_of_the_wrong_shape_is_refused(bot, github, change):
    name, payload = github.open_issue(KNOWN)
    status, response = bot.send((name, payload | change))
    assert (status, response) == (400, {"problem": "the payload is not that of a GitHub `issues` event"})


def test_a_payload_above_a_megabyte_with_half_a_surrogate_pair_is_taken(bot, github):
    name, payload = github.open_issue(f"\ud83d\0\n{KNOWN}")
    bot.handle((name, payload | {"padding": "x" * 2_000_000}))
    assert TITLE in github.reply()


def test_bots_pull_requests_strangers_and_other_events_cost_no_call(bot, github):
    events = [
        github.open_issue(KNOWN, by="renovate[bot]"),
        github.open_issue(KNOWN, pull_request={}),
        github.comment("/fixbook", by="maud", number=2),
        github.comment(f"Me too: {KNOWN}", by="bo"),
        ("issues", github.open_issue(KNOWN)[1] | {"action": "labeled"}),
        ("ping", {"zen": "Keep it logically awesome."}),
    ]
    assert [bot.send(event)[1]["status"] for event in events] == ["ignored"] * len(events)
    assert not github.calls


def test_only_the_listed_repositories_are_served(start_bot, github):
    response = start_bot(repositories=["other/*"]).handle(github.open_issue(KNOWN))
    assert "not in github.repositories" in response["reason"]
    start_bot(repositories=["other/*", "ACME/*"]).handle(github.edit_issue())
    assert TITLE in github.reply()


def test_without_a_secret_the_webhook_is_off(start_bot, github):
    status, response = start_bot(webhook_secret=" ", token=None).send(github.open_issue(KNOWN))
    assert status == 404
    assert "webhook is off" in response["problem"]


def test_without_credentials_it_says_that_it_cannot_reply(start_bot, github):
    assert "no GitHub credentials" in start_bot(token=None).handle(github.open_issue(KNOWN))["reason"]


def test_credentials_without_a_secret_refuse_to_start(kitchen_home, github):
    variables = {"FIXBOOK_GITHUB_TOKEN": TOKEN, "FIXBOOK_GITHUB_API_URL": github.api_url}
    done = run_fixbook("serve", "--port", 0, home=kitchen_home, **variables)
    assert done.returncode == 2
    assert "FIXBOOK_GITHUB_WEBHOOK_SECRET" in done.stderr
    assert TOKEN not in done.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"app_id": 1}, "needs both"),
        ({"app_id": 1, "private_key": "marzipan"}, "not an RSA key"),
        ({"app_id": 1, "private_key_file": "absent.pem"}, "cannot read absent.pem"),
        ({"token": "two\nlines"}, "a character that no token has"),
    ],
)
def test_broken_credentials_are_named_at_the_start(start_bot, settings, message):
    with pytest.raises(BadInput, match=message):
        start_bot(**settings)


@pytest.mark.parametrize("settings", [{"api_url": "git.example"}, {"attachment_hosts": ["*.git.example"]}])
def test_a_malformed_address_is_refused(settings):
    with pytest.raises(ValueError, match="HOST"):
        GitHubSettings(**settings)


def test_a_delivery_that_cannot_be_stored_is_not_acknowledged(bot, github, monkeypatch):
    def down():
        raise StoreUnavailable("the disk is full")

    monkeypatch.setattr(bot.service.database, "transaction", down)
    assert bot.send(github.open_issue(KNOWN))[0] == 503


def test_what_is_stored_is_redacted(github):
    token = "ghp_" + "a1B2" * 9
    stored = job_for(*github.open_issue(rf"C:\Users\margaret\tea.py {token} {KNOWN}")).model_dump_json()
    assert KNOWN in stored
    assert token not in stored
    assert "margaret" not in stored
