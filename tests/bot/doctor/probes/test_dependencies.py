"""Installed packages against what is asked of them."""

import os

from fixbook.doctor.probes.dependencies import clashes, conflicts, distributions, twins, unmet
from fixbook.doctor.probes.requirements import Requirement
from tests.bot.doctor.installs import record


def test_conflicts_twins_and_leftovers(tmp_path):
    site = tmp_path / "site-packages"
    record(site, "numpy", "1.0")
    os.utime(site / "numpy-1.0.dist-info", (0, 0))
    record(site, "numpy", "2.3.0")
    record(site, "numba", "0.60", "numpy (<2.1,>=1.22)", "pytest; extra == 'test'")
    record(site, "onnxruntime", "1.20")
    record(site, "onnxruntime-gpu", "1.19")
    (site / "~orch").mkdir()
    installed, leftovers = distributions([site], {})
    assert conflicts(installed) == [
        {"by": "numba", "package": "numpy", "wants": "<2.1,>=1.22", "has": "2.3.0"}
    ]
    assert twins(installed) == [{"onnxruntime": "1.20", "onnxruntime-gpu": "1.19"}]
    assert leftovers == ["~orch", "numpy-1.0.dist-info"]


def test_a_twin_meets_its_siblings_requirement(tmp_path):
    record(tmp_path, "opencv-python-headless", "4.10")
    assert unmet([Requirement("opencv-python", "")], distributions([tmp_path], {})[0]) == []


def test_of_two_pins_the_app_wins_and_else_the_one_that_is_met(tmp_path):
    record(tmp_path, "numpy", "1.23.0")
    record(tmp_path, "timm", "1.0")
    demands = {
        "": [Requirement("numpy", ">=1.25")],
        "old": [Requirement("numpy", "==1.23.0"), Requirement("timm", "<0.7")],
        "new": [Requirement("timm", ">=1")],
    }
    found = clashes(demands, distributions([tmp_path], {})[0])
    assert [(each["addon"], each["package"], each["rival"]) for each in found] == [
        ("old", "numpy", None),
        ("old", "timm", "new"),
    ]
