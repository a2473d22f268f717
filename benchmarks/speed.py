"""fixbook beside the plain recipe: `python -m benchmarks.speed [PART ...]`.

Needs Linux or macOS, the extra `models`, the evaluation data and an otherwise idle machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from itertools import count, product
from pathlib import Path
from statistics import median

import tomli_w

from benchmarks.data import REPORT_FILES, ROOT, shared
from benchmarks.recall import json_lines

ROCM = "trackers/rocm/issues.jsonl.gz"
PLAIN = ["-m", "benchmarks.plain_recipe"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(median, zip(*map(astuple, costs), strict=True)))


def process_cost(*arguments: object) -> Cost:
    # An installed package has its bytecode.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    command, start = [sys.executable, *map(str, arguments)], time.perf_counter()
    child = subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, megabytes, usage.ru_utime + usage.ru_stime)


def fixbook_cost(home: Path, *arguments: object, runs: int = 1) -> Cost:
    return median_cost([process_cost("-m", "fixbook", "--home", home, *arguments) for _ in range(runs)])


def training_log(folder: Path, size: int) -> Path:
    """The example's crash, after enough progress bars and log lines to reach the size."""
    example = (ROOT / "examples" / "zluda.log").read_text(encoding="utf-8")
    lines, total = [], len(example)
    for step in count():
        if total >= size:
            break
        bar = f"steps: {step % 100}%|##   | {step}/900000 [11:{step % 60:02}<10:02, 1.{step % 97}it/s]\r"
        note = f"2026-01-02 10:{step % 60:02}:07 INFO     caching C:\\data\\{step}.png  train_util.py:42\n"
        lines.append(bar if step % 4 else note)
        total += len(lines[-1])
    path = folder / f"{size}.log"
    path.write_text("".join([*lines, "\n", example]), encoding="utf-8", newline="")
    return path


def report_texts() -> list[str]:
    return [report["text"] for file in REPORT_FILES for report in json_lines(shared(f"reports/{file}.jsonl"))]


def milliseconds_each(asks: Sequence[Callable[[str], object]], texts: Sequence[str]) -> list[float]:
    """The best mean of three passes. The rivals take turns, so that a slow spell hits both."""

    def one_pass(ask: Callable[[str], object]) -> float:
        start = time.perf_counter()
        for text in texts:
            ask(text)
        return 1000 * (time.perf_counter() - start) / len(texts)

    return [min(times) for times in zip(*([one_pass(ask) for ask in asks] for _ in range(3)), strict=True)]


def known_and_unknown(folder: Path) -> tuple[Path, Path]:
    known, unknown = training_log(folder, 30_000), folder / "unknown.log"
    # An error that no signature settles, so that the model has to start.
    unknown.write_bytes(known.read_bytes().replace(b"named symbol not found", b"operation not permitted"))
    return known, unknown


def cold(folder: Path) -> None:
    known, unknown = known_and_unknown(folder)
    fixbook_cost(folder / "home", "setup")
    ask = ["-m", "fixbook", "--home", folder / "home", "ask"]
    commands = [[*PLAIN, "--index", folder / "plain.faiss", "--ask", known], [*ask, known], [*ask, unknown]]
    # They take turns, so that a slow spell hits all. The first round builds the indexes.
    rounds = [[process_cost(*command) for command in commands] for _ in range(6)][1:]
    theirs, *ours = map(median_cost, zip(*rounds, strict=True))
    print(f"A 30 kB log, whole process. The plain recipe: {theirs}")
    for name, cost in zip(("a known error", "an unknown error"), ours, strict=True):
        faster, smaller = theirs.seconds / cost.seconds, theirs.megabytes / cost.megabytes
        lighter = f"{theirs.cpu_seconds / cost.cpu_seconds:.1f} times less CPU time"
        print(f"  {name}: {cost}; {faster:.1f} times faster, {lighter}, {smaller:.1f} times less memory")


def lookalike(data: bytes, mark: str) -> str:
    """A case that is as much work to read and embed, and that claims no report."""
    case = tomllib.loads(data.decode())
    case |= {"id": f"{mark}-{case['id']}"[:60].rstrip("-"), "aliases": [], "title": f"{mark} {case['title']}"}
    for name in ("messages", "symptoms"):
        case[name] = [f"{mark} {text}" for text in case.get(name, [])]
    for signature in case.get("signatures", []):
        signature["pattern"] = f"{mark}{mark}(?:{signature['pattern']})"
    return tomli_w.dumps(case)


def first(folder: Path) -> None:
    """In CPU time, which neither more cores nor other programs hide."""
    from fixbook_kb.cases.library import BUNDLED, case_files

    logs = dict(zip(("a known error", "an unknown error"), known_and_unknown(folder), strict=True))
    for copies in (1, 3):
        (start := folder / f"library-{copies}" / "cases").mkdir(parents=True)
        for copy, file in product(range(1, copies), case_files(BUNDLED)):
            if file.path.parent.name == "rules":
                continue
            (start / f"c{copy}-{file.path.name}").write_text(
                lookalike(file.data, f"c{copy}"), encoding="utf-8"
            )
        fixbook_cost(ready := shutil.copytree(start.parent, folder / f"ready-{copies}"), "setup")
        print(f"The first answer in a new home, with {copies} times the library:")
        for name, log in logs.items():
            homes = (shutil.copytree(start.parent, folder / f"{name}-{copies}-{run}") for run in range(3))
            rounds = [[fixbook_cost(each, "ask", log) for each in (home, ready)] for home in homes]
            new, later = (median_cost(costs).cpu_seconds for costs in zip(*rounds, strict=True))
            print(f"  {name}: {new:.2f} CPU s, or {new / later:.1f} cold answers of {later:.2f}")


def large(folder: Path) -> None:
    fixbook_cost(folder / "home", "setup")
    small, big = (
        fixbook_cost(folder / "home", "ask", training_log(folder, size), runs=3)
        for size in (2_500_000, 25_000_000)
    )
    print(f"A 2.5 MB log: {small}; 25 MB: {big}\n  {big.seconds / small.seconds:.1f} times as long")


def importing(folder: Path) -> None:
    ours = fixbook_cost(folder / "rocm", "import", shared(ROCM))
    theirs = process_cost(*PLAIN, "--embed", shared(ROCM))
    print(f"Importing rocm: {ours}; embedding each opening post {theirs}")
    print(f"  {theirs.seconds / ours.seconds:.1f} times faster")


def threads(folder: Path) -> None:
    from fixbook import Fixbook, Settings

    posts = json_lines(shared(ROCM))[:3000]
    books = []
    home = folder / "threads"
    for copies in (1, 10):
        # Nobody has 30,000 real ones at hand, so the same posts are repeated under other numbers.
        rows = (
            {
                "number": copy * 10_000 + post["number"],
                "title": post["title"],
                "body": (post["body"] or "")[:2000],
                "created_at": post["created_at"],
            }
            for copy in range(copies)
            for post in posts
        )
        path = folder / "threads.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="ascii")
        fixbook_cost(home, "setup")
        fixbook_cost(home, "import", path)
        books.append(Fixbook(Settings(home=shutil.copytree(home, folder / f"threads-{copies}"))))
    few, many = milliseconds_each([book.ask for book in books], report_texts()[::5])
    print(f"Answering with 3,000 threads: {few:.1f} ms; with 30,000: {many:.1f} ms")
    print(f"  {many / few:.2f} times as long")


def warm(folder: Path) -> None:
    from benchmarks.plain_recipe import PlainRecipe
    from fixbook import Fixbook, Settings, collect
    from fixbook_index.ranking.retrieve import cases_to_embed
    from fixbook_kb.logs.read import read

    fixbook_cost(folder / "home", "setup")
    book, texts = Fixbook(Settings(home=folder / "home")), report_texts()[::4]
    unsettled = [text for text in texts if cases_to_embed(read(collect(text=text)), book.index) is not None]
    asks = [book.ask, PlainRecipe().ask]
    for name, some in ("all reports", texts), ("those that need the model", unsettled):
        ours, theirs = milliseconds_each(asks, some)
        print(f"Warm answers, {name} ({len(some)}): {ours:.1f} ms each; the plain recipe {theirs:.1f} ms")
        print(f"  {theirs / ours:.1f} times faster")


# Those that load models here come last: a child's peak memory starts at its parent's.
PARTS = {"cold": cold, "first": first, "large": large, "import": importing, "threads": threads, "warm": warm}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default, all")
    wanted = parser.parse_args().parts or list(PARTS)
    if unknown := set(wanted) - set(PARTS):
        parser.error(f"no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for name in PARTS if name in wanted):
            PARTS[name](Path(folder))
            sys.stdout.flush()


if __name__ == "__main__":
    main()
