import shutil
import subprocess
import sys

import pytest

from fixbook.doctor.repair.model import NotDoable, RepairRefused
from fixbook.doctor.repair.packages import requirement_lines
from fixbook.doctor.repair.words import change_lines
from fixbook_kb.problems import FixbookError
from tests.bot.doctor.installs import addon
from tests.bot.doctor.machines import site_of, write
from tests.bot.doctor.repair.bench import contents, step


def test_an_addons_requirements_go_into_a_venv_that_uv_made_and_come_out_again_offline(bench):
    shutil.rmtree(bench.app / "venv")
    subprocess.run(
        [sys.executable, "-m", "uv", "venv", "-q", "--no-config", "-p", sys.executable, bench.app / "venv"],
        check=True,
    )
    bench.install("glaze", "1.0")
    write(site_of(bench.app) / "glaze/__init__.py", "__version__ = 'edited by hand'")
    bench.offer("glaze", "2.0")
    bench.offer("kiln", "1.0", "glaze>=2")
    (addon(bench.app, "Pottery") / "requirements.txt").write_text("kiln  # für Öfen\r\n", encoding="utf-16")
    before = contents(bench.app)

    changes = bench.plan(step("install-addon-requirements", "pottery"))
    assert change_lines(changes, bench.app) == ["Change glaze from 1.0 to 2.0", "Install kiln 1.0"]
    assert contents(bench.app) == before
    bench.apply(changes)
    assert (bench.version("kiln"), bench.version("glaze")) == ("1.0", "2.0")
    assert sorted(path.name for path in site_of(bench.app).glob("*-info")) == [
        "glaze-2.0.dist-info",
        "kiln-1.0.dist-info",
    ]

    shutil.rmtree(bench.wheels)
    bench.undo()
    assert contents(bench.app) == before
    assert bench.version("glaze") == "edited by hand"


def test_the_plan_names_the_app_the_addons_and_the_packages_that_it_would_break(bench):
    bench.install("glaze", "1.0")
    bench.install("vase", "1.0", "glaze<2")
    bench.install("cup", "1.0", "absent")
    bench.offer("glaze", "2.0")
    write(bench.app / "requirements.txt", "glaze==1.0")
    addon(bench.app, "Pottery", "glaze~=1.0")
    plan = bench.plan(step(install=["glaze>=2"])).packages
    assert plan.breaks == ["ComfyUI needs glaze==1.0", "Pottery needs glaze~=1.0", "vase needs glaze<2"]


def test_a_version_that_breaks_nothing_is_chosen_over_the_newest(bench):
    bench.install("glaze", "1.0")
    bench.install("vase", "1.0", "glaze<2")
    bench.offer("glaze", "2.0")
    bench.offer("kiln", "2.0", "glaze>=2")
    bench.offer("kiln", "1.0", "glaze")
    changes = bench.plan(step(install=["kiln"]))
    assert (change_lines(changes, bench.app), changes.packages.breaks) == (["Install kiln 1.0"], [])


@pytest.mark.parametrize("line", ["kiln", "torch==2.9.0"])
def test_requirements_that_need_another_torch_are_refused(bench, line):
    bench.install("torch", "2.5.1+cu124")
    bench.offer("torch", "2.9.0")
    bench.offer("kiln", "1.0", "torch>=2.9")
    addon(bench.app, "Pottery", line)
    with pytest.raises(RepairRefused, match=r"replace torch 2.5.1\+cu124"):
        bench.plan(step("install-addon-requirements", "Pottery"))


def test_a_step_about_torch_itself_still_needs_leave(bench):
    bench.install("torch", "2.5.1+cu124")
    bench.offer("torch", "2.9.0")
    for asked in (step(install=["torch"], upgrade=True), step(remove=["torch"], install=["torch"])):
        with pytest.raises(RepairRefused, match="--replace-torch"):
            bench.plan(asked)
    bench.repair(step(install=["torch"], upgrade=True), replace_torch=True)
    assert bench.version("torch") == "2.9.0"


def test_a_reinstall_keeps_the_version_and_leaves_dependencies_alone(bench):
    bench.install("glaze", "1.0")
    bench.install("kiln", "1.0", "glaze")
    (site_of(bench.app) / "kiln/__init__.py").unlink()
    for name, version in (("kiln", "1.0"), ("kiln", "2.0"), ("glaze", "2.0")):
        bench.offer(name, version, *["glaze"] * (name == "kiln"))
    changes = bench.repair(step(install=["kiln"], reinstall=True))
    assert change_lines(changes, bench.app) == ["Install kiln 1.0 afresh"]
    assert bench.version("kiln") == "1.0"


def test_a_removed_package_leaves_nothing_to_import_and_keeps_what_the_user_put_there(bench):
    bench.install("kiln", "1.0")
    bench.install("glaze", "1.0")
    assert bench.version("kiln") == "1.0"  # This compiles it.
    write(site_of(bench.app) / "glaze/weights.bin", "mine")
    before = contents(bench.app)
    bench.repair(step(remove=["kiln", "glaze", "absent"]))
    assert sorted(contents(site_of(bench.app))) == ["glaze", "glaze/weights.bin"]
    bench.undo()
    assert contents(bench.app) == before


def test_a_package_without_a_list_of_its_files_is_left_alone(bench):
    write(site_of(bench.app) / "kiln-1.0.egg-info/PKG-INFO", "Name: kiln\nVersion: 1.0\n")
    with pytest.raises(NotDoable, match="cannot be put back"):
        bench.plan(step(remove=["kiln"]))


def test_a_download_that_fails_changes_nothing(bench):
    bench.install("kiln", "1.0")
    wheel, before = bench.offer("kiln", "2.0"), contents(bench.app)
    changes = bench.plan(step(install=["kiln>=2"]))
    wheel.unlink()
    with pytest.raises(FixbookError, match=r"(?s)No matching distribution.*as it was before"):
        bench.apply(changes)
    assert contents(bench.app) == before
    assert bench.undo() is None


def test_no_other_python_stands_in_for_the_apps(bench):
    shutil.rmtree(bench.app / "venv")
    with pytest.raises(NotDoable, match="--python"):
        bench.plan(step(install=["kiln"]))


def test_included_files_are_read_once_and_the_folders_own_code_is_left_out():
    files = {
        "a.txt": "-r sub/b.txt\n-e .\n.\nkiln \\\n >=1 # hot\n",
        "sub/b.txt": "-r ../a.txt\n--pre\nglaze",
    }
    assert requirement_lines(["a.txt"], files.__getitem__) == ["kiln   >=1", "--pre", "glaze"]
