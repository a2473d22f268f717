import pytest

from fixbook.doctor.repair.model import NotDoable
from fixbook.doctor.repair.site import find_site
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.install import Install, InstalledAddon
from tests.bot.doctor.installs import addon
from tests.bot.doctor.repair.bench import contents, step


def test_a_disabled_addon_keeps_its_files_and_comes_back(bench):
    folder, before = addon(bench.app, "ComfyUI-Pottery (1)"), contents(bench.app)
    bench.repair(step("disable-addon", "comfyui_pottery"))
    assert [path.name for path in folder.parent.iterdir()] == ["ComfyUI-Pottery (1).disabled"]
    bench.undo()
    assert contents(bench.app) == before


def test_a_doubled_folder_is_lifted(bench):
    addon(bench.app, "Pottery-main/Pottery-main")
    before = contents(bench.app)
    bench.repair(step("reinstall-addon", "Pottery-main"))
    assert (bench.app / "custom_nodes/Pottery-main/__init__.py").is_file()
    bench.undo()
    assert contents(bench.app) == before


@pytest.mark.parametrize("name", ["../comfy", "..", "", "Other", "Pottery/../../comfy"])
def test_a_name_only_picks_among_the_addons_that_are_there(bench, name):
    addon(bench.app, "Pottery")
    with pytest.raises(NotDoable):
        bench.plan(step("disable-addon", name))


def test_a_generated_step_and_a_steps_own_commands_are_never_acted_on(bench):
    addon(bench.app, "Pottery")
    with pytest.raises(NotDoable, match="language model"):
        bench.plan(step("disable-addon", "Pottery", basis="generated"))
    only_words = step().model_copy(update={"recipe": None, "commands": ["python -m pip install kiln"]})
    with pytest.raises(NotDoable, match="cannot do this"):
        bench.plan(only_words)


def test_an_addon_is_found_by_the_name_that_it_signs_its_lines_with(bench):
    addon(bench.app, "ComfyUI-Pottery")
    site = find_site(bench.app, bundled_apps())
    install = Install(addons=[InstalledAddon(folder="ComfyUI-Pottery")])
    assert site.addon("Pottery", install)[0].name == "ComfyUI-Pottery"
