"""Running pip and git: with a list of arguments, and never through a shell."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from fixbook_kb.logs.redact import redact_here
from fixbook_kb.problems import FixbookError

_SHOWN_LINES = 12
# These are meant for fixbook's own Python or the user's own checkout, or would send an install elsewhere.
_NOT_PASSED_ON = (
    *("PYTHONPATH", "PYTHONHOME", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON", "PIP_UPGRADE"),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"),
)


class ProgramFailed(FixbookError):
    def __init__(self, name: str, output: str) -> None:
        self.output = output
        last = "\n".join([line for line in output.splitlines() if line.strip()][-_SHOWN_LINES:])
        super().__init__(f"{name} failed:\n{redact_here(last)}")


def clean_variables() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _NOT_PASSED_ON}
    return {**kept, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONIOENCODING": "utf-8", "GIT_TERMINAL_PROMPT": "0"}


def output_of(
    name: str,
    command: Sequence[str | Path],
    folder: Path,
    *,
    variables: Mapping[str, str] | None = None,
    given: str = "",
) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        env={**clean_variables(), **(variables or {})},
        input=os.fsencode(given),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise ProgramFailed(name, (done.stdout + done.stderr).decode(errors="replace"))
    return os.fsdecode(done.stdout)
