"""An error's own words in a step, and the place where what they name is changed."""

import pytest

from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.placeholders import Filler
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.model import Environment


def filler(app=None, **captures):
    return Filler(Machine(Environment(app=app), bundled_apps()), captures)


@pytest.mark.parametrize(
    ("captured", "shown"),
    [
        ("`--fp8_scaled`", '"--fp8_scaled"'),
        ("both option use_8bit_adam", '"use_8bit_adam"'),
        ("mixed precision='bf16'.", '"mixed precision=bf16"'),
        ("gradient_accumulation_steps > 1", '"gradient_accumulation_steps > 1"'),
        ("an end_frame is set", '"end_frame"'),
        ("but at least five", "it"),
        ("and the menu", "it"),
        ("This can happen if your PyTorch", "it"),
        ("https://example.com/a", "it"),
        ("www.example.com", "it"),
        ("@everyone", "it"),
        ("<b>this</b>", "it"),
        ("a; reboot", "it"),
        ("one two three four five six seven eight", "it"),
        ("", "it"),
    ],
)
def test_only_a_flag_or_a_few_plain_words_are_quoted(captured, shown):
    assert filler(subject=captured).text("{subject|it}") == shown


@pytest.mark.parametrize(
    ("captured", "shown"),
    [
        ("set 'duration', or place the images", '"set duration, or place the images"'),
        ("use www.example.com", "it"),
        ("ask @everyone", "it"),
        ("go on " * 10, "it"),
    ],
)
def test_advice_is_quoted_only_as_a_short_plain_sentence(captured, shown):
    assert filler(advice=captured).text("{advice|it}") == shown


@pytest.mark.parametrize("captured", ["--upgrade", "two words"])
def test_they_never_enter_a_command(captured):
    assert filler(subject=captured).exactly("python run.py {subject}") is None


@pytest.mark.parametrize(
    ("app", "captures", "place"),
    [
        ("musubi-tuner", {"subject": "--vae"}, "your command or its config file"),
        ("musubi-tuner", {"subject": "`cache_directory`"}, "your dataset .toml file"),
        ("simpletuner", {"subject": "caption_strategy=csv"}, "your dataset file (multidatabackend.json)"),
        ("comfyui", {"node": "easy kSampler"}, "the easy kSampler node"),
        ("comfyui", {"node": "[x](y)"}, "the node that failed (it has a coloured outline)"),
        ("comfyui", {"subject": "--fast"}, "the launch arguments of ComfyUI"),
        (None, {}, "your settings"),
    ],
)
def test_the_place_follows_the_app_and_the_option(app, captures, place):
    assert filler(app, **captures).text("{setting_place}") == place
