import pytest

from fixbook.web.search import search_cases


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("out of memory", "cuda-out-of-memory"),
        ("CUDA out of memory", "cuda-out-of-memory"),
        ("torch not compiled with cuda", "cpu-only-torch"),
        ("intel out of memory", "xpu-out-of-memory"),
    ],
)
def test_the_common_case_leads_unless_the_words_name_another(book, query, first):
    assert search_cases(book, query)[0].id == first


def test_every_case_leads_for_its_own_title(book):
    assert [case.id for case in book.cases() if search_cases(book, case.title)[0].title != case.title] == []
