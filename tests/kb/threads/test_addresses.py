import pytest

from fixbook_kb.threads.model import Comment, Thread
from fixbook_kb.threads.safety import redacted


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        ("https://example.com/o/r/issues/1?token=FAKE1234", "https://example.com/o/r/issues/1"),
        ("https://example.com/view?t=7&api_key=FAKE1234#post-2", "https://example.com/view?t=7#post-2"),
        ("http://192.0.2.1/home/r/1#issuecomment-5", "http://192.0.2.1/home/r/1#issuecomment-5"),
    ],
)
def test_an_address_loses_its_credentials_and_still_leads_to_the_post(address, kept):
    thread = redacted(Thread(repo="o/r", number=1, title="x", url=address, comments=(Comment(url=address),)))
    assert (thread.url, thread.comments[0].url) == (kept, kept)
