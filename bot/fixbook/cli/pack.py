"""`fixbook pack`."""

import argparse
import hashlib
from pathlib import Path

from fixbook.cli.progress import progress_bar
from fixbook.library.packing import build_pack
from fixbook.library.packs.archive import unzipped, zipped
from fixbook_kb.problems import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the pack's name, the same for all its versions")
    parser.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="FOLDER",
        help="a folder of cases, with profiles in `apps` and tables in `history`",
    )
    parser.add_argument("--bundled", action="store_true", help="put fixbook's own library in as well")
    parser.add_argument("--output", type=Path, metavar="FILE", help="where to save it; by default NAME.zip")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.folders and not arguments.bundled:
        raise BadInput("name a FOLDER to pack, or give --bundled")
    pack = build_pack(
        arguments.name,
        arguments.folders,
        arguments.settings,
        bundled=arguments.bundled,
        progress=progress_bar,
    )
    unzipped(data := zipped(pack))  # The archive has limits of its own.
    output: Path = arguments.output or Path(f"{arguments.name}.zip")
    # It may be the very file that a web server hands out.
    (partial := output.with_name(f"{output.name}.part")).write_bytes(data)
    partial.replace(output)
    print(f"Wrote {pack.manifest} to {output}: {pack.summary}.\nSHA-256: {hashlib.sha256(data).hexdigest()}")
    return 0
