"""Requirements files, as add-ons write them."""

import pytest

from fixbook.doctor.probes.requirements import read_requirements
from tests.bot.doctor.installs import put

MARKERS = {"sys_platform": "win32", "python_version": "3.10"}
TEXT = """\
# A comment
Opencv_Python[extra] >= 4.7, <5  # why
git+https://example.com/x.git
-e ./scripts
--extra-index-url https://example.com
named @ https://example.com/named.whl
triton; sys_platform == "linux"
pywin32; (sys_platform == 'win32' or sys_platform == 'cygwin') and python_version >= "3.9"
doubt; platform_release == "10"
-r more.txt
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_only_what_this_machine_is_asked_for(tmp_path, encoding):
    path = put(tmp_path / "requirements.txt", TEXT.replace("\n", "\r\n").encode(encoding))
    put(tmp_path / "more.txt", b"-r requirements.txt\nnumpy==1.26.4 --hash=sha256:00\n")
    assert read_requirements([path], MARKERS) == [
        ("opencv-python", ">=4.7,<5"),
        ("named", ""),
        ("pywin32", ""),
        ("numpy", "==1.26.4"),
    ]
