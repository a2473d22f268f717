"""A real PostgreSQL on loopback, started for the tests from the programs on this machine."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.support import free_port, missing


def find_programs():
    found = [shutil.which("pg_ctl"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True)]
    return next(
        (Path(path).parent for path in found if path and shutil.which("postgres", path=Path(path).parent)),
        None,
    )


@pytest.fixture(scope="session")
def postgres_server():
    try:
        import psycopg_pool  # noqa: F401
    except ImportError:
        missing("the extra `postgres`")
    if not (programs := find_programs()):
        missing("PostgreSQL")
    # PostgreSQL refuses to run as root.
    user = {"user": "nobody"} if hasattr(os, "geteuid") and os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "nobody")
        data, port = Path(folder) / "data", free_port()

        def call(program, *arguments):
            command = [programs / program, "-D", data, *arguments]
            subprocess.run(command, check=True, cwd=folder, stdout=subprocess.DEVNULL, **user)

        call("initdb", "--auth=trust", "--username=fixbook", "--encoding=UTF8", "--no-locale", "--no-sync")
        call("pg_ctl", "-w", "-o", f"-F -h 127.0.0.1 -p {port} -k {folder}", "-l", data / "log", "start")
        try:
            yield f"postgresql://fixbook@127.0.0.1:{port}"
        finally:
            call("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture
def postgres_url(postgres_server):
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgres_server}/{name}"
