"""A real folder is examined, and its report is given with an error."""

import json
import socket

import pytest

from fixbook.answer.findings import examined
from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.report import as_block
from fixbook_kb.advice.fit import MAX_STEP_LENGTH
from fixbook_kb.advice.machine import Machine
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.environment.findings.install.flaw import install_checks
from fixbook_kb.environment.readers.doctor import read_doctor
from fixbook_kb.problems import BadInput
from tests.bot.doctor.installs import addon, healthy_install, lora, put, record, safetensors
from tests.bot.doctor.machines import site_of, write

FRAME = '  File "/apps/ComfyUI/{}", line 3, in <module>\n'


def traceback(error, *paths):
    return "Traceback (most recent call last):\n" + "".join(map(FRAME.format, paths or ["nodes.py"])) + error


def flaws_in(report):
    return examined(Machine(read_doctor(report), bundled_apps()))


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    return examine(healthy_install(tmp_path_factory.mktemp("well") / "ComfyUI"), trial=False)


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    app = healthy_install(tmp_path_factory.mktemp("ill") / "ComfyUI")
    write(app / "requirements.txt", "numpy>=1.25\nav\n")
    addon(app, "ComfyUI-Needy", "opencv-python\n")
    addon(app, "ComfyUI-Pinned", "numpy==1.23.5\neinops\n")
    addon(app, "Deep-main/Deep-main")
    addon(app, "ComfyUI-Fine (1)")
    addon(app, "Off.disabled", "absent\n")
    put(app / "models/loras/half done.safetensors", safetensors(lora(768))[:-99])
    put(app / "models/vae/page.safetensors", b"<!DOCTYPE html>")
    put(app / "models/checkpoints/stray.safetensors", safetensors(lora(768)))
    record(site_of(app), "onnxruntime", "1.20.0")
    record(site_of(app), "onnxruntime-gpu", "1.19.0")
    record(site_of(app), "numba", "0.56.0", "numpy<1.24")
    (site_of(app) / "~umpy").mkdir()
    write(app / "img/cat/a.png", "")
    with socket.create_server(("127.0.0.1", 0)) as server:
        line = f"python main.py --lowvram --medvram --port {server.getsockname()[1]}"
        options = {
            "launcher": write(app / "go", line),
            "config": write(app / "c.toml", "train_data_dir='img'"),
        }
        return as_block(examine(app, trial=False, **options))


def test_a_healthy_install_has_no_flaw_and_names_no_model(healthy):
    report = as_block(healthy)
    environment = read_doctor(report)
    assert flaws_in(report) == []
    assert "private" not in report
    assert (environment.app_version, environment.edition, environment.install.branch) == (
        "0.3.64",
        "git",
        "master",
    )
    assert environment.install.model_files("SDXL\\Private-Style.safetensors") == [("lora", "lora", "sdxl")]
    assert environment.install.model_files("absent.safetensors") == []


def test_every_flaw_is_found_and_has_a_step(broken):
    found = flaws_in(broken)
    assert [each.flaw.name for each in found] == [
        *("flag", "app-missing", "doubled", "addon-missing", "addon-missing-pinned", "model-broken"),
        *("model-broken", "model-misplaced", "training-no-repeats", "duplicate", "clash", "twins"),
        *("conflict", "leftovers", "port", "edited"),
    ]
    for each in found:
        assert each.steps
        for step in each.steps:
            assert len(step.text) <= MAX_STEP_LENGTH and "{" not in step.text + step.why + " ".join(
                step.commands
            )


def test_each_check_names_a_case_that_exists(book):
    assert [
        check.case for check in install_checks().values() if check.case and not book.case(check.case)
    ] == []


@pytest.mark.parametrize(
    ("report", "suspect", "kind", "words"),
    [
        (
            traceback("ModuleNotFoundError: No module named 'cv2'", "custom_nodes/ComfyUI-Needy/__init__.py"),
            "ComfyUI-Needy",
            "install-requirements",
            "ComfyUI-Needy/requirements.txt",
        ),
        (
            traceback("ModuleNotFoundError: No module named 'einops'", "custom_nodes/ComfyUI-Pinned/a.py"),
            "ComfyUI-Pinned",
            "install-package",
            "pip install einops",
        ),
        (
            traceback("ModuleNotFoundError: No module named 'av'"),
            "ComfyUI",
            "install-requirements",
            "-r requirements",
        ),
        (
            "Loading models/vae/page.safetensors\n"
            + traceback("safetensors_rust.SafetensorError: Error while deserializing header: HeaderTooLarge"),
            "page.safetensors",
            "model-file",
            "Sign in",
        ),
        (
            traceback(
                "RuntimeError: ERROR: Could not detect model type of: /x/checkpoints/stray.safetensors"
            ),
            "stray.safetensors",
            "model-file",
            "folder loras",
        ),
        (
            "ckpt_name: private-base.safetensors\nlora_name: private-style.safetensors\n"
            + traceback("RuntimeError: shape '[640, 768]' is invalid for input of size 1310720"),
            "private-style.safetensors",
            "model-file",
            "SD 1.5",
        ),
        (
            traceback(
                "FileNotFoundError: [Errno 2] No such file or directory: '/x/custom_nodes/Deep-main/__init__.py'"
            ),
            "Deep-main",
            "install-addon",
            "Deep-main/Deep-main",
        ),
        ("main.py: error: unrecognized arguments: --medvram", "--medvram", "setting", "Remove --medvram"),
        (
            traceback("AttributeError: module 'onnxruntime' has no attribute 'InferenceSession'"),
            "onnxruntime-gpu",
            "change-package-version",
            "onnxruntime-gpu==1.19.0",
        ),
    ],
    ids=["addon", "pinned-addon", "app", "model", "misplaced", "family", "doubled", "flag", "twins"],
)
def test_the_flaw_that_the_error_involves_comes_first(book, broken, report, suspect, kind, words):
    answer = book.ask(report, env=broken)
    step = answer.steps[0]
    assert (answer.suspects[0].name, step.kind) == (suspect, kind)
    assert words in " ".join([step.text, *step.commands])
    assert step.id not in [each.id for each in book.ask(report, env=broken, ruled_out=[step.id]).steps]


def test_lack_of_memory_in_an_addon_is_not_blamed_on_its_requirements(book, broken):
    error = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
    answer = book.ask(traceback(error, "custom_nodes/ComfyUI-Needy/a.py"), env=broken)
    assert answer.steps[0].kind == "less-memory"
    assert any("Install the requirements of ComfyUI-Needy" in finding.text for finding in answer.findings)


def test_a_report_alone_gets_the_gravest_steps(book, broken):
    answer = book.ask(broken)
    assert [step.id for step in answer.steps[:2]] == ["remove-flag:medvram", "install-requirements"]
    assert (len(answer.steps), len(answer.findings)) == (5, 8)
    assert "8 more" in answer.notices[-1]


def test_nothing_that_a_report_makes_up_gets_into_a_command(healthy):
    install = {
        "edited": ["a; rm x"],
        "unknown_flags": ["--a; rm x"],
        "conflicts": [
            {"by": "rm-x", "package": "rm-y"},
            {"by": "rm-z", "package": "numpy", "wants": "; rm x"},
        ],
        "twins": [{"onnxruntime": "1", "onnxruntime-gpu": "1; rm x"}],
        "addons": [{"folder": "a; rm {x}", "unmet": [{"package": "rm-x"}]}],
    }
    found = flaws_in(json.dumps({**healthy, "install": install}))
    assert len(found) == 5
    assert [command for each in found for step in each.steps for command in step.commands] == []


def test_a_damaged_install_section_is_named(healthy):
    with pytest.raises(BadInput, match=r"install\.addons"):
        read_doctor(json.dumps({**healthy, "install": {"addons": 3}}))


def test_the_flag_that_was_meant_comes_before_removing_the_unknown_one(book, tmp_path):
    app = healthy_install(tmp_path / "ComfyUI")
    report = examine(app, trial=False, launcher=write(app / "go", "python main.py --low-vram"))
    steps = book.ask(f"main.py: error: unrecognized arguments: --low-vram\n{as_block(report)}").steps
    assert "--lowvram" in steps[0].text
    assert steps[1].id == "remove-flag:low-vram"


def test_the_doctor_and_a_rule_do_not_both_say_to_free_the_port(book, broken):
    steps = book.ask(f"OSError: [Errno 98] Address already in use\n{broken}").steps
    assert sum("other copy" in step.text for step in steps) == 1


def test_an_edited_file_is_the_cause_only_of_an_error_that_is_raised_in_it(book, broken):
    def first(path):
        return book.ask(traceback("KeyError: 'lamp'", path) + f"\n{broken}").steps[0]

    (edited, *_) = read_doctor(broken).install.edited
    assert "git stash" in first(edited).text
    assert "git stash" not in first("elsewhere.py").text


@pytest.mark.parametrize(("raised_in", "is_cause"), [("numba", True), ("einops", False)])
def test_a_conflict_is_the_cause_where_one_package_fails_over_the_other(book, healthy, raised_in, is_cause):
    conflict = {"by": "numba", "package": "numpy", "wants": "<1.24", "has": "2.1.0"}
    report = as_block({**healthy, "install": {"conflicts": [conflict]}})
    paths = ("main.py", f"venv/lib/python3.11/site-packages/{raised_in}/core.py")
    log = traceback("ImportError: cannot import name 'wick' from 'numpy'", *paths)
    assert (":conflict-" in book.ask(log, env=report).steps[0].id) == is_cause
