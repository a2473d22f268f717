import pytest

from fixbook_kb.history import Missing, missing_name


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("ModuleNotFoundError: No module named 'a.b'; 'a' is not a package", ("module", "", "a.b")),
        ("it says no module named a.b.", ("module", "", "a.b")),
        ("ImportError: cannot import name 'X' from 'a.b' (C:\\a\\b.py)", ("import", "a.b", "X")),
        ("cannot import name ‘X’ from ‘a’", ("import", "a", "X")),
        ("module 'a.b' has no attribute 'x'. Did you mean: 'y'?", ("attribute", "a.b", "x")),
        ("AttributeError: 'Kiln' object has no attribute 'door'", ("member", "Kiln", "door")),
        ("type object 'Kiln' has no attribute 'door'", ("member", "Kiln", "door")),
        (
            "TypeError: Kiln.fire() got an unexpected keyword argument 'heat'",
            ("keyword", "Kiln.fire", "heat"),
        ),
        ("a.<locals>.b() got an unexpected keyword argument 'c'", ("keyword", "a.<locals>.b", "c")),
        ("fire() missing 2 required positional arguments: 'a' and 'b'", ("too-few", "fire", "a")),
        ("fire() missing 1 required keyword-only argument: 'a'", ("too-few", "fire", "a")),
        ("fire() takes from 1 to 2 positional arguments but 3 were given", ("too-many", "fire", "3")),
        ("fire() takes 0 positional arguments but 1 was given", ("too-many", "fire", "1")),
    ],
)
def test_the_missing_name_is_read(message, expected):
    assert missing_name(message) == Missing(*expected)


@pytest.mark.parametrize(
    "message",
    [
        "CUDA out of memory",
        "partially initialized module 'torch' has no attribute 'nn' (most likely due to a circular import)",
        "cannot import name 'X' from 'utils' (D:\\ComfyUI\\custom_nodes\\pack\\utils.py)",
    ],
)
def test_other_faults_name_nothing(message):
    assert missing_name(message) is None
