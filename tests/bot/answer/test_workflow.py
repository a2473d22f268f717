"""A workflow or a config beside an error, beside the doctor's report, and on the machine."""

import json

import pytest

import fixbook
from fixbook.__main__ import main
from fixbook.answer.outline.build import outline
from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.report import as_block
from tests.bot.doctor.installs import addon, healthy_install
from tests.bot.doctor.machines import write
from tests.workflows import ADDRESS, AS_RUN, KOHYA, NODE_MAP, WORKFLOW, as_json, png

PICTURE = ("ComfyUI_0001.png", png((b"tEXt", b"workflow\0" + as_json(WORKFLOW))))
NODE_FAILS = "Error occurred when executing LoomWeaver:\n\nlist index out of range"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    app = healthy_install(tmp_path_factory.mktemp("flow") / "ComfyUI")
    write(app / "custom_nodes/ComfyUI-Manager/extension-node-map.json", json.dumps(NODE_MAP))
    addon(app, "ComfyUI-Kiln.disabled")
    return app


@pytest.fixture(scope="module")
def facts(app):
    return examine(app, trial=False)


def ask(book, text=None, *files, env=None):
    return book.ask(fixbook.collect(text=text, files=files), env=env, similar=0)


def words(answer):
    return "\n".join(each.text for section in outline(answer).sections for each in section.passages)


def test_alone_it_says_what_is_needed_and_calls_nothing_missing(book):
    answer = ask(book, None, PICTURE)
    assert (answer.verdict, answer.error, answer.steps, answer.findings) == ("none", None, [], [])
    for expected in ("ComfyUI-Loom", "loom_vae.safetensors", "KilnFire", "--workflow"):
        assert expected in words(answer)


def test_beside_a_report_what_is_lacking_becomes_steps(book, facts):
    answer = ask(book, None, PICTURE, env=as_block(facts))
    assert [(step.kind, step.target) for step in answer.steps] == [
        ("install-addon", "ComfyUI-Loom"),
        ("model-file", "loom_vae.safetensors"),
    ]
    assert "models/vae" in answer.steps[1].text
    assert ADDRESS in answer.steps[1].text
    assert len(answer.findings) == 2


def test_nothing_is_called_missing_that_the_report_may_have_left_out(book, facts):
    partial = {**facts, "models": {}, "install": {**facts["install"], "left_out": {"addons": 3}}}
    answer = ask(book, None, PICTURE, env=as_block(partial))
    assert not answer.findings
    assert words(answer).count("none is called missing") == 2


@pytest.mark.parametrize(
    "error", [NODE_FAILS, "Cannot execute because a node is missing the class_type property.: Node ID '#4'"]
)
def test_the_failing_nodes_pack_is_the_suspect(book, error):
    assert "ComfyUI-Loom" not in [suspect.name for suspect in ask(book, error).suspects]
    answer = ask(book, error, PICTURE)
    assert "ComfyUI-Loom" in [suspect.name for suspect in answer.suspects if "workflow" in suspect.why]
    assert "ComfyUI-Loom" in [step.target for step in answer.steps]


def test_an_error_of_another_kind_keeps_its_own_first_step(book, facts):
    error, report = "torch.OutOfMemoryError: CUDA out of memory.", as_block(facts)
    assert ask(book, error, PICTURE, env=report).steps == ask(book, error, env=report).steps


@pytest.mark.parametrize("turn", [fixbook.Turn(files=[PICTURE]), fixbook.Turn(text=json.dumps(WORKFLOW))])
def test_it_can_come_later_in_a_conversation_which_keeps_no_prompt(book, turn):
    conversation = fixbook.Conversation.begin(book, NODE_FAILS).take(book, turn)
    stored = conversation.model_dump_json()
    assert "marta" not in stored.lower()
    assert fixbook.Conversation.model_validate_json(stored).step.id == "update-addon:comfyui-loom"


def test_a_config_is_no_log_and_its_flaw_is_a_step(book):
    answer = ask(book, None, ("run.toml", (KOHYA + "color_aug = true").encode()))
    assert (answer.error, answer.environment.app) == (None, "kohya_ss")
    assert [step.text for step in answer.steps] == ["Switch color_aug off in the config."]


def test_on_the_machine_the_managers_map_names_the_packs(app, home, tmp_path, capsys):
    flow = write(tmp_path / "flow.json", json.dumps(AS_RUN))
    assert main(["--home", str(home), "fix", str(app), str(flow), "--dry-run", "--json"]) == 0
    steps = [each["step"]["text"] for each in json.loads(capsys.readouterr().out)["passed_over"]]
    assert steps[0].startswith("Switch ComfyUI-Kiln on again")
    assert steps[1].startswith("Move or copy private-base.safetensors into models/diffusion_models")
    assert main(["doctor", str(app), "--workflow", str(flow), "--output", str(tmp_path / "report.txt")]) == 0
    assert "ComfyUI-Kiln, which is installed and switched off" in " ".join(capsys.readouterr().out.split())
    assert main(["doctor", str(app), "--workflow", str(tmp_path / "report.txt")]) == 2
    assert "holds no ComfyUI workflow" in capsys.readouterr().err


def test_given_as_the_diagnostic_report_it_is_not_lost(book, home, tmp_path, capsys):
    assert ask(book, NODE_FAILS, env=json.dumps(WORKFLOW)).steps[0].target == "ComfyUI-Loom"
    flow = write(tmp_path / "flow.json", json.dumps(WORKFLOW))
    assert main(["--home", str(home), "ask", NODE_FAILS, "--env", str(flow)]) == 2
    assert "give it as a SOURCE" in capsys.readouterr().err
