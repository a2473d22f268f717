"""Packs for tests, sound and unsound."""

import hashlib
import io
import json
import zipfile
from datetime import date

import tomli_w

from fixbook.library.age import BUNDLED_DATE
from tests.library import case_values

EMPTY = "KettleError: no water in the kettle"
NEW = f"{BUNDLED_DATE:%Y.%m.%d}.000001"
NEWER = f"{BUNDLED_DATE:%Y.%m.%d}.000002"
OLD = "2025.01.01.000000"


def case_file(id="kettle-empty", **fields):
    return {f"cases/{id}.toml": tomli_w.dumps(case_values(id, **fields)).encode()}


def profile_file(id="kitchen", **fields):
    values = {"id": id, "name": "Kitchen", "checked": date(2026, 1, 1), **fields}
    return {f"apps/{id}.toml": tomli_w.dumps(values).encode()}


def pack_bytes(files, *, version=NEW, entries=(), **manifest):
    """`entries` go into the archive in place of `files`, whatever the manifest says."""
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    listed = {"format": 1, "name": "kitchen", "version": version, "sha256": checksums, **manifest}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("pack.json"), json.dumps(listed))
        for name, data in dict(entries or files).items():
            archive.writestr(name, data)
    return buffer.getvalue()
