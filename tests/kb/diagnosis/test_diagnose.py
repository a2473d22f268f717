"""What a report shows without any case."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.diagnosis.addons import known_addons
from fixbook_kb.diagnosis.faults import MOST_FAULTS
from fixbook_kb.diagnosis.focus import focused
from fixbook_kb.diagnosis.model import Diagnosis
from fixbook_kb.diagnosis.read import diagnose
from fixbook_kb.diagnosis.spelling import misspelling
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.read import read
from tests.tracebacks import BANNER, PACKAGES, STARTED, failed_import, import_times, running, traceback

ERROR = "KeyError: 'samples'"
LANTERN = "custom_nodes/Lantern/nodes.py:blur"


def diagnosis(text, app="comfyui"):
    return diagnose(focused(read(collect(text=text))), app)


def involved(text, app="comfyui"):
    return [(addon.name, addon.part) for addon in diagnosis(text, app).faults[0].addons]


@pytest.mark.parametrize(
    ("frames", "addons"),
    [
        ([LANTERN], [("Lantern", "raised")]),
        ([LANTERN, f"{PACKAGES}/torch/nn/module.py:call"], [("Lantern", "called")]),
        (["comfy/sample.py:sample", LANTERN, "comfy/samplers.py:sample"], [("Lantern", "patched")]),
        ([LANTERN, "custom_nodes/Tide/hooks.py:run"], [("Tide", "raised"), ("Lantern", "called")]),
        (["custom_nodes/comfyui-impact-pack/sample_error_enhancer.py:wrap", "comfy/sample.py:sample"], []),
        (["comfy/sd.py:load"], []),
    ],
)
def test_the_frames_show_how_an_addon_is_involved(frames, addons):
    assert involved(running(ERROR, *frames)) == addons


@pytest.mark.parametrize(
    ("text", "app", "addon"),
    [
        ("My Advanced ControlNet nodes do not work.", "comfyui", "ComfyUI-Advanced-ControlNet"),
        ("I think ControlNet is broken here.", "forge", "sd-webui-controlnet"),
        ("I think ControlNet is broken here.", "comfyui", None),
        ("I think ControlNet is broken here.", "onetrainer", None),
        ("I can't use ComfyUI-Tidewater any more.", "comfyui", "ComfyUI-Tidewater"),
        ("I can't find the Tide Tables extension.", "a1111", "Tide-Tables"),
        ("I installed it through the Manager and it does not work.", "comfyui", None),
        ("I can't start ComfyUI_windows_portable.", "comfyui", None),
        ("My KSampler node is red.", "comfyui", None),
        ("Since I updated, Tide Tables gives only noise.", "comfyui", "Tide-Tables"),
        ("For me tide-tables fails on every run.", "forge", "tide-tables"),
        ("The tide-tables custom node is broken.", "comfyui", "tide-tables"),
        ("The Tide Tables tab is gone since the recent extension updates.", "a1111", "Tide-Tables"),
        ("I think the update has broken Tide Tables.", "a1111", "Tide-Tables"),
        ("For me fine-tuning fails on every run.", "forge", None),
        ("For me Sage Attention fails on Google Colab.", "comfyui", None),
        ("I think the Flux training script is broken.", None, None),
        ("I can't find the WanImageToVideo node.", "comfyui", None),
        ("AttributeError: 'Florence2Model' object has no attribute 'x'", None, "ComfyUI-Florence2"),
    ],
)
def test_without_frames_the_words_name_the_addon(text, app, addon):
    assert [name for name, _ in involved(text, app)[:1]] == ([addon] if addon else [])


def test_every_word_of_a_known_addon_is_one_that_can_be_found():
    words = [word.rstrip("?") for addon in known_addons().values() for word in addon.words]
    assert [word for word in words if not (word.isalnum() and word == word.lower())] == []


def test_comfyuis_error_report_gives_the_node():
    report = "# ComfyUI Error Report\n## Error Details\n- **Node Type:** LanternBlur\n- **Exception Message:** no light\n"
    assert diagnosis(report).faults[0].node == "LanternBlur"


def test_a_missing_node_is_taken_from_prose_only_if_it_is_the_apps_own():
    assert diagnosis("I can't find the WanImageToVideo node.").faults[0].node == "WanImageToVideo"
    assert diagnosis("I can't find the node in MyWorkflows.").faults[0].node is None


def test_a_log_has_one_fault_for_each_addon_and_the_fatal_one_first():
    log = (
        BANNER
        + failed_import("Lantern", "ModuleNotFoundError: No module named 'cv2'")
        + failed_import("Tide", "NameError: name 'moon' is not defined")
        + import_times(loaded=["Fine"], failed=["Lantern", "Tide", "Marble"])
        + STARTED
        + "got prompt\n"
        + running(ERROR, "comfy/sd.py:load")
    )
    faults = diagnosis(log).faults
    assert [fault.addon and fault.addon.name for fault in faults] == [None, "Lantern", "Tide", "Marble"]
    assert [fault.fatal for fault in faults] == [True, False, False, False]
    assert "cv2" in faults[1].error


def test_an_addon_that_did_not_load_comes_before_remarks_and_lost_parts():
    log = (
        BANNER
        + "Speed-up is off: No module named 'turbo'\n"
        + traceback("ImportError: a part needs triton", "custom_nodes/Tide/__init__.py:<module>")
        + failed_import("Lantern", "NameError: name 'wick' is not defined")
        + import_times(loaded=["Tide"], failed=["Lantern"])
        + STARTED
    )
    assert [(fault.addon.name, fault.is_partial) for fault in diagnosis(log).faults] == [
        ("Lantern", False),
        ("Tide", True),
    ]


CAUGHT = """Traceback (most recent call last):
  File "/ComfyUI/custom_nodes/Tide/__init__.py", line 3, in <module>
ModuleNotFoundError: No module named 'triton'
"""


def test_a_speed_up_that_the_start_went_without_is_no_part_of_a_later_fault():
    reading = focused(
        read(collect(text=BANNER + CAUGHT + STARTED + "got prompt\n" + running(ERROR, LANTERN)))
    )
    assert "triton" not in reading.text
    assert [fault.addon.name for fault in diagnose(reading, "comfyui").faults] == ["Lantern"]


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("pls help", "wick"),
        ("some of my nodes are gone since today", "wick"),
        ("why does it keep saying that about triton?", "triton"),
    ],
)
def test_words_beside_a_log_bring_up_a_speed_up_only_if_they_speak_of_it(words, error):
    log = BANNER + CAUGHT + failed_import("Lantern", "NameError: name 'wick' is not defined") + STARTED
    reading = focused(read(collect(text=words, files=[("start.log", log.encode())])))
    errors = [fault.error for fault in diagnose(reading, "comfyui").faults]
    assert error in errors[-1]


@pytest.mark.parametrize(
    ("ending", "stage", "addons"),
    [
        ("[Lantern] The lamps are missing, stopping.\n", "start", [("Lantern", "last")]),
        (CAUGHT + "[Lantern] The lamps are missing, stopping.\n", "start", [("Lantern", "last")]),
        (
            "[Lantern] Loading\nC:\\ComfyUI>pause\nPress any key to continue . . .\n",
            "start",
            [("Lantern", "last")],
        ),
        ("Device: cuda:0\nC:\\ComfyUI>pause\n", "start", []),
        ("[Lantern] Loading\n", None, []),
    ],
)
def test_a_start_up_that_ends_without_an_error_points_to_who_spoke_last(ending, stage, addons):
    fault = diagnosis("Total VRAM 8192 MB, total RAM 32694 MB\n" + BANNER + ending).faults[0]
    assert fault.stage == stage
    assert "triton" not in (fault.error or "")
    assert [(each.name, each.part) for each in fault.addons if each.part != "named"] == addons


def test_the_faults_that_are_kept_are_few_and_small():
    log = (
        "".join(failed_import(f"Pack{'x' * n}", f"KeyError: '{'y' * 1500}{n}'") for n in range(60)) + STARTED
    )
    found = diagnosis(log)
    assert len(found.faults) == MOST_FAULTS
    assert len(found.model_dump_json()) < 10_000


@pytest.mark.parametrize(
    ("text", "app", "subject"),
    [
        (BANNER + "Could not reach the list of nodes, skipping\n" + STARTED, "comfyui", "healthy"),
        (BANNER + STARTED + "got prompt\nPrompt executed in 2.00 seconds\n", "comfyui", "healthy"),
        (BANNER + STARTED + "got prompt\nRequested to load Flux\n", "comfyui", "fault"),
        ("My pictures are all grey, what is wrong?\n" + BANNER + STARTED, "comfyui", "fault"),
        (f"{ERROR}\n{BANNER}{STARTED}", "comfyui", "fault"),
        ("ComfyUI 一运行就报错", "comfyui", "fault"),
        ("Could you please add support for video masks? ComfyUI can't do that yet.", "comfyui", "request"),
        ("Thanks, I think ComfyUI works great now!", "comfyui", "request"),
        ("hello everybody", None, "unclear"),
        ("My oven does not heat.", None, "unclear"),
        (
            'Traceback (most recent call last):\n  File "/srv/shop.py", line 9, in f\nKeyError: 1',
            None,
            "unclear",
        ),
        ("My game crashes on start with my Nvidia GPU.", None, "foreign"),
        ("npm ERR! code ENOSPC\nnpm ERR! no space left on device", None, "foreign"),
        ("django.db.utils.OperationalError: no such table: shop_cart", None, "foreign"),
        ("npm ERR! code ENOSPC\nnpm ERR! no space left on device", "ai-toolkit", "fault"),
    ],
)
def test_only_some_texts_report_a_fault(text, app, subject):
    assert diagnosis(text, app).subject == subject


@pytest.mark.parametrize(
    ("text", "tried"),
    [
        ("I already updated and reinstalled, and it still fails.", {"update-app", "rebuild-environment"}),
        ("I have updated ComfyUI, but KJNodes fails.", {"update-app"}),
        ("Reinstalling KJNodes did not help me.", {"reinstall-addon:*"}),
        ("On the latest ComfyUI it fails at the start.", {"update-app"}),
        ("I deleted the venv. Same error.", {"rebuild-environment"}),
        ("My menu is gone, and clearing the browser cache changed nothing.", {"driver-or-system:browser"}),
        ("It fails. I tried --lowvram and HF_HOME, no luck.", {"add-flag:lowvram", "set-variable:hf_home"}),
        ("It fails. I tried removing --lowvram, and I have not tried --cpu.", set()),
        ("Since I updated ComfyUI it fails, still today.", set()),
        ("I have updated ComfyUI and now it fails.", set()),
        ("I have not updated ComfyUI yet, and it still fails.", set()),
        ("I already updated my driver, and it still fails.", set()),
        ("It fails. Should I try reinstalling?", set()),
    ],
)
def test_what_was_tried_is_told_from_how_it_began(text, tried):
    ids = set(diagnosis(text).tried)
    assert ids - {"update-app:*", "rebuild-environment:*"} == tried


@pytest.mark.parametrize(
    ("error", "meant"),
    [
        ("main.py: error: unrecognized arguments: --low_vram", ("low_vram", "lowvram")),
        ("main.py: error: unrecognized arguments: —listen", ("listen", "listen")),
        ("main.py: error: unrecognized arguments: --listen", None),
        ("main.py: error: unrecognized arguments: --medvram", None),
        (
            "error: argument --mode: invalid choice: 'atuo' (choose from 'none', 'auto2', 'atuos')",
            ("atuo", "atuos"),
        ),
    ],
)
def test_a_refused_word_is_matched_with_a_near_one(error, meant):
    assert misspelling(error, ["listen", "lowvram"]) == meant


PIECES = [
    failed_import("Lantern", ERROR),
    running(ERROR, LANTERN),
    import_times(failed=["Tide"]),
    STARTED,
    "got prompt\n",
    "I already updated the ",
    "Cannot execute because node X does not exist.\n",
    'File "/custom_nodes/',
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text("a(: \n", max_size=5), min_size=1, max_size=8).map("".join))
def test_any_mix_of_pieces_gives_a_diagnosis_that_can_be_stored(text):
    found = diagnosis("x\n" + text)
    indexes = [index for fault in found.faults for index in fault.errors]
    assert len(indexes) == len(set(indexes))
    assert Diagnosis.model_validate_json(found.model_dump_json()) == found
