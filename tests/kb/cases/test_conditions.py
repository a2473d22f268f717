"""Conditions against what is known of a machine."""

import pytest

from fixbook_kb.cases.conditions import check, parse_condition
from fixbook_kb.environment.model import Environment, Gpu
from fixbook_kb.environment.questions import with_replies
from fixbook_kb.environment.read import read_environment


def machine(facts):
    return with_replies(Environment(), facts)


@pytest.mark.parametrize(
    ("facts", "condition", "state"),
    [
        ({"python": "3.10.6"}, "python <= 3.10", "holds"),
        ({"python": "3.9.1"}, "python >= 3.10", "contradicted"),
        ({"python": "3.10"}, "python >= 3.10.9", "unknown"),
        ({"packages.torch": "2.10.0+cu128"}, "packages.torch > 2.9", "holds"),
        (
            {"packages.huggingface_hub": "0.26.1"},
            "packages.huggingface_hub not in 0.25, 0.26",
            "contradicted",
        ),
        ({"driver": "6.16.6"}, "driver < 525", "unknown"),
        ({"os": "macos"}, "gpu.vendor == nvidia", "contradicted"),
        ({"os": "macos"}, "backend == zluda", "contradicted"),
        ({"os": "windows"}, "wsl == yes", "contradicted"),
        ({"os": "linux"}, "container == yes", "unknown"),
        ({"backend": "zluda"}, "gpu.vendor == amd", "holds"),
        ({"backend": "directml"}, "os != macos", "holds"),
        ({"backend": "directml"}, "gpu.vendor == amd", "unknown"),
        ({"backend": "mps"}, "os == macos", "holds"),
        ({"backend": "rocm"}, "gpu.capability >= 10", "contradicted"),
        ({"gpu.vendor": "nvidia"}, "backend in zluda, rocm", "contradicted"),
        ({"gpu.vendor": "nvidia"}, "gpu.capability >= 10", "unknown"),
        ({"gpu.vendor": "nvidia"}, "gpu.arch has gfx", "contradicted"),
        ({"gpu.vendor": "amd"}, "gpu.capability >= 10", "contradicted"),
        ({"gpu.vendor": "amd"}, "gpu.arch in gfx1031, gfx1032", "unknown"),
        ({"gpu.vendor": "amd"}, "backend == zluda or gpu.vendor == amd", "holds"),
        ({"gpu.name": "RTX 5090"}, "gpu.capability >= 10", "holds"),
        ({"gpu.name": "gtx1660 super"}, "gpu.name has GTX 16, T1000", "holds"),
        ({"packages.torch": "2.5.1+cpu"}, "torch.cuda >= 11", "contradicted"),
        ({"packages.torch": "2.3.1+cu118"}, "gpu.vendor == nvidia", "unknown"),
        ({"packages.torch": "2.3.1+cu118"}, "backend == zluda", "unknown"),
        ({"packages.torch": "2.3.1+cu118"}, "backend == rocm", "contradicted"),
        ({"app": "swarmui"}, "app == comfyui", "unknown"),
        ({"app": "forge"}, "app in a1111, forge", "holds"),
        ({"env.CUDA_VISIBLE_DEVICES": "-1"}, "env.CUDA_VISIBLE_DEVICES == -1", "holds"),
    ],
)
def test_a_condition_is_decided_by_facts_and_by_what_they_imply(facts, condition, state):
    assert check(condition, machine(facts)).state == state


def test_a_check_explains_itself():
    environment = read_environment(
        ["pytorch version: 2.5.1+cu118\nDevice: cuda:0 AMD Radeon RX 6800 [ZLUDA] : native"]
    )
    assert check("packages.torch >= 2.4", environment)[:3] == ("holds", "log", "you have torch 2.5.1+cu118")
    assert check("backend == zluda", environment).explanation == "you are on ZLUDA"


def test_an_alternative_is_contradicted_only_as_firmly_as_its_weakest_part():
    environment = read_environment(["[WinError 5]\nmy 3060"], prose="my 3060")
    assert check("os == linux", environment).origin == "log"
    assert check("os == linux or gpu.capability < 7", environment)[:2] == ("contradicted", "prose")
    assert check("os == linux or app == forge or python < 3", environment).unknown_facts == ("app", "python")


def test_what_is_only_usual_weighs_no_more_than_prose():
    assert check("os == windows", machine({"backend": "zluda"}))[:2] == ("holds", "prose")
    assert check("os != macos", machine({"backend": "zluda"}))[:2] == ("holds", "reply")


def test_a_log_overrules_prose_through_what_it_implies():
    environment = read_environment(["my 3060\nHIP out of memory. Tried to allocate"], prose="my 3060")
    assert check("gpu.vendor == amd", environment)[:2] == ("holds", "log")
    assert check("gpu.capability >= 8", environment)[:2] == ("contradicted", "log")


def test_built_in_graphics_do_not_count_beside_a_card():
    environment = Environment(gpus=[Gpu(vendor="amd", integrated=True), Gpu(vendor="nvidia", arch="sm_89")])
    assert check("gpu.vendor == nvidia", environment).state == "holds"
    assert check("gpu.count >= 2", environment).state == "unknown"


def test_built_in_graphics_alone_in_a_log_rule_nothing_out():
    environment = Environment(gpus=[Gpu(vendor="intel", integrated=True)], origins={"gpus": "log"})
    assert check("gpu.vendor == nvidia", environment).origin == "prose"


def test_two_cards_in_a_cut_list_are_at_least_two():
    environment = Environment(gpus=[Gpu(vendor="nvidia"), Gpu(vendor="nvidia")])
    assert [check(f"gpu.count == {count}", environment).state for count in (1, 2)] == [
        "contradicted",
        "unknown",
    ]


@pytest.mark.parametrize(
    "text", ["os", "os = linux", "os == bsd", "colour == red", "python >= new", "os < linux"]
)
def test_a_malformed_condition_is_refused(text):
    with pytest.raises(ValueError, match=r"\w"):
        parse_condition(text)
