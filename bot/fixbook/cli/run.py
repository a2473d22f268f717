"""`fixbook run`: run a command, and explain it if it fails or prints a fault."""

import argparse
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from fixbook.cli.doctor import active_python
from fixbook.cli.page import Screen
from fixbook.cli.running.exits import Exit, read_exit
from fixbook.cli.running.target import accelerate_settings, target_of, trainer_config
from fixbook.cli.running.watch import Ending, watch
from fixbook.doctor.probes.app import identify_app
from fixbook.doctor.probes.files import absolute, exists
from fixbook.doctor.probes.trial import TORCH_SECONDS
from fixbook.doctor.script.examine import examine
from fixbook.doctor.script.options import positive_seconds
from fixbook.doctor.script.report import as_block, save, summary
from fixbook_kb.logs.redact import redact_here
from fixbook_kb.problems import BadInput

NOT_FOUND, CANNOT_RUN = 127, 126  # As in a shell.
# Ctrl+C after a shorter silence stopped a program that was at work.
HANG_SECONDS = 10
LAST_RUN = "last-run.txt"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=positive_seconds,
        default=TORCH_SECONDS,
        metavar="SECONDS",
        help="after a failure, how long the doctor waits for torch to start (default: %(default)g)",
    )
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="the command to run")


def run(arguments: argparse.Namespace) -> int:
    command = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    if not command or not command[0]:
        raise BadInput("name a command to run, as in: fixbook run -- python train.py")
    try:
        # Windows itself only looks for an .exe.
        program = shutil.which(command[0]) if sys.platform == "win32" else None
        ending = watch([program or command[0], *command[1:]])
    except OSError as error:
        return _refuse(command[0], error)
    outcome = read_exit(ending.code)
    if not ending.unwanted:
        try:
            if ending.code or _shows_a_fault(ending.log, arguments):
                _explain(command, ending, outcome, arguments)
        except Exception as error:  # Scripts rely on the command's status, whatever goes wrong here.
            _say(f"could not explain it: {error}")
        except KeyboardInterrupt:
            _say("stopped.")
    return outcome.status


def _say(text: str) -> None:
    print(f"fixbook: {text}", file=sys.stderr, flush=True)


def _refuse(program: str, error: OSError) -> int:
    if not isinstance(error, FileNotFoundError):
        _say(f"cannot run {program}: {error.strerror}")
        return CANNOT_RUN
    if shutil.which(program):
        _say(f"cannot run {program}: the program named on its first line was not found")
    elif exists(Path(program)):
        _say(f"command not found: {program} (for the file in this folder, write ./{program})")
    else:
        _say(f"command not found: {program}")
    return NOT_FOUND


def _shows_a_fault(log: str, arguments: argparse.Namespace) -> bool:
    """Launchers often swallow the status, and an app starts though an add-on failed to load."""
    from fixbook_kb.logs.model import Part, Report, Role
    from fixbook_kb.logs.read import read

    # Most runs end here, without the cases or the model.
    root = read(Report((Part(log),))).root
    if not root or root.role is Role.WARNING:
        return False
    from fixbook.book import Fixbook

    book = Fixbook(arguments.settings)
    cases = (book.case(step.case or "") for step in book.ask(log).steps)
    return any(not (case and case.harmless) for case in cases)


def _account(program: str, ending: Ending, outcome: Exit) -> tuple[str, str]:
    """What happened: for the user, and as a last line of the report."""
    if not ending.code:
        return "the command ended with status 0, but its output shows a fault.", ""
    if ending.silent_seconds is None:
        line = f"Command '{program}' {outcome.launcher_words}." if outcome.launcher_words else ""
        return f"the command {outcome.sentence}.", line and f"subprocess.CalledProcessError: {line}"
    if ending.silent_seconds < HANG_SECONDS:
        return "the command was stopped with Ctrl+C.", ""
    return (
        f"the command was stopped with Ctrl+C, after {ending.silent_seconds:.0f} seconds without output.",
        "It hangs here with no error and no further output.",
    )


def _explain(command: list[str], ending: Ending, outcome: Exit, arguments: argparse.Namespace) -> None:
    from fixbook.book import Fixbook
    from fixbook.cli.render import print_answer

    sentence, last_line = _account(Path(command[0]).name, ending, outcome)
    print(file=sys.stderr)
    _say(f"{sentence} Checking this computer (Ctrl+C skips that).")
    target = target_of(command, ending.log)
    machine = examine(
        target.folder,
        python=target.python,
        fallback=active_python(),
        launcher=target.launcher,
        variables=target.variables,
        seconds=arguments.timeout,
        from_here=True,
        config=trainer_config(command),
    )
    machine["accelerate"] = accelerate_settings(command, machine.get("accelerate", {})) or None
    print("\n".join(summary(machine)), end="\n\n", file=sys.stderr, flush=True)
    report = f"{ending.log.rstrip()}\n{last_line}".rstrip() or sentence
    answer = Fixbook(arguments.settings).ask(
        report, env=as_block(machine), generate=ending.silent_seconds is None
    )
    # The whole log is here already, and an ordinary Ctrl+C is nothing to ask for help with.
    unneeded = ["log_request"]
    if ending.silent_seconds is not None and ending.silent_seconds < HANG_SECONDS:
        unneeded.append("help_request")
    print_answer(answer.model_copy(update=dict.fromkeys(unneeded)), stderr=True)
    if answer.steps:
        can_repair = answer.steps[0].recipe is not None and bool(identify_app(target.folder)[0])
        text = f"{redact_here(report)}\n\n{as_block(machine)}"
        _keep(text, arguments.settings.home, absolute(target.folder) if can_repair else None)


def _keep(text: str, home: Path, app: Path | None) -> None:
    """`ask`, `fix` and people all want the log as a file, and by now it has scrolled away."""
    with suppress(OSError):  # The answer stands without it.
        home.mkdir(parents=True, exist_ok=True)
        path = save(text, home / LAST_RUN, home)
        page = Screen(sys.stderr)
        page.heading("The log and the report are saved. To go through the steps one by one:")
        page.line(f'fixbook ask "{path}"', "cyan", indent=4)
        if app:
            page.paragraph("To have fixbook do step 1, after it has asked you:", "bold")
            page.line(f'fixbook fix "{app}" "{path}"', "cyan", indent=4)
