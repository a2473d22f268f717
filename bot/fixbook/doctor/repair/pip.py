"""pip resolves and fetches packages. It installs them into a store, and never into the app's Python."""

import csv
import json
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fixbook.doctor.probes.dependencies import Installed, distributions
from fixbook.doctor.probes.files import Facts, absolute, children
from fixbook.doctor.probes.interpreter import PYTHON_PROBE, ask_python, environment_of
from fixbook.doctor.probes.processes import TOOL_SECONDS
from fixbook.doctor.probes.requirements import package_name
from fixbook.doctor.repair.model import NotDoable, PackagePlan
from fixbook.doctor.repair.programs import clean_variables, output_of
from fixbook.doctor.repair.swap import Staged, new_files
from fixbook_kb.environment.versions import numbers
from fixbook_kb.problems import FixbookError

_FIRST_WITH_REPORT = (23,)
_WHERE = """
import sysconfig
marked = os.path.exists(os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED"))
tell(prefix=sys.prefix, managed=marked and sys.prefix == sys.base_prefix)
"""


@dataclass(frozen=True)
class AppPython:
    program: Path
    prefix: Path
    folders: list[Path]
    markers: Mapping[str, str]

    @cached_property
    def installed(self) -> Installed:
        return distributions(self.folders, self.markers)[0]

    def install(self, lines: Iterable[str], *options: str, limits: Iterable[str] = (), folder: Path) -> None:
        own = self.installed.get("pip")
        if own and numbers(own.version) >= _FIRST_WITH_REPORT:
            alone = ["-s"] if environment_of(self.program).name == "python_embeded" else []
            pip = [str(self.program), "-B", *alone, "-m", "pip"]
        else:  # uv's environments have none.
            pip = [sys.executable, "-m", "pip", "--python", str(self.program)]
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in (("wanted", lines), ("limits", limits)):
                # With the mark, pip does not guess at the encoding.
                Path(scratch, name).write_text("\n".join(content), encoding="utf-8-sig")
            usual = ["--no-input", "--no-user", "--prefer-binary", "--disable-pip-version-check"]
            files = ["-r", f"{scratch}/wanted", "-c", f"{scratch}/limits"]
            # A pip.py in the app's folder must not stand in for pip.
            output_of(
                "pip", [*pip, "install", *usual, *options, *files], folder, variables={"PYTHONSAFEPATH": "1"}
            )

    def dry_run(
        self, lines: Iterable[str], *options: str, limits: Iterable[str], folder: Path
    ) -> list[Facts]:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "report.json")
            self.install(lines, "--dry-run", "--report", str(path), *options, limits=limits, folder=folder)
            report = json.loads(path.read_bytes())
        if report.get("version") != "1":
            raise FixbookError(
                f"pip {report.get('pip_version')} reports in a form that this fixbook cannot read"
            )
        return list(report["install"])

    def files_of(self, package: str) -> list[Path]:
        """None of a package that lies outside this environment, which a new one merely hides."""
        records = [
            record
            for folder in self.folders
            if self.prefix in folder.parents
            for record in children(folder, "*-info")
            if package_name(record.stem.partition("-")[0]) == package
        ]
        paths = []
        for record in records:
            if not (listing := record / "RECORD").is_file():
                raise NotDoable(
                    f"{package} was installed without a list of its files, so it cannot be put back"
                )
            rows = csv.reader(listing.read_text(encoding="utf-8", errors="surrogateescape").splitlines())
            paths += [*(absolute(record.parent / row[0]) for row in rows if row), *record.rglob("*")]
        # Compiled files go with their sources, and Python makes them again.
        return [path for path in paths if self.prefix in path.parents and path.parent.name != "__pycache__"]


def app_python(program: Path | None) -> AppPython:
    if not program:
        raise NotDoable("the app's own Python was not found; name it with --python")
    facts, outcome = ask_python(program, PYTHON_PROBE + _WHERE, 4 * TOOL_SECONDS, clean_variables())
    if "prefix" not in facts:
        raise NotDoable(f"the app's Python does not start: {outcome.problem}")
    if facts["managed"]:
        raise NotDoable(f"{program} belongs to the system, which manages its packages itself")
    return AppPython(program, absolute(facts["prefix"]), list(map(absolute, facts["path"])), facts["markers"])


def pin_of(item: Facts) -> str:
    """What fetches exactly this item of pip's report."""
    name, source = item["metadata"]["name"], item["download_info"]
    if not item.get("is_direct"):
        return f"{name}=={item['metadata']['version']}"
    url = (
        f"{vcs['vcs']}+{source['url']}@{vcs['commit_id']}"
        if (vcs := source.get("vcs_info"))
        else source["url"]
    )
    return f"{name} @ {url}" + (
        f"#subdirectory={source['subdirectory']}" if source.get("subdirectory") else ""
    )


def stage_packages(plan: PackagePlan, python: AppPython, store: Path) -> Staged:
    if plan.pins:
        options = ["--no-deps", "--ignore-installed", "--no-compile", "--prefix", str(new_files(store))]
        python.install([*plan.options, *plan.pins], *options, folder=plan.folder)
    sites = [
        new_files(store) / each.relative_to(python.prefix)
        for each in python.folders
        if python.prefix in each.parents
    ]
    fetched = distributions(sites, python.markers)[0]
    if lacking := [each.name for each in plan.changes if each.after and each.name not in fetched]:
        raise FixbookError(f"pip did not put {lacking[0]} where this Python would find it")
    return Staged(
        python.prefix, store, [path for each in plan.changes for path in python.files_of(each.name)]
    )
