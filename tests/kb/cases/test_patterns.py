import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.cases.patterns import compile_pattern, required_words


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"CUDA error: \w+ symbol", ["cuda error: "]),
        (r"(?P<name>libgl|kernel)\.so", ["libgl", "kernel"]),
        (r"(out of memory)?x", ["x"]),
        (r"memory|\d+", []),
        (r"\p{Han}+ memory", []),
    ],
)
def test_required_words(pattern, words):
    assert required_words(pattern) == words


patterns = st.recursive(
    st.sampled_from(["a", "B", "ab", "é", r"\d", ".", "[ab]", "[[:alpha:]]", r"\b", "$"]),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("({}|{})".format, inner, inner),
        st.builds("(?:{}){}".format, inner, st.sampled_from(["?", "*", "+", "{0,2}"])),
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(patterns, st.text("aAbBÉé1 ", max_size=8))
def test_the_shortcut_never_hides_a_match(pattern, text):
    words = required_words(pattern)
    if words and compile_pattern(pattern).search(text.encode()):
        assert any(word in text.casefold() for word in words)
