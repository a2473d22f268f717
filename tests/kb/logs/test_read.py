import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Part, Report, Role
from fixbook_kb.logs.read import read

OOM = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB. GPU 0 has a total capacity of 8.00 GiB of which 0 bytes is free."
NO_CV2 = "ModuleNotFoundError: No module named 'cv2'"
LAUNCHER = "subprocess.CalledProcessError: Command '['python', 'train.py']' returned non-zero exit status 1."
NOISE = [
    "Loading pipeline components...: 100%|██████████| 7/7 [00:01<00:00,  5.10it/s]",
    "2025-01-02 10:00:00.123456: E external/local_xla/xla/cuda_fft.cc:485] Unable to register cuFFT factory: Attempting to register factory",
    "A matching Triton is not available, some optimizations will not be enabled.\nError caught was: No module named 'triton'",
    "ERROR: pip's dependency resolver does not currently take into account all the packages that are installed.",
    "/srv/venv/lib/timm/layers.py:48: FutureWarning: Importing from timm.models.layers is deprecated\n  warnings.warn(",
    "10:00:00-123456 INFO     Folder 10_cat: 8 images found",
    "10:00:01-123456 WARNING  Could not find a caption for 3 images",
    "fatal: No names found, cannot describe anything.",
    "mean ar error (without repeats): 0.0",
    "Failed to load the optional upscaler",
    "",
]
INVENTORY = [
    "No LSB modules are available.",
    "Error correction support:   0",
    "Capabilities: <access denied>",
]
PREFIXES = [
    "",
    "> ",
    "    ",
    "[rank1]: ",
    "[RANK 0] 2025-01-02 10:00:00,123 [ERROR] ",
    "[2025-01-02 10:00:00] [INFO] ",
    "2025-01-02T10:00:00.123456 - ",
    "2025-01-02 10:00:00,123 - root - ERROR - ",
    "2025-01-02T10:00:00.123456789Z ",
    "2025-01-02 10:00:00 | INFO | ",
    "trainer-1  | ",
    "(Worker pid=77) ",
    "Jan  2 10:00:00 box python[12]: ",
    "10:00:00.123 [Warning] [ComfyUI-0/STDERR] ",
    "ERROR:root:",
    "stderr: ",
    "[  812.004211] ",
    "[Thu Jan  2 10:00:00 2025] ",
    "my_app-web-1 | ",
    "\x1b[31m",
]


def traceback(error, source="run()"):
    return f'Traceback (most recent call last):\n  File "/srv/app/train.py", line 9, in <module>\n    {source}\n{error}'


def reading(*lines):
    return read(collect(text="\n".join(lines)))


def texts(result, role, error=...):
    return [line.text for line in result.lines if line.role is role and error in (..., line.error)]


def test_each_line_gets_its_role_and_its_error():
    result = reading(
        "My training stops, any idea?", "", "prepare images.", traceback(OOM), traceback(LAUNCHER)
    )
    assert [(error.text, error.role, error.line) for error in result.errors] == [
        (OOM, Role.ERROR, 7),
        (LAUNCHER, Role.WRAPPER, 11),
    ]
    assert result.prose == "My training stops, any idea?"
    assert texts(result, Role.OUTPUT) == ["prepare images."]
    assert len(texts(result, Role.FRAME, 0)) == len(texts(result, Role.FRAME, 1)) == 3
    assert not result.cut_short


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    before=st.lists(st.sampled_from(NOISE), max_size=6),
    after=st.lists(st.sampled_from([*NOISE, traceback(LAUNCHER)]), max_size=6),
    prefix=st.sampled_from(PREFIXES),
    error=st.sampled_from([OOM, NO_CV2, "KeyError: 'lora_up'", "OSError: [WinError 126] 找不到指定的模块。"]),
)
def test_noise_and_prefixes_never_change_the_root(before, after, prefix, error):
    lines = "\n".join([*before, traceback(error), *after]).split("\n")
    root = reading(*(prefix + line for line in lines)).root
    assert (root.text, root.line) == (error, lines.index(error) + 1)


@pytest.mark.parametrize(
    "paste",
    [
        f"```python\n{traceback(OOM)}```",
        f"**{OOM}**",
        f"`{OOM}`",
        traceback(OOM).replace("\n", " "),
        " ".join(f"[2025-01-02 10:00:00] [INFO] {line}" for line in [*traceback(OOM).split("\n"), "done"]),
        f"{traceback(OOM)}\n{traceback(LAUNCHER)}".replace("\n", " "),
        "".join(line.ljust(180) for line in ["starting", OOM, "Press any key"]),
        json.dumps({"status": "failed", "traceback": traceback(OOM)}),
        "\n".join(
            json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in traceback(OOM).split("\n")
        ),
        repr(traceback(OOM)),
        f"steps:  10%|█  | 1/10 [00:01<00:09]\rsteps:  20%|██ | 2/10 [00:02<00:08, 1.0it/s]{OOM}",
        f"{OOM}    | 0/29 [00:00<?, ?it/s]",
        f"←[31m{OOM}←[0m",
        traceback(OOM).replace("\n", "\r"),
        traceback(f"{OOM[:80]}\n{OOM[80:]}"),
        traceback(textwrap.fill(OOM, 60)),
        "10:00:00-123456 ERROR    "
        + textwrap.fill(OOM, 50).replace("\n", "    train_util.py:12\n", 1).replace("\n", "\n" + " " * 25),
        f"╭── Traceback (most recent call last) ──╮\n│ /srv/train.py:9 in <module>  │\n│ ❱ 9 raise ValueError(x)  │\n│   10 except KeyError: │\n╰────╯\n{OOM}",
        "- **Exception Type:** {}\n- **Exception Message:**{}".format(*OOM.split(":")),
        f"!!! Exception during processing !!!{OOM.partition(':')[2]}\n{traceback(OOM)}",
        f'It says "{OOM}" and I have no idea why',
        f"训练的时候报错{OOM}，怎么办",
        f'<span style="color:#b21818;">{OOM}</span>&nbsp;',
        "{0}{0}: : {1}{1}".format(*OOM.split(": ")),
    ],
    ids=range(24),
)
def test_one_error_however_it_was_pasted(paste):
    result = reading(paste)
    assert result.root.text == OOM
    assert [error.role for error in result.errors].count(Role.ERROR) == 1
    assert any(OOM in text for text in texts(result, Role.ERROR, 0))


@pytest.mark.parametrize(
    "line",
    [
        "Killed",
        "Segmentation fault (core dumped)",
        "'accelerate' is not recognized as an internal or external command,",
        "'python' 不是内部或外部命令，也不是可运行的程序",
        '"git" не является внутренней или внешней командой',
        "rocBLAS error: Cannot read TensileLibrary.dat: No such file or directory",
        "ERROR: Could not install packages due to an OSError: [Errno 28] No space left on device",
        "train.py: error: unrecognized arguments: --fast",
        "Memory access fault by GPU node-1 on address 0x7f00. Reason: Page not present.",
        LAUNCHER.replace("status 1", "status 3221225477"),
    ],
)
def test_errors_that_are_no_exception_beat_noise_and_wrappers(line):
    root = reading(*NOISE, line, traceback(LAUNCHER)).root
    assert (root.text, root.role) == (line, Role.ERROR)


@pytest.mark.parametrize(
    "survived",
    [
        f"{traceback(NO_CV2)}\n\nCannot import /srv/custom_nodes/x module for custom nodes: No module named 'cv2'",
        f"*** Error loading script: x.py\n{textwrap.indent(traceback(NO_CV2), '    ')}",
        f"Exception ignored in: <function f>\n{traceback(NO_CV2)}",
        f"{traceback(NO_CV2)}\nRunning on local URL:  http://127.0.0.1:7860",
    ],
)
def test_a_survived_exception_loses_to_a_fatal_one_but_counts_alone(survived):
    result = reading(survived, traceback(OOM))
    assert [error.text for error in result.errors if error.role is Role.ERROR] == [OOM]
    assert NO_CV2 in texts(result, Role.WARNING)
    assert (reading(survived).root.text, reading(survived).root.role) == (NO_CV2, Role.ERROR)


def test_the_triton_notice_is_harmless_even_with_a_traceback():
    notice = "A matching Triton is not available, some optimizations will not be enabled"
    result = reading(notice, traceback("ModuleNotFoundError: No module named 'triton'"), traceback(LAUNCHER))
    assert result.root.text == LAUNCHER


def test_a_warning_wins_when_nothing_else_failed():
    root = reading(NOISE[0], NOISE[4], NOISE[1]).root
    assert root.role is Role.WARNING
    assert root.text.startswith("Unable to register cuFFT")


def test_the_cause_of_a_chain_is_the_root_unless_it_is_only_a_lookup():
    chain = "\nDuring handling of the above exception, another exception occurred:\n"
    assert reading(traceback(NO_CV2), chain, traceback("ImportError: install OpenCV")).root.text == NO_CV2
    assert reading(traceback("KeyError: 'a'"), chain, traceback(OOM)).root.text == OOM


def test_the_last_run_in_a_long_log_is_the_one_asked_about():
    steps = [f"step {number} done" for number in range(400)]
    assert reading(traceback(NO_CV2), *steps, traceback(OOM)).root.text == OOM


def test_a_message_keeps_its_later_lines():
    lines = [
        "NotImplementedError: No operator found for `memory_efficient_attention_forward` with inputs:",
        "     query : shape=(1, 2) (torch.float32)",
        "`fa3F@0.0.0` is not supported because:",
        "    xFormers wasn't build with CUDA support",
    ]
    result = reading(traceback("\n".join(lines)), "Prompt executed in 2 seconds")
    assert texts(result, Role.ERROR, 0) == [line.strip() for line in lines]
    assert len(result.errors) == 1


def test_interleaved_ranks_give_one_error():
    result = reading(*(f"[rank{rank}]: {line}" for line in traceback(OOM).split("\n") for rank in range(4)))
    assert [error.text for error in result.errors] == [OOM]
    assert len(result.lines) == 4


def test_a_traceback_without_its_end_is_cut_short():
    result = reading("it breaks, why?", traceback(""))
    assert (result.cut_short, result.root) == (True, None)
    assert (
        reading(traceback("", 'raise ValueError("no images here")')).root.text == "ValueError: no images here"
    )


@pytest.mark.parametrize(
    ("sentence", "error"),
    [
        (f"After the update I get {NO_CV2}, any ideas?", NO_CV2),
        ("the launcher says No module named 'yaml' when I start it", "No module named 'yaml'"),
        ('It only shows "Could not reach the backend" now', "Could not reach the backend"),
        ("Pressing Train gives: Unknown Backend Error", "Unknown Backend Error"),
        (f"{NO_CV2} when I click run", NO_CV2),
    ],
)
def test_a_quoted_error_is_extracted_and_its_sentence_stays(sentence, error):
    result = reading(sentence)
    assert (result.root.text, result.prose) == (error, sentence)
    assert texts(result, Role.ERROR, 0) == [error]


@pytest.mark.parametrize(
    "sentence",
    [
        "Could you add a dark theme?",
        "My pictures come out black, with no CUDA error or anything",
        "Training fails without an error and I can't find the log",
        "Das Training ist seit gestern sehr langsam",
        "Картинки получаются чёрными после обновления",
        "生成的图片全是黑色的",
    ],
)
def test_plain_prose_has_no_error(sentence):
    result = reading(sentence)
    assert (result.errors, result.prose) == ((), sentence)


def test_forms_tools_and_code_are_neither_prose_nor_errors():
    result = reading(
        "### What happened?\n\nThe samples look washed out\n\n- [x] I have searched the issues\n### Relevant log output\n\n_No response_\n",
        "Package    Version\n---------- -------\nexceptiongroup 1.2.0\ntorch      2.3.1\n",
        "|  0  NVIDIA GeForce RTX 3060   ERR!  |\n|  No running processes found  |\nGCC version: Could not collect\n",
        "try:\n    go()\nexcept Exception:\n    raise RuntimeError('Could not go')",
    )
    assert (result.errors, result.prose) == ((), "The samples look washed out")
    assert "torch      2.3.1" in texts(result, Role.OUTPUT)
    assert "No response" not in result.text


def test_the_doctors_report_is_skipped_and_lines_keep_their_numbers():
    result = reading("--- fixbook doctor report v1 ---", NO_CV2, "--- end of fixbook doctor report ---", OOM)
    assert [(line.text, line.number) for line in result.lines] == [(OOM, 4)]


def test_the_gravest_error_of_several_files_is_the_root():
    root = read(collect(text=LAUNCHER, files=[("train.log", traceback(OOM).encode())])).root
    assert (root.text, root.file, root.line) == (OOM, "train.log", 4)


@pytest.mark.parametrize("error", [OOM, "Segmentation fault (core dumped)"])
def test_an_error_in_the_middle_of_a_long_log_is_kept(error):
    half = [
        f"step {number}: Failed to fetch preview {number:x}, mean error 0.{number}"
        for number in range(15_000)
    ]
    result = reading(*half, error, *half)
    assert (result.root.text, result.root.line) == (error, 15_001)
    assert len(result.text) < 220_000


@pytest.mark.parametrize("size", [3_000, 300_000])
@pytest.mark.parametrize("filler", ["0.25, ", "x"])
def test_an_error_deep_in_a_huge_line_is_kept(size, filler):
    result = reading(f"{filler * size} {NO_CV2} {filler * size}")
    assert result.root.text.startswith(NO_CV2)
    assert max(len(line.text) for line in result.lines) <= 2000


FRAGMENTS = st.sampled_from(
    [
        *NOISE,
        *PREFIXES,
        *traceback(OOM).split("\n"),
        *"\n\n\n\r`\"':│{",
        "Exception Type:",
        "ValueError",
        '"error": "',
        "\\n",
        "\\ud800",
    ]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(FRAGMENTS | st.text(max_size=8), max_size=20).map("".join))
def test_any_text_gives_a_consistent_reading(text):
    result = read(Report((Part(text),)))
    assert result.text.encode().count(b"\n") == max(len(result.lines) - 1, 0)
    assert {line.error for line in result.lines} - {None} == set(range(len(result.errors)))
    assert all(error.text for error in result.errors)


def test_the_line_that_a_sentence_announces_is_an_error_whatever_its_words():
    result = reading("When I press start it says:", "Backend went away")
    assert (result.root.text, result.prose) == ("Backend went away", "When I press start it says:")
    assert reading("When I press start it says:", "Loading weights from disk").root is None


@pytest.mark.parametrize("row", INVENTORY)
def test_a_row_from_a_tool_that_lists_the_machine_is_no_error(row):
    assert not read(Report((Part(f"```\n{row}\n```"),))).errors
