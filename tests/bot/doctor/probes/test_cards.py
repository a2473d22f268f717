import pytest

from fixbook.doctor.probes.cards import is_integrated, merge_gpus, nvidia_cards
from fixbook.doctor.probes.listings import (
    parse_lspci,
    vendor_of,
)
from fixbook.doctor.probes.processes import Tools
from tests.bot.doctor.machines import add_tool, cards, posix_only


@posix_only
def test_an_old_driver_that_rejects_compute_cap_is_asked_again(tmp_path, monkeypatch):
    body = """case "$1" in
*compute_cap*) echo 'Field "compute_cap" is not a valid field to query.'; exit 2;;
--query*) echo 'name, memory.total [MiB], driver_version'; echo 'Tesla K80, 11441 MiB, 470.82.01';;
*) echo 'CUDA Version: 11.4';;
esac"""
    monkeypatch.setenv("PATH", add_tool(tmp_path, "nvidia-smi", body))
    tools = Tools(30)
    gpus, cuda = nvidia_cards(tools)
    assert cards(gpus, "name", "vram_mb", "arch", "driver") == [("Tesla K80", 11441, None, "470.82.01")]
    assert (cuda, tools.problems) == ("11.4", {})


@posix_only
@pytest.mark.parametrize(
    ("body", "seconds", "problem"),
    [
        ("echo Driver/library version mismatch; exit 18", 30, "version mismatch"),
        ("sleep 600", 0.3, "no answer"),
    ],
)
def test_a_tool_that_fails_is_a_fact(tmp_path, monkeypatch, body, seconds, problem):
    monkeypatch.setenv("PATH", add_tool(tmp_path, "nvidia-smi", body))
    tools = Tools(seconds)
    assert nvidia_cards(tools) == ([], None)
    assert problem in tools.problems["nvidia-smi"]


LSPCI = """\
00:1f.3 "Audio device [0403]" "Intel Corporation [8086]" "Alder Lake HD Audio [7ad0]" -r11 "" ""
03:00.0 "VGA compatible controller [0300]" "Advanced Micro Devices, Inc. [AMD/ATI] [1002]" "Navi 31 [Radeon RX 7900 XT/7900 XTX] [744c]" -rc8 "" ""
07:00.0 "VGA compatible controller [0300]" "ASPEED Technology, Inc. [1a03]" "ASPEED Graphics Family [2000]" "" ""
12:00.0 "VGA compatible controller [0300]" "Advanced Micro Devices, Inc. [AMD/ATI] [1002]" "Raphael [164e]" -rc1 "" ""
"""


def test_a_card_that_two_sources_name_differently_is_listed_once():
    by_tool = [{"vendor": "amd", "name": "Radeon RX 7900 XTX", "arch": "gfx1100", "index": 0}]
    gpus = merge_gpus(by_tool, [{"vendor": "amd", "name": "x"}], parse_lspci(LSPCI))
    assert cards(gpus, "name", "integrated", "index") == [
        ("Radeon RX 7900 XTX", False, 0),
        ("Raphael", True, None),
    ]


def test_a_containers_host_cards_are_not_counted():
    card = {"vendor": "nvidia", "name": "NVIDIA A40"}
    assert len(merge_gpus([card], [], [{"vendor": "nvidia"}] * 8)) == 1


@pytest.mark.parametrize(
    ("name", "arch", "integrated"),
    [
        ("AMD Radeon(TM) Graphics", None, True),
        ("AMD Radeon 780M Graphics", None, True),
        ("AMD Radeon Graphics", "gfx1201", False),
        ("AMD Radeon RX 6800M", None, False),
        ("Radeon RX Vega", None, False),
        ("Radeon RX Vega 11 Graphics", None, True),
        ("Intel(R) Arc(TM) Graphics", None, True),
        ("Intel(R) Arc(TM) A770 Graphics", None, False),
        ("Apple M2", None, None),
    ],
)
def test_integrated_cards_are_marked(name, arch, integrated):
    assert is_integrated({"vendor": vendor_of(name), "name": name, "arch": arch}) is integrated
