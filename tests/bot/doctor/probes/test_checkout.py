import pytest

from fixbook.doctor.probes.checkout import git_commit
from tests.bot.doctor.machines import write


@pytest.mark.parametrize("ref_file", ["refs/heads/main", "packed-refs"])
def test_the_commit_is_read_without_git(tmp_path, ref_file):
    write(tmp_path / ".git/HEAD", "ref: refs/heads/main\n")
    write(
        tmp_path / ".git" / ref_file,
        "ab12" * 10 + (" refs/heads/main\n" if ref_file == "packed-refs" else "\n"),
    )
    assert git_commit(tmp_path) == "ab12ab12ab12"
