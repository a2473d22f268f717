"""Telling a program's own refusal from an accident."""

import pytest

from fixbook_kb.diagnosis.model import Fault
from fixbook_kb.diagnosis.purpose import is_on_purpose


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"error": "ValueError: a mask is required"}, True),
        ({"error": "AssertionError: too many layers", "source": "layers < 9"}, True),
        ({"error": "TypeError: connect a latent", "source": "raise TypeError("}, True),
        ({"error": "TypeError: path must be str, not None"}, False),
        ({"error": "RuntimeError: Sizes of tensors must match except in dimension 1"}, False),
        ({"error": "ValueError: x must be positive", "source": "y = math.log(x)"}, False),
        (
            {"error": "ValueError: x is required", "source": "raise ValueError(", "raised_in": "package"},
            False,
        ),
        ({"error": "At least one image is required."}, True),
        ({"error": "C:\\app\\a.csproj : error NU1202: A is not compatible with B"}, False),
        ({}, False),
    ],
)
def test_the_code_decides_and_else_the_wording(fields, expected):
    assert is_on_purpose(Fault(**fields)) is expected
