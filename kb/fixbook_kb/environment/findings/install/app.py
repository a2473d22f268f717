"""Flaws of the app's own checkout, and of the way it is started."""

import re
from collections.abc import Iterator

from fixbook_kb.environment.findings.install.flaw import Flaw, some_of
from fixbook_kb.environment.install import Install


def app_flaws(install: Install) -> Iterator[Flaw]:
    if install.unfinished or install.conflicted:
        files = f", with conflicts in {some_of(install.conflicted)}" if install.conflicted else ""
        # A stash that would not apply leaves conflicts, and nothing to abort.
        safe = {"operation": install.unfinished} if install.unfinished in ("merge", "rebase") else {}
        yield Flaw("merge", "{app}", {"operation": "merge", **safe, "files": files}, safe)
    # The web UIs ask their users to edit the launcher.
    elif edited := [path for path in install.edited if not path.endswith((".bat", ".sh"))]:
        is_plain = len(edited) < 10 and all(re.fullmatch(r"\w[\w./-]*", path, re.ASCII) for path in edited)
        safe = {"paths": " ".join(edited)} if is_plain else {}
        yield Flaw("edited", "{app}", {"files": some_of(edited)}, safe, words=edited)
    for flag in install.unknown_flags:
        if re.fullmatch(r"--[\w-]{1,61}", flag, re.ASCII):
            yield Flaw("flag", flag, {"flag": flag}, {"flag": flag}, words=[flag])
    if install.busy_port:
        yield Flaw("port", f"port {install.busy_port}", {"port": str(install.busy_port)})
