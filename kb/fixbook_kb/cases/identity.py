"""The ids under which a fix is voted on."""

import re
import zlib

from fixbook_kb.cases.model import Case, Fix


def fix_id(case: Case, fix: Fix) -> str:
    return fix_ids(case, fix)[0]


def fix_ids(case: Case, fix: Fix) -> list[str]:
    """The current id, then those that it had under the case's old names, or before an id was written."""
    keys = [key for key in (fix.id, fix.text) if key]
    ids = [f"{zlib.crc32(f'{name} {key}'.encode()):08x}" for key in keys for name in (case.id, *case.aliases)]
    # Eight hex digits are an id as votes hold it, written down so that the text can change.
    written = [fix.id] if fix.id and re.fullmatch("[0-9a-f]{8}", fix.id) else []
    return list(dict.fromkeys([*written, *ids]))
