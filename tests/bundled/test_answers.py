"""What the bundled cases say to real kinds of report."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.library import ids
from tests.support import ROOT, shared

NO_KERNEL = "RuntimeError: CUDA error: no kernel image is available for execution on the device"
NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled"


def opening_post(name):
    text = shared(f"threads/{name}.txt").read_text(encoding="utf-8")
    title, post, *_ = re.split(r"(?m)^\[[\w.-]+\]$", text)
    return title + post


@pytest.mark.parametrize(
    ("thread", "case"),
    [
        ("zluda-named-symbol", "zluda-xformers-named-symbol"),
        ("zluda-hip-version", "zluda-hip-version-mismatch"),
        ("zluda-torch-too-new", "zluda-torch-too-new"),
        ("invalid-device-ordinal", "more-processes-than-gpus"),
        ("block-swap-ddp", "block-swap-with-ddp"),
    ],
)
def test_an_opening_post_gets_its_case_first(book, thread, case):
    assert ids(book.ask(opening_post(thread)))[:1] == [case]


@pytest.mark.parametrize(
    ("thread", "step"),
    [("zluda-torch-too-new", "HIP_VISIBLE_DEVICES=1"), ("invalid-device-ordinal", "CUDA_VISIBLE_DEVICES=1")],
)
def test_what_failed_in_the_thread_is_listed_as_tried_in_vain(book, thread, step):
    match = book.ask(opening_post(thread)).matches[0]
    assert any(step in fix.text for fix in match.tried_in_vain)
    assert not any(step in command for fix in match.to_try for command in fix.commands)


def test_an_unsolved_thread_is_not_called_solved(book):
    fixes = book.ask(opening_post("block-swap-ddp")).matches[0].fixes
    confirming = [source for fix in fixes if fix.outcome == "confirmed" for source in fix.sources]
    assert fixes
    assert not any(source.endswith("/issues/3015") for source in confirming)


@pytest.mark.parametrize(
    "request_",
    [
        "[Feature request] Please add a dark theme, and a button to pause the training.",
        "It would be great if ComfyUI could support AMD cards through ZLUDA out of the box.",
        "Could you add an option to save the LoRA after every epoch with its loss in the name?",
    ],
)
def test_a_feature_request_gets_none(book, request_):
    assert book.ask(request_).verdict == "none"


def machine(system, torch, card=None):
    lines = [
        f"PyTorch version: {torch}",
        "Is debug build: False",
        f"OS: {system}",
        "Python version: 3.11.9 (64-bit runtime)",
    ]
    return "\n".join(lines + ([f"GPU models and configuration: GPU 0: {card}"] if card else []))


@pytest.mark.parametrize(
    ("error", "env", "case"),
    [
        (
            NO_KERNEL,
            machine("Microsoft Windows 11 Pro", "2.5.1+cu124", "NVIDIA GeForce RTX 5080"),
            "gpu-too-new-for-torch",
        ),
        (
            NO_KERNEL,
            machine("Microsoft Windows 10 Pro", "2.8.0+cu128", "NVIDIA GeForce GTX 1070"),
            "gpu-too-old-for-torch",
        ),
        (
            NO_CUDA,
            machine("Microsoft Windows 11 Pro", "2.6.0+cpu", "NVIDIA GeForce RTX 3060"),
            "cpu-only-torch",
        ),
        (NO_CUDA, machine("macOS 15.1 (arm64)", "2.6.0"), "cuda-code-on-mac"),
    ],
)
def test_the_machine_picks_between_lookalikes(book, error, env, case):
    alone, with_machine = book.ask(error), book.ask(error, env=env)
    assert alone.verdict == "possible"
    assert alone.question
    assert (with_machine.verdict, ids(with_machine)[0]) == ("match", case)


@pytest.mark.parametrize(
    "story",
    [
        "训练刚开始就报错了，请帮忙看看：",
        "学習を始めるとすぐに止まります：",
        "Обучение сразу падает, помогите пожалуйста: ",
    ],
)
@pytest.mark.parametrize("joint", ["", "\n"])
def test_an_error_line_matches_in_any_language(book, story, joint):
    answer = book.ask(
        f"{story}{joint}torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB"
    )
    assert (answer.verdict, ids(answer)) == ("match", ["cuda-out-of-memory"])


LOGS = {
    "zluda-xformers-named-symbol": (ROOT / "examples" / "zluda.log").read_text(encoding="utf-8"),
    "module-not-installed": "Traceback (most recent call last):\n  File \"main.py\", line 3, in <module>\nModuleNotFoundError: No module named 'yaml'",
    "cuda-out-of-memory": 'Traceback (most recent call last):\n  File "train.py", line 9, in step\ntorch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB',
}
PREFIXES = ["", "[rank0]: ", "> ", "\x1b[31m", "[2026-01-02 10:11:12.345] ", "2026-01-02T10:11:12.345678Z "]
NOISE = [
    "steps:  12%|#2        | 12/100 [00:11<01:20,  1.09it/s]\r",
    "FutureWarning: `resume_download` is deprecated and will be removed.",
    "I tensorflow/core/util/port.cc:113] oneDNN custom operations are on.",
    "[notice] A new release of pip is available: 23.0 -> 24.0",
    "Loading weights from model.safetensors",
    "",
]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    case=st.sampled_from(sorted(LOGS)),
    prefix=st.sampled_from(PREFIXES),
    before=st.lists(st.sampled_from(NOISE), max_size=8),
    after=st.lists(st.sampled_from(NOISE), max_size=3),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_noise_and_prefixes_never_change_the_case(book, case, prefix, before, after, newline):
    answer = book.ask(newline.join(prefix + line for line in [*before, *LOGS[case].splitlines(), *after]))
    assert (answer.verdict, ids(answer)) == ("match", [case])


@pytest.mark.parametrize(
    "words",
    [
        "I don't get CUDA out of memory, the window simply vanishes",
        "There is no CUDA out of memory or anything like it, it only freezes",
        'Update: the "CUDA out of memory" went away once I closed my game',
        "Feature request: save a backup when CUDA out of memory happens",
        "I plan to buy a 4060. Would I get CUDA out of memory with Flux?",
        'If you see "CUDA out of memory", halve the batch size like I did',
        "Last week I had No module named 'cv2' but that is solved. How do I make my pictures sharper?",
    ],
)
def test_an_error_that_the_writer_does_not_have_is_not_sure(book, words):
    assert book.ask(words).verdict != "match"


@pytest.mark.parametrize(
    "words",
    [
        "I don't get it, I get CUDA out of memory with a batch size of 1",
        "Whenever I press start I get CUDA out of memory",
        "My CUDA out of memory went away for a day, but now it is back",
    ],
)
def test_an_error_that_the_writer_has_is_sure(book, words):
    assert book.ask(words).verdict == "match"


def test_an_earlier_prompts_error_does_not_answer_for_the_last(book):
    def prompt(error):
        return f'got prompt\nTraceback (most recent call last):\n  File "a.py", line 1, in run\n{error}\n\n'

    answer = book.ask(prompt("torch.OutOfMemoryError: Allocation on device") + prompt("KeyError: 'teapot'"))
    assert answer.error.text == "KeyError: 'teapot'"
    assert answer.verdict != "match"


def test_a_model_that_runs_commands_is_not_waved_through(book):
    answer = book.ask(
        "_pickle.UnpicklingError: Weights only load failed. This file can still be loaded.\n"
        "WeightsUnpickler error: Unsupported global: GLOBAL nt.system was not an allowed global by default."
    )
    assert [match.id for match in answer.matches] == ["model-file-runs-commands"]
    assert "delete it" in answer.steps[0].text
    assert not any("WEIGHTS_ONLY" in step.text.upper() for step in answer.steps)


def test_portable_comfyui_gets_its_own_python(book):
    answer = book.ask(f"I use the portable ComfyUI on Windows 10 with an RTX 4070.\n{NO_CUDA}")
    commands = [command for fix in answer.matches[0].to_try for command in fix.commands]
    assert commands[0].startswith(r".\python_embeded\python.exe -s -m pip")
