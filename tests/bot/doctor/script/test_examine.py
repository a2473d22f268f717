"""The report on a whole install, and the file that holds it."""

import json

from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.report import REPORT_NAME, as_block, summary
from fixbook_kb.environment.readers.doctor import read_doctor
from tests.bot.doctor.installs import addon, healthy_install, put
from tests.bot.doctor.machines import make_app, run_script, write


def test_a_huge_broken_install_still_gives_a_report_that_can_be_read(tmp_path):
    app, stages = make_app(tmp_path / "app"), []
    for number in range(300):
        addon(app, f"a-pack-with-a-long-name-{number}", "".join(f"absent-package-{n}>=1\n" for n in range(9)))
        put(app / f"models/loras/{number}.safetensors", b"")
    report = examine(app, trial=False, progress=stages.append)
    install = read_doctor(as_block(report)).install
    assert len(install.addons) + install.left_out["addons"] == install.model_count == 300
    assert "The report has no room for 270 more of: bad_models." in summary(report)
    assert {"Add-ons: 300 of 300", "Model files: 300 of 300"} <= set(stages)


def test_the_script_saves_the_apps_log_and_touches_nothing(tmp_path):
    app = healthy_install(tmp_path / "app")
    write(app / "user/comfyui.log", "OSError: /home/jane/x\n")
    config = write(app / "c.json", json.dumps({"train_data_dir": "gone"}))
    before = {path: path.lstat().st_mtime_ns for path in app.rglob("*")}
    done = run_script(app, "--training", config, cwd=tmp_path)
    assert "training settings (1)" in done.stdout and "user/comfyui.log" in done.stdout
    assert (tmp_path / REPORT_NAME).read_text().startswith("OSError: /home/<user>/x\n")
    assert {path: path.lstat().st_mtime_ns for path in app.rglob("*")} == before
