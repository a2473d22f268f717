"""What a pack must pass before it goes live. No model is needed, and the user's own files play no part."""

import gzip
import io
import tempfile
import zlib
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from fixbook.library.packs.model import Pack
from fixbook_kb.apps.library import Apps, load_apps, read_profile
from fixbook_kb.apps.lint import lint_written
from fixbook_kb.cases.library import BUNDLED, case_files, load_library, read_case
from fixbook_kb.cases.lint import link_problems, lint_case, turns_safety_off
from fixbook_kb.cases.model import Case
from fixbook_kb.history.table import NameTable
from fixbook_kb.problems import BadInput, LimitExceeded

MAX_TABLE_BYTES = 128 * 2**20
_MOST_SHOWN = 10


def check_pack(pack: Pack, *, link_hosts: Collection[str]) -> None:
    # It would stand in the way of every real version until then.
    if pack.manifest.built > datetime.now(UTC) + timedelta(days=1):
        raise BadInput(f"{pack.manifest} is dated in the future; check this machine's clock")
    _check_tables(pack)
    apps = load_apps(pack.profiles)
    refuse([*_profile_problems(pack, apps, link_hosts), *_case_problems(pack, apps, link_hosts)])


def refuse(problems: list[str]) -> None:
    if problems:
        more = [f"and {len(problems) - _MOST_SHOWN} more"] * (len(problems) > _MOST_SHOWN)
        raise BadInput("\n  ".join(["the pack fails the lint:", *problems[:_MOST_SHOWN], *more]))


def _case_problems(pack: Pack, apps: Apps, link_hosts: Collection[str]) -> Iterator[str]:
    entries = {file: read_case(file, apps) for file in pack.cases}
    ids = {entry.id for entry in entries.values()}
    cases = [entry for entry in entries.values() if isinstance(entry, Case)]
    if not all(ids.issuperset(case.beats) for case in cases):
        cases += load_library([case_files(BUNDLED)])
    ids |= {name for case in cases for name in (case.id, *case.aliases)}
    for file, entry in entries.items():
        if isinstance(entry, Case):
            found = lint_case(entry, file_stem=file.path.stem, ids=ids, link_hosts=link_hosts, apps=apps)
            yield from (f"{file.path}: {problem}" for problem in found)
        elif entry.id != file.path.stem:
            yield f"{file.path}: id: the file must be named {entry.id}.toml"


def _profile_problems(pack: Pack, apps: Apps, link_hosts: Collection[str]) -> Iterator[str]:
    for file in pack.profiles:
        profile = read_profile(file)
        found = list(lint_written(profile, apps))
        if profile.id != file.path.stem:
            found.append(f"id: the file must be named {profile.id}.toml")
        for field, value in profile.model_dump(mode="json").items():
            found += (
                f"{field}: {each}" for text in _texts(value) for each in link_problems(text, link_hosts)
            )
        found += (
            f"ways[{number}]: it turns a safety check off"
            for number, way in enumerate(profile.ways)
            if any(map(turns_safety_off, [way.text, *way.commands]))
        )
        yield from (f"{file.path}: {problem}" for problem in found)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _check_tables(pack: Pack) -> None:
    room = MAX_TABLE_BYTES
    for name, data in pack.part("history").items():
        try:
            with gzip.open(io.BytesIO(data)) as stream:
                while chunk := stream.read(2**20):
                    if (room := room - len(chunk)) < 0:
                        raise LimitExceeded(
                            f"the tables inflate past the limit of {MAX_TABLE_BYTES >> 20} MB"
                        )
        except (OSError, EOFError, zlib.error) as failure:
            raise BadInput(f"{name} cannot be read as a history table: {failure}") from None
    with tempfile.TemporaryDirectory() as folder:
        for name, data in pack.part("history").items():
            (path := Path(folder) / Path(name).name).write_bytes(data)
            try:
                NameTable(path).verify()
            except BadInput as problem:
                raise BadInput(str(problem).replace(str(path), name)) from None
