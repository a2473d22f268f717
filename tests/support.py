"""What tests need from outside the repository."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


def shared(relative):
    """A path in the evaluation data, which is not ours to ship."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"the evaluation data is absent: ../shared/{relative}")
    return path


def missing(what):
    """Skip a test that needs more than Python, except in CI, which must have everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def run_fixbook(*arguments, home, stdin=b"", **variables):
    """Run the real command line. The result's `stdout` and `stderr` are text."""
    done = subprocess.run(
        [sys.executable, "-m", "fixbook", *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, "FIXBOOK_HOME": str(home), "PYTHONIOENCODING": "utf-8", **variables},
        timeout=600,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]
