"""Errors that are no Python exception."""

import pytest

from fixbook_kb.logs.model import Role
from tests.kb.logs.test_read import OOM, reading


@pytest.mark.parametrize(
    "paste",
    [
        "It stops after one epoch, the last line is\nKilled\nwhat does that mean?",
        "It loads the model and then just says Killed, nothing else",
        'my terminal prints "Killed" and closes',
    ],
)
def test_killed_is_found_among_prose(paste):
    result = reading(paste)
    assert (result.root.text, result.root.role) == ("Killed", Role.ERROR)
    assert result.prose.startswith(paste[:20])


@pytest.mark.parametrize("sentence", ["I killed the window myself", "Killed my whole evening, this did"])
def test_people_who_kill_things_report_no_crash(sentence):
    assert reading(sentence).errors == ()


@pytest.mark.parametrize(
    "stamp", ["[  812.004211] ", "[Thu Jan  2 10:00:00 2025] ", "Jan  2 10:00:00 pc kernel: "]
)
@pytest.mark.parametrize(
    "message",
    [
        "Out of memory: Killed process 77 (python3) total-vm:900kB, anon-rss:800kB",
        "amdgpu 0000:03:00.0: amdgpu: [gfxhub] page fault (src_id:0 ring:8 vmid:1 pasid:9)",
        "amdgpu 0000:03:00.0: amdgpu: ring gfx_0.0.0 timeout, signaled seq=10, emitted seq=12",
        "NVRM: Xid (PCI:0000:01:00): 79, GPU has fallen off the bus.",
        "python[77]: segfault at 0 ip 00007f00 sp 00007ffd error 4 in libtorch_cpu.so",
    ],
)
def test_the_kernels_log_among_prose(stamp, message):
    log = [stamp + line for line in ("usb 1-2: new device number 4", message, "CPU: 3 PID: 77 Comm: python3")]
    result = reading("My PC freezes, so I ran dmesg", "", *log, "Is my card broken?")
    assert (result.root.text, result.root.line) == (message, 4)
    assert result.prose == "My PC freezes, so I ran dmesg\nIs my card broken?"


@pytest.mark.parametrize(
    ("before", "root", "after"),
    [
        ("", "./start.sh: 4: [[: not found", "./start.sh: 9: cd: Permission denied"),
        (
            "Device: cpu",
            "This build needs AVX2, which your processor has not got.",
            "zsh: abort      python main.py",
        ),
        ("", "Failed to map the weights", "Aborted (core dumped)"),
        ("", "/usr/bin/ld: a.o: undefined reference to `go'", "collect2: error: ld returned 1 exit status"),
        (
            "MIOpen(HIP): Error [Compile] conv.cpp: HIPRTC_ERROR_COMPILATION (6)",
            "MIOpen(HIP): Warning [BuildHip] conv.cpp:3:10: fatal error: 'array' file not found",
            "",
        ),
        ("## Exception", "Win32Exception: The file is in use.", ""),
    ],
)
def test_the_cause_beats_the_lines_around_it(before, root, after):
    assert reading(before, root, after).root.text == root


@pytest.mark.parametrize(
    ("paste", "root"),
    [
        (
            "Move-Item:\nLine |\n   2 |  mv a b c\n     |  ~~~~~~~~\n     | One argument is over.",
            "One argument is over.",
        ),
        (r"[F D:\src\dml_util.cc:12] Unknown data layout.", "Unknown data layout."),
        (
            "- **Exception Type:** Prompt execution failed\n- **Exception Message:** Prompt has no outputs\n"
            "Error: Prompt execution failed",
            "Prompt has no outputs",
        ),
        (
            "I start it and an error comes up at once:\n```\nThe backend went away.\n```",
            "The backend went away.",
        ),
        ("the error message is\n\nbackend went away", "backend went away"),
        ('I get this message "Backend went away. Press any key to continue" each time', "Backend went away."),
        (
            "./a.sh: line 2: bc: command not found\n\nsh a.sh ./a.sh: line 2: bc: command not found and later lines of it",
            "./a.sh: line 2: bc: command not found",
        ),
    ],
    ids=["powershell", "glog", "browser", "fenced", "announced", "quoted", "flattened copy"],
)
def test_a_message_is_known_by_where_it_stands(paste, root):
    assert reading(paste).root.text.startswith(root)


@pytest.mark.parametrize(
    "paste",
    [
        'C:\\app>python -c "import torch" || echo Failure',
        "10:00:00-123456 DEBUG    Branch mismatch: app=main ui=dev",
        "[UI] state { loading: true, error: null }",
        "    L1:                      49152(0xc000) KB",
        "I get no error with these settings:\nsmall batches and a low rate",
        'I wish it showed a clear text, e.g. "This card is not supported"',
    ],
)
def test_words_of_failure_that_report_none(paste):
    assert [error for error in reading(paste).errors if error.role is Role.ERROR] == []


def test_a_sentence_as_wide_as_a_console_is_not_joined_to_the_next_line():
    sentence = "so I pressed the button once more and ".ljust(110, "o") + " it shows:"
    assert reading(sentence, "backend error: no reply").root.text == "backend error: no reply"


def test_a_flood_of_short_lines_is_read_in_part():
    result = reading(*(f"{number:x}" for number in range(30_000)), OOM)
    assert (result.root.text, result.root.line) == (OOM, 30_001)
    assert len(result.lines) < 10_000
