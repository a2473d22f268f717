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
        ("--glow requires --lamp_file / 日本語", ['also set "--lamp_file"', 'only for "--glow"']),
        ("cache_directory is required", ['give "cache_directory" a value', "your dataset .toml file"]),
        ("glow_mode must be one of: soft, hard", ['change "glow_mode" to one of the values']),
        ("--glow (9) must be <= 0.5", ['lower "--glow" to 0.5 or less']),
        ("glow_rate must be between 0 and 1, got 4", ["between 0 and 1"]),
        ("last_step must be greater than first_step", ['lower "first_step" until it is below "last_step"']),
        ("glow_rate has been removed. Use shine_rate instead.", ['rename "glow_rate" to "shine_rate"']),
        ("unknown lamp shade: paper", ['choose "lamp shade" anew']),
        ("Either --glow or --shade must be specified", ['add one of "--glow or --shade"']),
        ("Could not find lamp file /data/lamp", ['correct the path to "lamp file"']),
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
        ("Up to 4 images are supported.", "from the Lantern Blur node, so that it gets at most 4"),
        ("The wick is wet. Please choose a drier wick.", 'advises: "choose a drier wick"'),
        ("The wick and the flame disagree.", "In the Lantern Blur node, change the input"),
        ("Input batch is empty.", "Follow the wire back from the Lantern Blur node"),
        ("Cannot merge: VAE architectures differ", "must be for the same base model"),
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


@pytest.mark.parametrize(
    "advice",
    ["disable ssl checks", "use https://example.com/fix", "set it with setup.exe", "turn off the firewall"],
)
def test_risky_advice_in_a_message_is_not_passed_on(book, advice):
    steps = book.ask(NODE.format(f"The wick is wet. Please {advice}.")).steps
    assert steps
    assert [step.text for step in steps if "advises" in step.text] == []


@pytest.mark.parametrize(
    "traceback",
    [
        f"{TRAINER}ValueError: encoder_hidden_states must be given for these layers",
        f"{TRAINER.replace('in train', 'in forward')}ValueError: img_shapes must be provided",
    ],
)
def test_a_check_on_inner_values_is_not_taken_for_an_option(book, traceback):
    steps = book.ask(traceback).steps
    assert steps
    assert [step.text for step in steps if "hidden_states" in step.text or "img_shapes" in step.text] == []


@pytest.mark.parametrize(
    ("paste", "words"),
    [
        (
            "LanternBlur\nOnly one input image is supported.",
            "one picture at a time into the LanternBlur node",
        ),
        ("musubi: --glow requires --lamp_file", 'also set "--lamp_file"'),
        ("Forge gives me this:\nNo image to upscale", 'Choose, load or type in "image"'),
    ],
)
def test_a_message_without_its_traceback_gets_the_same_step(book, paste, words):
    assert words in book.ask(paste).steps[0].text
