"""The subcommands. Each is a module with `configure(parser)` and `run(arguments)`, imported on use."""

import argparse
import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

COMMANDS = {
    "ask": ("fixbook.cli.ask", "Find the fix for an error or a log."),
    "setup": ("fixbook.cli.setup", "Fetch the model and build the index, ahead of going offline."),
    "update": ("fixbook.cli.update", "Install a pack of newer cases, profiles and history."),
    "doctor": ("fixbook.cli.doctor", "Inspect this machine."),
    "fix": ("fixbook.cli.fix", "Repair an install, or undo a repair."),
    "run": ("fixbook.cli.run", "Run a command, and explain it if it fails."),
    "cases": ("fixbook.cli.cases", "List, show, start and check cases."),
    "pack": ("fixbook.cli.pack", "Build a pack, for others to install."),
    "import": ("fixbook.cli.import_threads", "Put issue threads into the index."),
    "draft": ("fixbook.cli.draft", "Propose cases from threads, and review them."),
    "desk": ("fixbook.cli.desk", "See which cases to write or check next."),
    "eval": ("fixbook.cli.evaluate", "Score labelled reports."),
    "discord": ("fixbook.discord.command", "Run the Discord bot."),
    "github": ("fixbook.github.command", "Reply to a GitHub event, or try fixbook on past issues."),
    "serve": ("fixbook.cli.serve", "Serve the web page, the API and the GitHub webhook."),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: object, **more: object) -> NoReturn:
        from importlib.metadata import version

        print(f"fixbook {version('fixbook')}")
        parser.exit()


def main_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="fixbook",
        description="Paste an error, get the fix that worked.",
        epilog="commands:\n" + "\n".join(f"  {name:9}{summary}" for name, (_, summary) in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version")
    _add_settings(parser)
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="COMMAND", help="one of those below")
    return parser


def command_parser(name: str) -> argparse.ArgumentParser:
    module_name, summary = COMMANDS[name]
    module = importlib.import_module(module_name)
    parser = _Parser(prog=f"fixbook {name}", description=summary)
    module.configure(parser)
    _add_settings(parser, hidden=True)
    parser.set_defaults(run_command=module.run)
    return parser


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser = main_parser()
    common = parser.parse_args(words)
    if not common.command:
        parser.print_help()
        parser.exit(2)
    name, *rest = vars(common).pop("command")
    if name not in COMMANDS:
        parser.error(f"no command {name[:40]!r}; to look up an error, put `ask` before it")
    return command_parser(name).parse_args(rest, common)


def _add_settings(parser: argparse.ArgumentParser, *, hidden: bool = False) -> None:
    for flag, kind, metavar, summary in (
        ("--home", Path, "DIR", "the folder that holds fixbook's data"),
        ("--config", Path, "FILE", "the settings file, in place of fixbook.toml"),
        ("--model", str, "NAME", "the embedding model's name or folder"),
    ):
        parser.add_argument(flag, type=kind, metavar=metavar, help=argparse.SUPPRESS if hidden else summary)
