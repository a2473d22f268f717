import pytest

from fixbook_kb.cases.model import Signature
from fixbook_kb.cases.signatures import SignatureFinder
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.read import read

ERROR = 'Traceback (most recent call last):\n  File "{}.py", line 1, in boil\nKettleError: no water'


@pytest.mark.parametrize(
    ("key", "text", "is_found"),
    [
        ("unless_error", f"Using the spare\n{ERROR.format('main')}", True),
        ("unless_error", ERROR.format("spare"), False),
        ("unless_error", "KettleError: no water in the spare", False),
        ("unless", f"Using the spare\n{ERROR.format('main')}", False),
        ("unless_line", ERROR.format("spare"), True),
    ],
)
def test_each_veto_has_its_reach(key, text, is_found):
    hit = SignatureFinder(read(collect(text=text))).find(Signature(pattern="no water", **{key: ["spare"]}))
    assert (hit is not None) == is_found
