"""Under a cap on memory and processor time, each of these gets an answer or a refusal that names the limit."""

import gzip
import io
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from tests.library import write_case

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, to cap a process's memory")

ERROR = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
# Far above what linear work needs on any machine, and far below what quadratic work would.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
from fixbook.__main__ import main
sys.exit(main())
"""


@pytest.fixture
def ask(home, tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Each thread's stack and buffers count towards the cap.

    def run(data, *options):
        (tmp_path / "input").write_bytes(data.encode() if isinstance(data, str) else data)
        command = [
            sys.executable,
            "-c",
            CAPPED,
            "ask",
            "--home",
            home,
            "--json",
            *options,
            tmp_path / "input",
        ]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run


def zip_bomb():
    with (
        zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.log", "w") as file,
    ):
        for _ in range(20):
            file.write(b"a" * 10**7)
    return buffer.getvalue()


def gzip_bomb():
    return gzip.compress(b"a" * 10**7) * 200


def huge_image():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(10**6)))


@pytest.mark.parametrize(
    "text",
    [
        lambda: "step done " * 500_000 + ERROR,
        lambda: "Traceback (most recent call last):\n" * 100_000 + ERROR,
        lambda: '{"fixbook_doctor": ' * 100_000 + "\n" + ERROR,
    ],
    ids=["one 5 MB line", "100,000 traceback headers", "nested JSON"],
)
def test_an_awkward_log_is_answered(ask, text):
    done = ask(text())
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["matches"][0]["id"] == "cuda-out-of-memory"


@pytest.mark.parametrize(
    ("data", "limit"), [(zip_bomb, "32 MB"), (gzip_bomb, "32 MB"), (huge_image, "25 megapixels")]
)
def test_a_bomb_is_refused(ask, data, limit):
    done = ask(data())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert limit in done.stderr


def test_deeply_nested_json_in_a_batch_costs_one_line(ask):
    done = ask("[" * 1_000_000 + "\n" + json.dumps({"text": ERROR}), "--batch")
    refusal, answer = map(json.loads, done.stdout.splitlines())
    assert "nest" in refusal["problem"] or "recursion" in refusal["problem"]
    assert answer["verdict"] == "match"


def test_a_pathological_pattern_in_a_users_case(ask, home):
    write_case(home, signatures=[{"pattern": "(a+)+(a|aa)*b$"}])
    done = ask(("a" * 1900 + "\n") * 500 + ERROR)
    assert json.loads(done.stdout)["matches"][0]["id"] == "cuda-out-of-memory"
