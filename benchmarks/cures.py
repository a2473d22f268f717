"""How often the advice cures, on the solved threads and whole logs that were put aside.

    python -m benchmarks.cures [--tuning] [FILE ...]

It prints figures only: to read the misses of the put-aside half would be to tune on it.
"""

import argparse
from pathlib import Path

from benchmarks.data import is_put_aside, shared
from fixbook import Fixbook
from fixbook.curation.labelled import advised, read_solved, report_of
from fixbook_index.cures import cure_figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labels to use instead of those in ../shared")
    parser.add_argument("--tuning", action="store_true", help="score the half that may be tuned on instead")
    arguments = parser.parse_args()
    book = Fixbook()
    book.refresh()
    for path in arguments.files or [shared("reports/solved.jsonl"), shared("logs/index.jsonl")]:
        reports = [
            report
            for report in read_solved(path)
            if is_put_aside(report.log or report.url or report.text or "") != arguments.tuning
        ]
        results = [advised(report, book.ask(report_of(report, path), similar=0)) for report in reports]
        print(f"{path.name}, {'tuning' if arguments.tuning else 'put-aside'} half: {len(reports)} reports")
        for name, share in cure_figures(results).items():
            if share.value is not None:
                print(f"  {name:16} {share.value:.3f}  ({share.count} of {share.total})")


if __name__ == "__main__":
    main()
