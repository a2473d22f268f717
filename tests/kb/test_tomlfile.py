import pytest

from fixbook_kb.problems import BadInput
from fixbook_kb.tomlfile import parse_toml


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a = 1\r\nb =\xa02\r\n", "line 2.*non-breaking space"),
        ("a = “b”", "curly quotes"),
        ("```toml\na = 1\n```", "backticks"),
        ('home = "C:\\Users\\x"', "single quotes"),
        ("a = \n", r"column 5\)$"),
        ("a = [1,", r"end of document\)$"),
    ],
)
def test_a_syntax_error_names_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        parse_toml(text.encode(), name="fixbook.toml")
