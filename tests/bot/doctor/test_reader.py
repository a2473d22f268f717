"""Reading the doctor's report back."""

import json
import re
import textwrap

import pytest

from fixbook.doctor.script.report import END, START, as_block, as_json
from fixbook.doctor.script.report import FORMAT as WRITTEN_FORMAT
from fixbook_kb.environment.readers.doctor import FORMAT, read_doctor, without_doctor
from fixbook_kb.problems import BadInput, LimitExceeded

REPORT = {
    "fixbook_doctor": 1,
    "system": {"os": "windows", "ram_mb": 32768},
    "gpus": [
        {
            "vendor": "amd",
            "name": "AMD Radeon(TM) Graphics",
            "arch": "gfx1036",
            "integrated": True,
            "index": 0,
        },
        {"vendor": "amd", "name": "AMD Radeon RX 6800", "arch": "gfx1030", "integrated": False, "index": 1},
    ],
    "all_gpus_listed": True,
    "drivers": {"hip": "6.2", "zluda": False},
    "app": {"name": "onetrainer"},
    "python": {"version": "3.10.6", "interpreter": "venv/Scripts/python.exe", "guessed": False},
    "torch": {
        "build": "cuda",
        "cuda": "11.8",
        "status": "no-gpu",
        "error": "RuntimeError: no {driver -> here",
    },
    "packages": {"torch": "2.3.1+cu118"},
    "env": {"HIP_PATH": "C:/Program Files/AMD/ROCm/6.2/"},
}
BLOCK = as_block(REPORT)
QUOTED = textwrap.indent(BLOCK, "> ")


def read_with(**sections):
    return read_doctor(as_block(REPORT | sections))


def test_the_facts_are_marked_as_measured():
    environment = read_doctor(BLOCK)
    assert WRITTEN_FORMAT == FORMAT
    assert (environment.os, environment.backend, environment.hip, environment.gpu_count) == (
        "windows",
        "cuda",
        "6.2",
        1,
    )
    assert environment.interpreter == r"venv\Scripts\python.exe"
    assert environment.env == {"HIP_PATH": "C:\\Program Files\\AMD\\ROCm\\6.2\\"}
    assert [gpu.integrated for gpu in environment.gpus] == [True, False]
    assert set(environment.origins.values()) == {"doctor"}
    assert "gpus" in environment.origins and "driver" not in environment.origins


@pytest.mark.parametrize(
    "text",
    [
        QUOTED,
        QUOTED.replace("\n", " "),
        BLOCK.replace("\n", " "),
        BLOCK.replace("\n", "\r\n"),
        BLOCK.replace(" ", "\xa0").replace(START.replace(" ", "\xa0"), START).partition("\n---")[0],
        f"{START}\n```json\n{as_json(REPORT)}\n```\n{END}",
        as_json(REPORT),
        json.dumps(REPORT, indent=4),
        as_block(REPORT | {"system": {"os": "linux"}}) + BLOCK,
    ],
    ids=[
        "quoted",
        "quoted-flat",
        "flat",
        "crlf",
        "no-break-spaces",
        "fenced",
        "bare",
        "indented",
        "second-run",
    ],
)
def test_however_it_was_pasted(text):
    pasted = f"before {{\n{text}\nafter }}"
    assert read_doctor(pasted) == read_doctor(BLOCK)
    assert without_doctor(pasted).replace(">", "").split() == ["before", "{", "after", "}"]
    assert without_doctor(pasted).count("\n") == pasted.count("\n")


def test_wrapped_by_a_console_or_sorted_by_a_tool():
    line = json.dumps(REPORT)
    wrapped = "\n".join(line[start : start + 47] for start in range(0, len(line), 47))
    assert read_doctor(wrapped) == read_doctor(json.dumps(REPORT, sort_keys=True)) == read_doctor(BLOCK)


@pytest.mark.parametrize(
    "text", ["", '{"os": "linux"}', f"What does {START} mean?", 'a "fixbook_doctor" key']
)
def test_a_text_without_a_report(text):
    assert read_doctor(text) is None
    assert without_doctor(text) == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BLOCK[:300], "cut short"),
        (BLOCK.replace('"system":', '"system"'), "not valid JSON"),
        ('{"fixbook_doctor": 1, "a": ' + "[" * 40_000 + "]" * 40_000 + "}", "nested"),
        ('{"fixbook_doctor": 2}', "newer format"),
        (f"{START}\n{{}}", "which format"),
        (BLOCK.replace("32768", '"much"'), "system.ram_mb"),
        (BLOCK.replace("32768", "9" * 5000), "damaged"),
        (BLOCK.replace('"windows"', '"plan9"'), "system.os"),
    ],
    ids=["cut", "syntax", "deep", "newer", "unnumbered", "type", "huge-number", "choice"],
)
def test_a_report_that_cannot_be_used(text, cause):
    with pytest.raises(BadInput, match=cause):
        read_doctor(text)


def test_a_flood_of_reports():
    with pytest.raises(LimitExceeded):
        read_doctor(BLOCK * 21)


def test_the_error_after_a_cut_report_is_kept():
    assert without_doctor(BLOCK[:300] + "\nRuntimeError: x").endswith("RuntimeError: x")


def test_odd_values_are_left_out_and_private_ones_redacted():
    environment = read_with(
        packages={"torch": "2.1; rm x", "NumPy": "1.26.4", "a b": "1"},
        app={"name": "mine"},
        torch={"status": "broken", "error": "\x1b/home/jane/x\ud800"},
        env={"HF_TOKEN": "0123abcd4567efgh"},
        later_addition=[1],
    )
    assert (environment.packages, environment.app) == ({"numpy": "1.26.4"}, None)
    assert not re.search("jane|0123abcd|u001b", environment.model_dump_json())


def test_a_failed_trial_under_zluda_is_no_evidence():
    environment = read_with(drivers={"zluda": True})
    assert (environment.backend, environment.torch_status, environment.torch_error) == ("zluda", None, None)


def test_a_leftover_zluda_does_not_count_beside_an_nvidia_card():
    environment = read_with(drivers={"zluda": True}, gpus=[{"vendor": "nvidia"}])
    assert (environment.backend, environment.torch_status) == ("cuda", "no-gpu")


def test_a_python_that_is_not_the_apps_says_nothing_about_the_app():
    environment = read_with(
        python={"version": "3.13.0", "guessed": True}, packages={"pip": "25.0"}, torch={"status": "absent"}
    )
    assert (environment.python, environment.torch_status, environment.packages) == (None, None, {})
    assert len(environment.gpus) == 2


def test_cards_are_not_counted_where_the_system_would_not_list_them():
    assert read_with(gpus=[], all_gpus_listed=False).gpu_count is None
    assert read_with(gpus=[]).gpu_count == 0


def test_a_backend_that_no_trial_showed_is_only_assumed():
    assert read_doctor(BLOCK).backend_assumed
    assert not read_with(torch={"build": "cuda", "backend": "cuda", "status": "computed"}).backend_assumed
