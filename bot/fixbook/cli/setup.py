"""`fixbook setup`."""

import argparse

from fixbook.book import Fixbook
from fixbook.cli.progress import progress_bar
from fixbook_kb.problems import FixbookError


def configure(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    book = Fixbook(arguments.settings, progress=progress_bar)
    book.refresh()
    if book.notices:
        raise FixbookError(" ".join(book.notices))
    print(f"Ready to answer offline, with {len(book.case_ids())} cases. The data is in {book.settings.home}")
    return 0
