"""Questions, replies, and which account of a machine wins."""

import pytest

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.conditions import check
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment, Gpu
from fixbook_kb.environment.questions import question_for, with_replies
from fixbook_kb.environment.read import read_environment
from fixbook_kb.environment.tables import table
from fixbook_kb.problems import BadInput


@pytest.mark.parametrize("fact", table("questions"))
def test_every_choice_comes_back_as_a_fact(fact):
    question = question_for(fact)
    for choice, _ in zip(question.choices, question.labels, strict=True):
        environment = with_replies(Environment(), {question.fact: choice})
        answered = "gpu.vendor" if choice in ("nvidia", "amd", "intel", "apple") else fact
        assert check(f"{answered} == {choice}", environment)[:2] == ("holds", "reply")


def test_every_app_can_be_chosen_and_nobody_is_asked_for_a_version():
    assert sorted(question_for("app").choices) == sorted(app.id for app in bundled_apps())
    assert question_for("packages.torch") is None


@pytest.mark.parametrize(
    ("facts", "named"),
    [
        ({"colour": "red"}, "colour"),
        ({"packages.": "1"}, "packages."),
        ({"os": "bsd"}, "bsd"),
        ({"os": None}, "os"),
        ({"os": ["linux"]}, "os"),
        ({"python": 3.10}, "python"),
        ({"gpu.count": -1}, "gpu.count"),
        ({"gpu.name": "a toaster"}, "toaster"),
        ({"gpu.arch": "$(reboot)"}, "gpu.arch"),
        ({"packages.torch": "2.1; rm"}, "packages.torch"),
    ],
)
def test_a_bad_reply_is_named(facts, named):
    with pytest.raises(BadInput, match=named):
        with_replies(Environment(), facts)


def test_a_reply_adds_to_the_card_in_the_log_and_withdraws_an_assumed_backend():
    logged = read_environment(["Total VRAM 16368 MB, total RAM 1000 MB\npytorch version: 2.3.0+cu118"])
    replied = with_replies(logged, {"gpu.vendor": "AMD", "wsl": False})
    assert (logged.backend, replied.backend) == ("cuda", None)
    assert (replied.gpus[0].vendor, replied.gpus[0].vram_mb, replied.wsl) == ("amd", 16368, False)
    assert (replied.origins["gpus"], replied.origins["gpus.vram_mb"]) == ("reply", "log")


def test_a_reply_replaces_a_misnamed_card_but_not_a_measured_one():
    card = Gpu(name="RTX 3060")
    for origin, vendor in (("prose", "amd"), ("doctor", "nvidia")):
        environment = Environment(gpus=[card], origins={"gpus": origin})
        assert [one.vendor for one in with_replies(environment, {"gpu.vendor": "amd"}).gpus] == [vendor]


def test_the_order_of_merging_does_not_decide_between_origins():
    measured = Environment(
        os="linux", packages={"torch": "2.6.0"}, origins={"os": "doctor", "packages": "doctor"}
    )
    said = read_environment([], prose="windows, torch 2.1.0, numpy 1.26.4, 3060")
    merged = merge(said, measured)
    assert merged == merge(measured, said) == merge(merged)
    assert (merged.os, merged.packages) == ("linux", {"torch": "2.6.0", "numpy": "1.26.4"})
