"""`fixbook doctor` and `fixbook run`, as a user runs them."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from fixbook.cli.running.exits import read_exit
from fixbook.cli.running.target import accelerate_settings, target_of, trainer_config
from fixbook.doctor import handouts
from fixbook.doctor.script.report import REPORT_NAME, START
from tests.bot.doctor.machines import (
    CRASHING,
    NO_KERNEL,
    gpu_torch,
    make_app,
    posix_only,
    python_of,
    site_of,
    write,
)
from tests.support import run_fixbook


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_app(tmp_path / "app", torch=gpu_torch("NVIDIA GeForce RTX 5080", major=12, result=NO_KERNEL))


def start(code, home, *, python=sys.executable, **options):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-m", "fixbook", "run", "--", python, "-c", code]
    return subprocess.Popen(command, env={**os.environ, "FIXBOOK_HOME": str(home)}, **streams | options)


def test_doctor_prints_findings_and_saves_the_report(app, tmp_path):
    done = run_fixbook("doctor", app, home=tmp_path / "unused")
    assert done.returncode == 0, done.stderr
    assert "cannot compute" in done.stdout and "sm_120" in done.stdout
    assert "app/venv/" in done.stdout.splitlines()[1]  # A full path, since this is not the app's folder.
    assert "Attach that file" in done.stdout
    assert Path(REPORT_NAME).read_text().startswith(START)
    assert not (tmp_path / "unused").exists()


def test_a_healthy_machine_gets_a_few_lines(tmp_path, home):
    app = make_app(tmp_path / "app", torch=gpu_torch("NVIDIA A100"))
    done = run_fixbook("doctor", app, "--output", tmp_path / "out.txt", home=home)
    assert "computes on the GPU" in done.stdout
    assert len(done.stdout.splitlines()) == 5


def test_ask_accepts_the_json(app, home):
    write(Path("env.json"), run_fixbook("doctor", "--python", python_of(app), "--json", home=home).stdout)
    done = run_fixbook("ask", "RuntimeError: no", "--env", "env.json", "--json", home=home)
    environment = json.loads(done.stdout)["environment"]
    assert (environment["app"], environment["packages"]["torch"]) == ("comfyui", "2.5.1+cu124")
    assert not Path(REPORT_NAME).exists()


def test_the_handouts_come_out_unchanged(home):
    assert run_fixbook("doctor", "--script", home=home).stdout == handouts.doctor_script()
    assert run_fixbook("doctor", "--bat", home=home).stdout.encode() == handouts.doctor_bat()


@pytest.mark.parametrize(
    "words", [["doctor", "nowhere"], ["doctor", "--script", "--json"], ["doctor", "--timeout", "0"], ["run"]]
)
def test_bad_usage(home, words):
    done = run_fixbook(*words, home=home)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_success_adds_nothing_and_changes_no_byte(home):
    data = bytes(range(256)) * 12_000
    process = start(
        "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.stderr.buffer.write(b'1%\\r2%')",
        home,
    )
    assert process.communicate(data) == (data, b"1%\r2%")
    assert process.returncode == 0


def test_a_prompt_arrives_before_the_command_ends(home):
    with start("import sys; print('name?', end=''); print(sys.stdin.read())", home) as process:
        assert process.stdout.read(5) == b"name?"
        assert process.communicate(b"x")[0].strip() == b"x"


def test_a_background_child_does_not_keep_it_waiting(home):
    code = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'import sys; sys.stdin.read()'])"
    with start(code, home) as process:
        assert process.wait(60) == 0


@posix_only
def test_a_terminal_stays_a_terminal(home):
    screen, terminal = os.openpty()
    with start(
        "import sys; print(sys.stdout.isatty(), sys.stderr.isatty())", home, stdout=terminal
    ) as process:
        assert process.wait(60) == 0
    assert os.read(screen, 100) == b"True False\r\n"
    os.close(screen)
    os.close(terminal)


def test_a_failure_is_explained_with_the_commands_own_python(app, home):
    done = run_fixbook(
        "run",
        "--",
        python_of(app),
        "-c",
        "print('out'); import torch; torch.ones(device=0).item()",
        home=home,
    )
    assert (done.returncode, done.stdout.strip()) == (1, "out")
    log, _, explanation = done.stderr.partition("fixbook: the command failed with exit status 1")
    assert log.startswith("Traceback")
    assert "RTX 5080" in explanation and "What happened" in explanation and "cu128" in explanation


def test_a_fault_behind_status_0_is_explained_and_the_status_stays(app, home):
    code = "print(\"ModuleNotFoundError: No module named 'cv2'\")"
    done = run_fixbook("run", "--", python_of(app), "-c", code, home=home)
    assert done.returncode == 0
    assert "status 0, but" in done.stderr and "opencv-python" in done.stderr


def test_harmless_noise_behind_status_0_is_left_alone(home):
    noise = "E tensorflow/cuda_dnn.cc:9261] Unable to register cuDNN factory: Attempting to register factory"
    done = run_fixbook(
        "run", "--", sys.executable, "-c", f"print({noise!r}); print('model saved.')", home=home
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_the_trainers_config_is_not_accelerates(tmp_path):
    own, config = write(tmp_path / "a.yaml", "gpu_ids: all"), write(tmp_path / "c.toml", "seed = 1")
    command = ["accelerate", "launch", "--config_file", str(own), "train.py", f"--config_file={config}"]
    assert trainer_config(command) == config


@posix_only
def test_a_crash_is_named(app, home):
    done = run_fixbook("run", "--", python_of(app), "-c", CRASHING, home=home)
    assert done.returncode == 139
    assert "was ended by SIGSEGV" in done.stderr and "died with <Signals.SIGSEGV: 11>" in done.stderr


@posix_only
def test_a_hang_that_ignores_ctrl_c_is_ended_by_a_second(app, home):
    def heed_ctrl_c():
        # A test run that was started in the background inherits an ignored one.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    code = "import os, signal, time; signal.signal(2, lambda *_: os.write(1, b'no\\n')); print('loading'); time.sleep(120)"
    with start(code, home, python=python_of(app), start_new_session=True, preexec_fn=heed_ctrl_c) as process:
        assert process.stdout.readline() == b"loading\n"
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == b"no\n"
        process.send_signal(signal.SIGINT)
        explanation = process.communicate()[1]
    assert process.returncode == 130
    assert b"stopped with Ctrl+C" in explanation and b"RTX 5080" in explanation
    assert b"send the" not in explanation and b"ask people" not in explanation


@posix_only
def test_a_request_to_stop_is_passed_on_and_not_explained(home):
    with start("import time; print(); time.sleep(600)", home) as process:
        process.stdout.readline()
        process.terminate()
        assert process.communicate()[1] == b""
    assert process.returncode == 143


def test_a_command_that_does_not_exist(home):
    done = run_fixbook("run", "--", "no-such-trainer", "--help", home=home)
    assert (done.returncode, done.stderr.strip()) == (127, "fixbook: command not found: no-such-trainer")


@pytest.mark.parametrize("code", [3221225477, -1073741819])
def test_a_windows_status_is_named_in_either_spelling(code):
    outcome = read_exit(code, windows=True)
    assert "0xC0000005, ACCESS_VIOLATION" in outcome.sentence
    assert (outcome.status, outcome.launcher_words) == (
        -1073741819,
        "returned non-zero exit status 3221225477",
    )


@posix_only
@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        (-9, 137, "died with <Signals.SIGKILL: 9>"),
        (137, 137, "died with <Signals.SIGKILL: 9>"),
        (3, 3, None),
        (255, 255, None),
    ],
)
def test_signals_and_a_shells_codes_for_them(code, status, words):
    assert (read_exit(code).status, read_exit(code).launcher_words) == (status, words)


@posix_only
def test_the_python_behind_a_console_script_or_a_shell_script(app):
    python = python_of(app)
    script = write(python.parent / "accelerate", f"#!{python}\n")
    script.chmod(0o755)
    target = target_of(["env", "CUDA_VISIBLE_DEVICES=1", str(script), "launch"], "")
    assert (target.python, target.variables) == (python, {"CUDA_VISIBLE_DEVICES": "1"})
    launcher = write(app / "go.sh", "")
    target = target_of(["sh", str(launcher)], f'  File "{site_of(app)}/torch/x.py", line 1')
    assert (target.python, target.folder, target.launcher) == (python, app, launcher)


def test_accelerates_command_line_replaces_its_saved_config(tmp_path):
    config = write(tmp_path / "c.yaml", "num_processes: 4\ngpu_ids: all\n")
    command = [
        "accelerate",
        "launch",
        "--config_file",
        str(config),
        "--num_processes=1",
        "x.py",
        "--gpu_ids",
        "7",
    ]
    assert accelerate_settings(command, {"use_cpu": True}) == {"num_processes": 1, "gpu_ids": "all"}
