"""Finding a message that came without its exception's name."""

import pytest

from fixbook_kb.diagnosis.pasted import Pasted, pasted_message
from fixbook_kb.logs.model import Part, Report
from fixbook_kb.logs.read import read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It stops with this:\nBoolean value expected", Pasted("Boolean value expected")),
        ("comfyui says last_index must be positive", Pasted("last_index must be positive")),
        (
            "LanternBlur\nOnly one mask is supported.",
            Pasted("Only one mask is supported.", "LanternBlur"),
        ),
        ("I think a mask is required for this", None),
        ("A mask is required for inpainting?", None),
        ("The lamp node looks odd since Monday.\nA mask is required for it.", None),
        ("The preview stays grey", None),
    ],
)
def test_only_a_line_that_is_introduced_or_stands_alone_is_a_message(text, expected):
    assert pasted_message(read(Report((Part(text),)))) == expected
