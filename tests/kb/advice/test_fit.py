"""A fix on machines that are known, unknown, or of another kind."""

import pytest

from fixbook_kb.advice.fit import Fitter
from fixbook_kb.advice.lint import step_problems
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.cases.identity import fix_id
from fixbook_kb.cases.model import Case
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.questions import with_replies
from tests.library import case_values

SETTING = {"kind": "setting", "text": "Fill it."}


def case_with(*fixes, **fields):
    fixes = [{"id": f"fix-{n}", "outcome": "suggested", **fix} for n, fix in enumerate(fixes)]
    return Case.model_validate(case_values(**{"format": 2, "fixes": fixes, **fields}))


def advice(case, facts=None, *, votes=None, **fields):
    machine = Machine(with_replies(Environment(), facts or {}), bundled_apps())
    return advise(case, Fitter(machine, **fields), votes or {})


def test_each_app_and_edition_gets_its_own_words_under_one_step_id():
    case = case_with({"do": "update-app"})
    [portable] = advice(case, {"app": "comfyui", "edition": "portable"})
    [git] = advice(case, {"app": "comfyui", "edition": "git", "os": "linux"})
    [unknown] = advice(case)
    assert "update_comfyui.bat" in portable.text
    assert "git pull" in git.commands
    assert (unknown.commands, unknown.doubts[0]) == ([], "app")
    assert portable.step_id == git.step_id == unknown.step_id == "update-app"


def test_a_flag_goes_only_to_apps_that_have_it():
    case = case_with({"do": "add-flag", "flag": "--disable-cuda-malloc"})
    assert advice(case, {"app": "onetrainer"}) == []
    assert advice(case)[0].text.startswith("If you use ComfyUI")


def test_a_purpose_becomes_the_apps_own_flag():
    case = case_with({"do": "add-flag", "flag": "cpu"})
    flags = [advice(case, {"app": app})[0].target for app in ("comfyui", "forge")]
    assert flags == ["--cpu", "--always-cpu --skip-torch-cuda-test"]


def test_an_unknown_condition_is_said_and_asked_about():
    case = case_with({**SETTING, "conditions": ["os == windows"], "commands": ["export A=1"]})
    [unsure] = advice(case)
    assert (unsure.text, unsure.commands, unsure.doubts) == (
        "If you are on Windows: Fill it.",
        ["set A=1"],
        ["os"],
    )
    assert advice(case, {"os": "windows"})[0].text == "Fill it."
    assert advice(case, {"os": "linux"}) == []


def test_a_case_that_is_only_possible_does_not_assume_the_card():
    case = case_with(SETTING, conditions=["gpu.vendor == amd"])
    assert advice(case, is_proven=False)[0].text == "If your card is from AMD: Fill it."
    assert advice(case)[0].text == "Fill it."


def test_a_fix_for_one_app_of_many_goes_below_those_for_all():
    case = case_with({**SETTING, "conditions": ["app == kohya_ss"]}, SETTING)
    assert [each.fix.id for each in advice(case)] == ["fix-1", "fix-0"]
    assert [each.fix.id for each in advice(case, {"app": "kohya_ss"})] == ["fix-0", "fix-1"]


def test_without_the_card_torch_is_not_even_removed():
    commands = ["pip uninstall -y torch", "pip install {gpu_torch}"]
    [only] = advice(case_with({**SETTING, "commands": commands, "otherwise": "See pytorch.org."}))
    assert (only.text, only.commands, only.doubts[0]) == ("See pytorch.org.", [], "gpu.capability")


def test_an_unknown_system_gets_both_ways_to_set_a_variable():
    [only] = advice(case_with({**SETTING, "commands": ["export A=1"]}))
    assert "On Windows, type: set A=1" in only.text
    assert only.commands == []


def test_the_message_chooses_the_fix():
    case = case_with({**SETTING, "when": "gbk"}, {**SETTING, "unless": "gbk"})
    assert [[each.fix.id for each in advice(case, error=error)] for error in ("'gbk' codec", "0x92", None)] == [["fix-0"], ["fix-1"], ["fix-0", "fix-1"]]  # fmt: skip


def test_an_old_confirmation_and_votes_do_not_lift_an_edit_above_an_update():
    case = case_with({"do": "update-app"}, {"kind": "edit-code", "text": "Edit it.", "outcome": "confirmed"})
    votes = {fix_id(case, case.fixes[1]): 9}
    assert advice(case, votes=votes)[0].step_id == "update-app"


@pytest.mark.parametrize("change", [{}, {"id": "kettle-new", "aliases": ["kettle-empty"]}])
def test_votes_survive_rewording_and_renaming(change):
    before = case_with(SETTING, SETTING)
    after = case_with({**SETTING, "text": "Pour water in."}, SETTING, **change)
    votes = {fix_id(before, before.fixes[0]): -3}
    assert [each.fix.id for each in advice(after, votes=votes)] == ["fix-1", "fix-0"]


def test_a_format_1_fix_keeps_its_released_id_and_gets_a_kind():
    old = Case.model_validate(case_values(fixes=[{"text": "Update the app.", "outcome": "suggested"}]))
    written = case_with({"id": fix_id(old, old.fixes[0]), "do": "update-app"})
    assert fix_id(old, old.fixes[0]) == fix_id(written, written.fixes[0]) == "002f9793"
    assert old.fixes[0].step_kind == "update-app"


@pytest.mark.parametrize(
    ("fix", "problem"),
    [
        ({"text": "Fill it."}, "kind: write one"),
        ({**SETTING, "commands": ["pip uninstall -y torch"]}, "installed again"),
        ({**SETTING, "commands": ["pip install --force-reinstall torch"]}, "replaces NumPy"),
        ({**SETTING, "commands": ["export A={gfx_override|10.3.0}"]}, "guesses at the machine"),
        ({**SETTING, "commands": ["pip install {gpu_torch}"]}, "otherwise"),
        ({**SETTING, "text": "If the message says tea, fill it."}, "`when`"),
        ({**SETTING, "text": "Run fill.bat."}, "linux lacks"),
        ({**SETTING, "text": "In OneTrainer, fill it."}, "names onetrainer"),
        ({**SETTING, "text": "Use --no-half-vae.", "conditions": ["app == forge"]}, "forge has no --no-half-vae"),
        ({"do": "add-flag", "flag": "--invented"}, "no profile lists"),
        ({"kind": "update-app", "text": "Update."}, "the profile has the words"),
        ({**SETTING, "text": "Fill it. " * 40}, "the limit is 300"),
        ({**SETTING, "beyond_pins": True}, "warning"),
    ],
)  # fmt: skip
def test_lint_refuses(fix, problem):
    assert problem in " ".join(step_problems(case_with(fix), bundled_apps()))
    assert list(step_problems(case_with(SETTING), bundled_apps())) == []


def test_a_machine_without_a_card_gets_no_fix_for_one():
    case = case_with({**SETTING, "conditions": ["gpu.vendor == amd"]}, {"do": "add-flag", "flag": "cpu"})
    fitter = Fitter(Machine(Environment(app="comfyui", gpu_count=0), bundled_apps()))
    assert [each.target for each in advise(case, fitter, {})] == ["--cpu"]
    assert len(advice(case, {"app": "comfyui"})) == 2


def test_a_remark_gives_way_to_the_condition_and_the_action():
    case = case_with({"do": "update-app", "text": "Old. " * 40, "conditions": ["gpu.vendor == amd"]})
    [known], [unknown] = advice(case, {"gpu.vendor": "amd"}), advice(case)
    assert known.text.startswith("Old.")
    assert unknown.text.startswith("If your card is from AMD: Update")


def test_a_remark_about_the_action_follows_it():
    [step] = advice(case_with({"do": "update-app", "text": "This takes a minute."}))
    assert step.text.startswith("Update") and step.text.endswith(". This takes a minute.")


def test_a_card_that_rules_out_a_mac_does_not_choose_the_shell():
    case = case_with({"do": "set-variable", "variable": "KETTLE=1"})
    assert advice(case, {"gpu.vendor": "nvidia"})[0].commands == []
    assert advice(case, {"gpu.vendor": "nvidia", "os": "windows"})[0].commands == ["set KETTLE=1"]


def test_lint_refuses_a_variable_that_needs_quotes():
    case = case_with({"do": "set-variable", "variable": "KETTLE=fill it"})
    assert "fixes[0].variable" in " ".join(step_problems(case, bundled_apps()))


def test_not_for_drops_a_fix_only_where_it_is_known_to_hold():
    case = case_with({**SETTING, "not_for": ["os == macos"]})
    assert advice(case, {"os": "macos"}) == []
    assert [(each.text, each.doubts) for each in advice(case)] == [("Fill it.", [])]


def test_conditions_and_a_texts_own_if_make_one_sentence():
    conditions = ["os != macos", "os == windows", "gpu.vendor == amd"]
    [step] = advice(case_with({**SETTING, "text": "If it is empty, fill it.", "conditions": conditions}))
    assert step.text == "If you are on Windows, your card is from AMD and it is empty, fill it."


def test_words_do_not_advise_a_version_that_the_commands_may_not_install():
    command = "python -m pip install torch==2.4.1 --index-url {torch_index}"
    case = case_with({**SETTING, "commands": [command], "otherwise": "Install torch 2.4.1."})
    assert advice(case, {"app": "comfyui"}) == []
    assert advice(case)[0].text == "Install torch 2.4.1."


def test_apt_is_not_printed_for_a_distribution_whose_name_for_the_package_is_unknown():
    case = case_with({**SETTING, "commands": ["sudo apt install libkettle1"]})
    assert advice(case, {"distro": "debian"})[0].commands == ["sudo apt install libkettle1"]
    assert advice(case, {"distro": "arch"})[0].commands == []


def test_the_manager_is_not_reinstalled_with_itself():
    case = case_with({"do": "reinstall-addon"})
    [step] = advice(case, {"app": "comfyui"}, captures={"addon": "ComfyUI-Manager"})
    assert "in the Manager" not in step.text
