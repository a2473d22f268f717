"""`fixbook update`."""

import argparse
import hashlib
import re
import sys
from pathlib import Path

from fixbook.book import Fixbook
from fixbook.cli.progress import progress_bar
from fixbook.library.age import BUNDLED_DATE
from fixbook.library.packs.archive import unzipped
from fixbook.library.packs.checks import check_pack
from fixbook.library.packs.download import download
from fixbook.library.packs.installed import install_pack, remove_pack
from fixbook.library.packs.model import MAX_BYTES
from fixbook.settings import Settings
from fixbook_kb.problems import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pack", nargs="?", metavar="PACK", help="a pack's file or address; by default, the setting pack_url"
    )
    parser.add_argument("--sha256", metavar="HEX", help="refuse any file but the one with this checksum")
    parser.add_argument("--remove", action="store_true", help="go back to the library that fixbook came with")


def run(arguments: argparse.Namespace) -> int:
    settings: Settings = arguments.settings
    if arguments.remove:
        if arguments.pack or arguments.sha256:
            raise BadInput("--remove takes no PACK or --sha256")
        print("The pack was removed." if remove_pack(settings.home) else "No pack is installed.")
        return 0
    data = _fetch(arguments.pack or (settings.pack_url.get_secret_value() if settings.pack_url else None))
    try:
        pack = unzipped(data)
        if (
            arguments.sha256 is not None
            and hashlib.sha256(data).hexdigest() != arguments.sha256.strip().lower()
        ):
            raise BadInput("the pack does not have the checksum given with --sha256")
        check_pack(pack, link_hosts=settings.link_hosts)
        is_new = install_pack(settings.home, pack)
    except BadInput as problem:
        raise type(problem)(f"nothing was changed: {problem}") from None
    print(
        f"Installed {pack.manifest}: {pack.summary}." if is_new else f"{pack.manifest} is installed already."
    )
    if settings.bundled_cases and pack.manifest.built.date() < BUNDLED_DATE:
        print(f"It is older than fixbook's own library ({BUNDLED_DATE}), so it only adds what that lacks.")
    _prepare_answers(settings)
    return 0


def _fetch(source: str | None) -> bytes:
    if not source:
        raise BadInput("name a pack's file or address, or set FIXBOOK_PACK_URL; there is no default one")
    if re.match(r"[a-z][a-z0-9+.-]+://", source, re.IGNORECASE):
        return download(source)
    try:
        with Path(source).expanduser().open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as failure:
        raise BadInput(f"cannot read the pack {source}: {failure.strerror}") from None


def _prepare_answers(settings: Settings) -> None:
    """The pack is in by now, and sound. What can still go wrong is the model, or a case of the user's own."""
    book = Fixbook(settings, progress=progress_bar)
    try:
        book.refresh()
        problems = book.notices
    except BadInput as problem:
        problems = [str(problem)]
    for each in problems:
        print(f"fixbook: {each}", file=sys.stderr)
