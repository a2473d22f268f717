"""`fixbook doctor`: inspect this machine, or print the doctor for one that has no fixbook."""

import argparse
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from fixbook.doctor import handouts
from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.probes.files import Facts, absolute
from fixbook.doctor.probes.interpreter import python_in
from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.options import add_arguments, chosen_targets
from fixbook.doctor.script.report import about_log, as_json, save, summary, where_it_is, with_log
from fixbook.doctor.script.status import status_line
from fixbook_kb.problems import BadInput, FixbookError

if TYPE_CHECKING:
    from fixbook_kb.logs.documents import Workflow


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)
    parser.add_argument(
        "--workflow",
        type=Path,
        metavar="FILE",
        help="also check that a ComfyUI workflow has its packs and models",
    )
    handout = parser.add_mutually_exclusive_group()
    handout.add_argument("--script", action="store_true", help="print the stand-alone script")
    handout.add_argument("--bat", action="store_true", help="print the script as a .bat file for Windows")


def run(arguments: argparse.Namespace) -> int:
    if arguments.script or arguments.bat:
        return _hand_out(arguments)
    try:
        folder, python = chosen_targets(arguments)
    except ValueError as error:
        raise BadInput(str(error)) from error
    workflow = _read_workflow(arguments) if arguments.workflow else None
    if sys.stderr.isatty():
        print("Checking this computer. That can take a minute.", file=sys.stderr)
    try:
        with status_line() as progress:
            report = examine(
                folder,
                python=python,
                fallback=active_python(),
                seconds=arguments.timeout,
                from_here=True,
                config=arguments.training,
                progress=progress,
            )
    except ValueError as error:
        raise BadInput(str(error)) from error
    if arguments.json:
        print(as_json(report))
    else:
        _describe(report, folder, workflow)
    if arguments.output or not arguments.json:
        try:
            path = save(with_log(report, identify_app(folder)[1]), arguments.output, Path())
        except OSError as error:
            raise FixbookError(f"cannot save the report as {error.filename}: {error.strerror}") from error
        print(where_it_is(path), file=sys.stderr if arguments.json else sys.stdout)
    return 0


def active_python() -> Path | None:
    """The Python of the activated venv or conda environment, which need not be fixbook's own."""
    folder = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    return python_in(Path(folder)) if folder else None


def _read_workflow(arguments: argparse.Namespace) -> "Workflow":
    from fixbook.cli.sources import read_file
    from fixbook_kb.environment.readers.documents import read_documents
    from fixbook_kb.logs.intake.files import collect

    if arguments.json:
        raise BadInput("--json prints only the report; give that to `fixbook ask --json` with the workflow")
    path = arguments.workflow
    if not (workflow := read_documents(collect(files=[(path.name, read_file(path))])).workflow):
        raise BadInput(f"{path} holds no ComfyUI workflow")
    return workflow


def _describe(report: Facts, folder: Path, workflow: "Workflow | None") -> None:
    from fixbook.answer.findings import examined
    from fixbook.answer.outline.documents import document_sections
    from fixbook.cli.page import Screen
    from fixbook.cli.render import print_findings, print_sections
    from fixbook.doctor.workflow import with_node_map
    from fixbook_kb.advice.machine import Machine
    from fixbook_kb.apps.library import bundled_apps
    from fixbook_kb.environment.findings import findings
    from fixbook_kb.environment.readers.doctor_facts import environment_from

    print("\n".join([*summary(report), *about_log(report)]), flush=True)
    environment = environment_from(report).model_copy(update={"workflow": workflow})
    environment = with_node_map(environment, identify_app(folder)[1])
    print_sections(Screen(sys.stdout), document_sections(environment))
    flaws = examined(Machine(environment, bundled_apps()))
    if found := [*findings(environment), *(each.finding() for each in flaws)]:
        print_findings(found)
        if folder != absolute(".") and any(finding.commands for finding in found):
            print(f"Run these commands in {folder}")
        if any(not each.flaw.check.minor for each in flaws):
            print(f'\nTo see which of this fixbook can repair for you: fixbook fix "{folder}"')
        print()


def _hand_out(arguments: argparse.Namespace) -> int:
    if arguments.folder or arguments.python or arguments.json:
        raise BadInput("--script and --bat inspect nothing, so they take no APP_DIR, --python or --json")
    content = handouts.doctor_bat() if arguments.bat else handouts.doctor_script().encode()
    if arguments.output is None:
        sys.stdout.buffer.write(content)
        return 0
    try:
        arguments.output.write_bytes(content)
    except OSError as error:
        raise FixbookError(f"cannot write {arguments.output}: {error.strerror}") from error
    return 0
