import pytest

from fixbook.doctor.probes.checkout import checkout, local_changes
from tests.bot.doctor.installs import committed, git, put
from tests.bot.doctor.machines import write


@pytest.mark.parametrize("ref_file", ["refs/heads/main", "packed-refs"])
def test_the_commit_is_read_without_git(tmp_path, ref_file):
    write(tmp_path / ".git/HEAD", "ref: refs/heads/main\n")
    write(
        tmp_path / ".git" / ref_file,
        "ab12" * 10 + (" refs/heads/main\n" if ref_file == "packed-refs" else "\n"),
    )
    assert checkout(tmp_path)["commit"] == "ab12ab12ab12"


@pytest.mark.parametrize("packed", [False, True])
def test_the_branch_date_and_origin_are_gits_own(tmp_path, monkeypatch, packed):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-03-05T12:00:00Z")
    committed(write(tmp_path / "a.py", "").parent)
    git(tmp_path, "remote", "add", "origin", "https://jane:hunter2@github.com/acme/nodes.git")
    if packed:
        git(tmp_path, "gc")
    assert checkout(tmp_path) == {
        "commit": git(tmp_path, "rev-parse", "HEAD")[:12],
        "branch": "master",
        "date": "2024-03-05",
        "origin": "https://github.com/acme/nodes",
        "unfinished": None,
    }


def test_a_copied_file_or_windows_line_ends_are_no_edit(tmp_path):
    for name in ("edited.py", "gone.py", "crlf.py", "put_models_here"):
        put(tmp_path / name, b"one\n")
    committed(tmp_path)
    put(tmp_path / "edited.py", b"two\n")
    put(tmp_path / "crlf.py", b"one\r\n")
    (tmp_path / "gone.py").unlink()
    (tmp_path / "put_models_here").unlink()
    assert local_changes(tmp_path) == {"edited": ["edited.py", "gone.py"], "conflicted": []}


def test_an_unfinished_merge(tmp_path):
    committed(write(tmp_path / "a.py", "base").parent)
    for words in (["-b", "theirs"], ["master"]):
        git(tmp_path, "checkout", *words)
        committed(write(tmp_path / "a.py", words[-1]).parent)
    git(tmp_path, "merge", "theirs")
    assert (checkout(tmp_path)["unfinished"], local_changes(tmp_path)["conflicted"]) == ("merge", ["a.py"])
