"""`fixbook ask`."""

import argparse
import os
import sys
from pathlib import Path

from fixbook.book import Fixbook
from fixbook.cli.activity import local_votes, record_locally
from fixbook.cli.progress import progress_bar
from fixbook.cli.sources import read_file, read_sources
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a file, - for standard input, or the error itself in quotes",
    )
    parser.add_argument("--env", type=Path, metavar="FILE", help="a diagnostic report of the machine")
    parser.add_argument(
        "--fact", action="append", default=[], metavar="NAME=VALUE", help="a reply, such as gpu.vendor=amd"
    )
    parser.add_argument("--json", action="store_true", help="print the answer as JSON")
    parser.add_argument("--batch", metavar="FILE", help="answer each line of a JSON Lines file, or of -")
    parser.add_argument(
        "--search", action="store_true", help="if no case is sure, send the error's words to GitHub's search"
    )
    parser.add_argument("--similar", type=int, metavar="N", help="list N similar threads, however weak")


def run(arguments: argparse.Namespace) -> int:
    if arguments.similar is not None and arguments.similar < 0:
        raise BadInput("--similar takes a number from 0 up")
    # One query's sums are tiny, and idle BLAS threads spin on the cores that the model needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    book = Fixbook(arguments.settings, progress=progress_bar)
    book.votes = local_votes(book.settings)
    if arguments.batch:
        if arguments.sources or arguments.env or arguments.fact:
            raise BadInput("--batch takes no SOURCE, --env or --fact: each line brings its own")
        from fixbook.cli.batch import answer_batch

        answer_batch(book, arguments.batch, similar=arguments.similar)
        return 0

    env = _read_env(arguments.env) if arguments.env else None
    facts = dict(map(_parse_fact, arguments.fact))
    # With nothing to paste, the diagnostic report is the whole question. It may hold a launcher's log.
    only_env = arguments.env and not arguments.sources and sys.stdin.isatty()
    report = read_sources([str(arguments.env)] if only_env else arguments.sources or ["-"])
    evidence = book.refine(book.examine(report, similar=arguments.similar), env=env, facts=facts)
    if arguments.json:
        answer = book.answer(book.generate(book.search(evidence)))
        print(answer.to_json(indent=2 if sys.stdout.isatty() else None))
        record_locally(answer, book.settings)
    else:
        from fixbook.cli.talk import talk

        talk(book, evidence)
    return 0


def _read_env(path: Path) -> str:
    parts = collect(files=[(path.name, read_file(path))]).parts
    if not any(part.text for part in parts):
        raise BadInput(f"{path} is a workflow or a config: give it as a SOURCE, without --env")
    return "\n".join(part.text for part in parts)


def _parse_fact(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise BadInput(f"--fact takes NAME=VALUE, such as gpu.vendor=amd, not {text!r}")
    return name.strip(), value.strip()
