"""The steps for errors that an app raises on purpose."""

import pytest

TRAINER = '  File "/opt/musubi-tuner/wan_train_network.py", line 10, in train\n'
NODE = """- **Node Type:** Lantern Blur
- **Exception Type:** ValueError
- **Exception Message:** {}
  File "/opt/ComfyUI/execution.py", line 10, in execute
  File "/opt/ComfyUI/custom_nodes/Lantern/nodes.py", line 17, in run
"""


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("--glow cannot be used with --shade", ['switch off "--glow"', 'without "--shade"', "your command"]),
        ("--glow requires --lamp_file / 日本語", ['also set "--lamp_file"', 'use "--glow"']),
        ("cache_directory is required", ['give "cache_directory" a value', "your dataset .toml file"]),
        ("glow_mode must be one of: soft, hard", ['change "glow_mode" to one of the values']),
        ("--glow (9) must be <= 0.5", ['lower "--glow" to 0.5 or less']),
        ("glow_rate must be between 0 and 1, got 4", ["between 0 and 1"]),
        ("last_step must be greater than first_step", ['lower "first_step", or raise "last_step"']),
        ("The teacher was not prepared.", ["undo what you changed last"]),
    ],
)
def test_a_trainers_refusal_becomes_a_step_on_its_option(book, error, words):
    step = book.ask(f"{TRAINER}ValueError: {error}").steps[0]
    assert (step.kind, step.basis) == ("setting", "rule")
    assert [each for each in words if each not in step.text] == []


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("A depth map is required.", 'Give the Lantern Blur node its "depth map"'),
        ("Up to 4 images are supported.", "no more than 4 into the Lantern Blur node"),
        ("To blur, you need to install 'ComfyUI Wick Pack'", 'Install "ComfyUI Wick Pack"'),
    ],
)
def test_a_nodes_refusal_comes_before_updating_its_addon(book, error, words):
    steps = book.ask(NODE.format(error)).steps
    assert words in steps[0].text


def test_the_same_words_in_the_writers_prose_are_no_refusal(book):
    story = "The guide says that --glow cannot be used with --shade, and I use neither.\n"
    steps = book.ask(f"{story}{TRAINER}ValueError: The teacher was not prepared.").steps
    assert [step.text for step in steps if "--glow" in step.text] == []


def test_a_message_cannot_have_a_safety_check_turned_off(book):
    steps = book.ask(f"{TRAINER}ValueError: The lamp is out; add --skip-torch-cuda-test to go on").steps
    assert steps
    assert [step.text for step in steps if "--skip" in step.text or "a value" in step.text] == []
