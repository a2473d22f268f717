from types import SimpleNamespace

import pytest

from fixbook.__main__ import main


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def fixbook(home, capsys, monkeypatch):
    monkeypatch.setenv("FIXBOOK_BUNDLED_CASES", "false")

    def run(*words):
        status = main(["--home", str(home), *map(str, words)])
        printed = capsys.readouterr()
        return SimpleNamespace(status=status, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def update(fixbook, tmp_path):
    def run(data, *flags):
        (path := tmp_path / "kitchen.zip").write_bytes(data)
        return fixbook("update", path, *flags)

    return run
