"""A pack, and the manifest that lists its files."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationError

from fixbook_kb.apps.library import ProfileFile
from fixbook_kb.cases.library import CaseFile
from fixbook_kb.problems import BadInput, LimitExceeded
from fixbook_kb.record import Record, describe_invalid

PACK_FORMAT = 1
MANIFEST = "pack.json"
MAX_BYTES = 32 * 2**20
MAX_FILES = 5000
MAX_MANIFEST_BYTES = 2**20
TOO_LARGE = f"the pack is larger than the limit of {MAX_BYTES // 2**20} MB"
TOO_MANY = f"the pack has more than the limit of {MAX_FILES:,} files"

_VERSION = "%Y.%m.%d.%H%M%S"
_STEM = "[a-z0-9][a-z0-9_-]{0,99}"
_DEVICES = {
    "aux",
    "con",
    "nul",
    "prn",
    *(f"{port}{number}" for port in ("com", "lpt") for number in range(10)),
}


def _no_device(name: str) -> str:
    if Path(name).name.partition(".")[0] in _DEVICES:
        raise ValueError("Windows has a device of that name")
    return name


def _real_time(version: str) -> str:
    datetime.strptime(version, _VERSION)
    return version


# Nothing else is ever written to disk, so no name can leave the folder, or be taken for code.
MemberName = Annotated[
    str,
    Field(pattern=rf"^(?:(?:cases|apps)/{_STEM}\.toml|history/{_STEM}\.names\.gz)$"),
    AfterValidator(_no_device),
]


class PackManifest(Record):
    format: Literal[1] = 1
    name: str = Field(pattern=f"^{_STEM}$")
    # When it was built, in UTC, so that versions sort as text.
    version: Annotated[
        str, Field(pattern=r"^20[0-9]{2}\.[0-9]{2}\.[0-9]{2}\.[0-9]{6}$"), AfterValidator(_real_time)
    ]
    sha256: dict[MemberName, str] = Field(min_length=1, max_length=MAX_FILES)

    @property
    def built(self) -> datetime:
        return datetime.strptime(self.version, _VERSION).replace(tzinfo=UTC)

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@dataclass(frozen=True)
class Pack:
    manifest: PackManifest
    files: Mapping[str, bytes]
    folder: Path = Path()  # Where it is installed.

    @property
    def all_files(self) -> dict[str, bytes]:
        return {MANIFEST: self.manifest.model_dump_json(indent=1).encode(), **self.files}

    @property
    def summary(self) -> str:
        nouns = {"cases": "case", "apps": "profile", "history": "history table"}
        counts = {noun: len(self.part(name)) for name, noun in nouns.items()}
        return ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())

    @property
    def cases(self) -> list[CaseFile]:
        return [CaseFile(self.folder / name, data) for name, data in self.part("cases").items()]

    @property
    def profiles(self) -> list[ProfileFile]:
        return [ProfileFile(self.folder / name, data) for name, data in self.part("apps").items()]

    def part(self, folder: str) -> dict[str, bytes]:
        return {name: self.files[name] for name in sorted(self.files) if name.startswith(f"{folder}/")}


def new_pack(name: str, files: Mapping[str, bytes], *, built: datetime) -> Pack:
    if len(files) > MAX_FILES:
        raise LimitExceeded(TOO_MANY)
    checksums = {each: hashlib.sha256(files[each]).hexdigest() for each in sorted(files)}
    manifest = {"name": name, "version": built.astimezone(UTC).strftime(_VERSION), "sha256": checksums}
    return read_pack(json.dumps(manifest).encode(), lambda each, _: files[each])


def read_pack(manifest: bytes, read: Callable[[str, int], bytes], *, folder: Path = Path()) -> Pack:
    """`read` takes a file's name, and the number of bytes after which it may stop."""
    listed, files, room = _parse_manifest(manifest), {}, MAX_BYTES
    for name, checksum in listed.sha256.items():
        files[name] = read(name, room + 1)
        if (room := room - len(files[name])) < 0:
            raise LimitExceeded(f"{TOO_LARGE}, unpacked")
        if hashlib.sha256(files[name]).hexdigest() != checksum:
            raise BadInput(f"{name} does not fit its checksum, so the pack was damaged or changed")
    return Pack(listed, files, folder)


def _parse_manifest(data: bytes) -> PackManifest:
    if len(data) > MAX_MANIFEST_BYTES:
        raise LimitExceeded(f"{MANIFEST} is larger than the limit of {MAX_MANIFEST_BYTES // 2**20} MB")
    try:
        values = json.loads(data)
        if (
            isinstance(values, dict)
            and isinstance(values.get("format"), int)
            and values["format"] > PACK_FORMAT
        ):
            raise BadInput(f"the pack has format {values['format']}, which needs a newer fixbook")
        return PackManifest.model_validate(values)
    except ValidationError as invalid:
        # A refused name is in the message, and may hold anything.
        raise BadInput(f"{MANIFEST}: {ascii(describe_invalid(invalid))[1:-1][:500]}") from None
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        raise BadInput(f"{MANIFEST} is not valid JSON") from None
