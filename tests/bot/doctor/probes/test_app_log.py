"""The app's own log."""

import os

import pytest

from fixbook.doctor.probes.app_log import latest_log, log_text
from tests.bot.doctor.installs import put


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_newest_log_keeps_whole_lines_of_its_start_and_end(tmp_path, encoding):
    os.utime(put(tmp_path / "user/app.log", b"old"), (0, 0))
    put(tmp_path / "user/app_8188.log", ("first\n" + "middle line\n" * 99_999 + "last\n").encode(encoding))
    lines = log_text(latest_log(tmp_path, ["user/app*.log"])).splitlines()
    assert list(dict.fromkeys(lines)) == ["first", "middle line", "[...]", "last"]
