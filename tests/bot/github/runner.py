"""Enough of a workflow runner for `action.yml`: its scripts run as they are, and its `uses` have stand-ins."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, field

import yaml

from fixbook_index.encoders.hub import TOKENIZER, model_file
from tests.bot.github.scripted import WORKFLOW_TOKEN
from tests.bot.github.tools import program
from tests.support import ROOT, missing

ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
# pip builds the real wheel, and finds the dependencies among those of the tests, not on the network.
_OFFLINE = {
    "PYTHONPATH": sysconfig.get_path("purelib"),
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards.
    "HF_HUB_OFFLINE": "1",
}


@dataclass
class Run:
    status: int = 0
    log: str = ""
    summary: str = ""
    outputs: dict = field(default_factory=dict)


class Runner:
    def __init__(self, folder, github):
        if not importlib.util.find_spec("hatchling"):
            missing("hatchling, to build the wheel")
        self.workspace, self._temp, self._cache = folder / "workspace", folder / "temp", folder / "cache"
        self._github, self._runs = github, 0
        self.workspace.mkdir()
        # As if an earlier run had downloaded the model.
        model = model_file(TOKENIZER).parents[2]
        shutil.copytree(model / "snapshots", self._cache / "fixbook-0/models" / model.name / "snapshots")

    def run(self, event, **inputs):
        """Only the installation is kept from one run to the next, to save time."""
        self._runs += 1
        shutil.rmtree(self._temp / "fixbook-cache", ignore_errors=True)
        self._temp.mkdir(exist_ok=True)
        (self._temp / "event.json").write_text(json.dumps(event[1]), encoding="utf-8")
        (summary := self._temp / "summary").write_bytes(b"")
        self._context = {
            "github.token": WORKFLOW_TOKEN,
            "github.repository": self._github.repo,
            "github.api_url": self._github.api_url,
            "github.run_id": str(self._runs),
            "github.run_attempt": "1",
            "runner.temp": str(self._temp),
        }
        given = {name: self._fill(each["default"]) for name, each in ACTION["inputs"].items()} | inputs
        self._context |= {f"inputs.{name}": value for name, value in given.items()}
        run = Run()
        for step in ACTION["runs"]["steps"]:
            is_installed = step.get("name") == "Install fixbook" and (self._temp / "fixbook-venv").exists()
            if self._is_due(step.get("if", ""), run) and not is_installed:
                outputs = self._script(step, event[0], run) if "run" in step else self._stand_in(step)
                self._context |= {f"steps.{step.get('id')}.outputs.{k}": v for k, v in outputs.items()}
        run.summary = summary.read_text(encoding="utf-8")
        run.outputs = {name: self._fill(each["value"]) for name, each in ACTION["outputs"].items()}
        return run

    def _fill(self, text):
        def value(found):
            return (
                self._context.get(found[1], "") if found[1].startswith("steps.") else self._context[found[1]]
            )

        return re.sub(r"\$\{\{ (\S+) \}\}", value, text)

    def _is_due(self, condition, run):
        terms = set(filter(None, condition.split(" && ")))
        tests = [re.fullmatch(r"(\S+) == '(.*)'", term).groups() for term in terms - {"always()"}]
        return (not run.status or "always()" in terms) and all(self._context[k] == v for k, v in tests)

    def _script(self, step, event_name, run):
        (output := self._temp / "output").write_bytes(b"")
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": self._github.api_url,
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": str(self._temp / "event.json"),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_STEP_SUMMARY": str(self._temp / "summary"),
            "GITHUB_WORKSPACE": str(self.workspace),
            "RUNNER_TEMP": str(self._temp),
            **{name: self._fill(value) for name, value in step.get("env", {}).items()},
        }
        done = subprocess.run(
            [
                program(step["shell"]),
                "--noprofile",
                "--norc",
                "-eo",
                "pipefail",
                "-c",
                self._fill(step["run"]),
            ],
            cwd=self._fill(step.get("working-directory", str(self.workspace))),
            env=os.environ | _OFFLINE | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=600,
        )
        run.status, run.log = run.status or done.returncode, run.log + done.stdout
        return dict(line.split("=", 1) for line in output.read_text(encoding="utf-8").splitlines())

    def _stand_in(self, step):
        name, given = step["uses"].partition("@")[0], {k: self._fill(str(v)) for k, v in step["with"].items()}
        if name == "actions/setup-python":
            return {"python-path": sys.executable}
        if name == "actions/cache/restore":
            shutil.copytree(max(self._cache.glob(given["restore-keys"] + "*")), given["path"])
        else:
            assert name == "actions/cache/save"
            shutil.copytree(given["path"], self._cache / given["key"])
        return {}
