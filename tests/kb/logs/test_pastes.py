import html
import io
import re
import zipfile

import pytest

from fixbook_kb.environment.read import MARKERS, environment_of, read_environment
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.read import read
from fixbook_kb.problems import BadInput

LOG = r"""Traceback (most recent call last):
  File "C:\sd\.venv\Lib\site-packages\torch\__init__.py", line 4, in <module>
    raise err
OSError: [WinError 126] Error loading 'torch_cuda.dll' & its <dependencies>.
"""


def lines(text):
    return [(line.text, line.role) for line in read(collect(text=text)).lines]


@pytest.mark.parametrize(
    "mangled",
    [
        re.sub(r"[\\_\[\]().<>-]", r"\\\g<0>", LOG),
        re.sub(r"[_\[\]-]", r"\\\g<0>", LOG),
        LOG.replace("\n", "\n\n"),
        html.escape(LOG),
        html.escape(html.escape(LOG)),
    ],
    ids=["escapes", "some escapes", "doubled breaks", "entities", "entities twice"],
)
def test_a_mangled_paste_reads_as_the_clean_one(mangled):
    assert lines(mangled) == lines(LOG)


@pytest.mark.parametrize(
    "path", [r"C:\sd\.venv\torch\__init__.py", r"D:\[ai]\_models\(old)\a.ckpt", r"C:\a\-orch"]
)
def test_a_windows_path_is_not_taken_for_escapes(path):
    assert read(collect(text=f"OSError: cannot open {path}")).root.text.endswith(path)


def test_text_cannot_be_turned_round():
    assert (
        read(collect(text="ValueError: bad \u202egnp.exe \u2067x")).root.text == "ValueError: bad gnp.exe x"
    )


def test_a_name_from_one_file_is_hidden_in_the_others():
    reading = read(collect(text="/home/maria/sd", files=[("maria.log", b"OSError: no /data/maria/x")]))
    assert "maria" not in repr(reading)


def test_a_count_that_ends_in_zero_is_no_failure():
    assert read(collect(text="INFO 40 train images with repeats.")).root is None


def test_a_word_document_is_named_as_one():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("[Content_Types].xml", *(f"word/{part}.xml" for part in range(11))):
            archive.writestr(name, "<w:t>KeyError: 1</w:t>")
    with pytest.raises(BadInput, match=r"e\.docx: This is an Office document"):
        collect(files=[("e.docx", packed.getvalue())])


@pytest.mark.parametrize(
    "prefix",
    [
        "2026-01-05T10:00:00+01:00 ",
        "2026-01-05 10:00:00,123 - INFO - ",
        "Jan 05 10:00:00 host python[12]: ",
        "comfyui  | ",
        "#8 1.234 ",
    ],
)
def test_facts_are_found_behind_a_prefix(prefix):
    facts = ["torch 2.4.0+cu121", "xformers 0.0.27", "OS: Ubuntu 22.04.4 LTS (x86_64)"]
    environment = read_environment(["\n".join(prefix + fact for fact in facts)])
    assert environment == read_environment(["\n".join(facts)])
    assert (environment.os, environment.packages) == ("linux", {"torch": "2.4.0+cu121", "xformers": "0.0.27"})


def test_facts_are_found_in_the_middle_of_a_huge_log():
    filler = "#8 1.234 " + "sampling on " * 20 + "\n"
    facts = "#8 1.234 Total VRAM 8192 MB, total RAM 32000 MB\n#8 1.234 pytorch version: 2.4.0+cu121\n"
    report = collect(text=filler * 2000 + facts + filler * 2000)
    assert environment_of(report, read(report, MARKERS)).packages == {"torch": "2.4.0+cu121"}


def test_half_a_character_stays_out_of_a_fact():
    assert read_environment(["set COMMANDLINE_ARGS=--half \ud800"]).env == {"COMMANDLINE_ARGS": "--half"}
