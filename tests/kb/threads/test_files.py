import gzip
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.problems import BadInput
from fixbook_kb.threads import exports
from fixbook_kb.threads.drafting import draft_thread
from fixbook_kb.threads.files import read_threads
from fixbook_kb.threads.model import ThreadFilter
from fixbook_kb.threads.readers import thread_from_github
from fixbook_kb.threads.transcript import thread_from_transcript

TRANSCRIPT = "Café won't start\n\n[ann]\n\nIt stops.\n\n[bo]\n\nTry a restart.\n"


def issue(number, **more):
    return {
        "number": number,
        "title": f"Café {number}",
        "body": "It stops.",
        "user": {"login": "ann"},
        "state": "open",
        "html_url": f"https://github.com/acme/kiln/issues/{number}",
        "created_at": "2025-01-02T03:04:05Z",
        "comments": [{"user": {"login": "bo"}, "body": "Try a restart."}],
        **more,
    }


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def read(tmp_path, name, data, **options):
    path, skipped = tmp_path / name, []
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    threads = list(read_threads([path], skipped=lambda _, why: skipped.append(why), **options))
    return threads, skipped


LINES = f"{dumps(issue(1))}\n{dumps(issue(2))}\n"
ARRAY = dumps([issue(1), issue(2)], indent=2)
EXPORTS = {
    "lines": LINES,
    "gzipped lines": gzip.compress(LINES.encode()),
    "array": ARRAY,
    "gzipped array": gzip.compress(ARRAY.encode()),
    "pages back to back": dumps([issue(1)]) + dumps([issue(2)]),
    "slurped pages": dumps([[issue(1)], [issue(2)]]),
    "objects as jq prints them": f"{dumps(issue(1), indent=2)}\n{dumps(issue(2), indent=2)}",
    "search results": dumps({"total_count": 2, "items": [issue(1), issue(2)]}),
    "byte order mark and CRLF": "\ufeff\r\n" + LINES.replace("\n", "\r\n"),
    "PowerShell's UTF-16": ARRAY.encode("utf-16"),
    "Windows code page": LINES.encode("cp1252"),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_every_form_of_export_gives_the_same_threads(tmp_path, form):
    assert read(tmp_path, "export", EXPORTS[form]) == ([thread_from_github(issue(n)) for n in (1, 2)], [])


def test_gh_issue_list_output():
    thread = thread_from_github(
        {
            "number": 7,
            "title": "Stops",
            "url": "https://git.example.com/acme/kiln/issues/7",
            "state": "CLOSED",
            "createdAt": "2025-01-02T03:04:05Z",
            "labels": [{"name": "bug"}],
            "author": {"login": "app/"},
            "comments": [
                {"author": {"login": "app/stale"}, "body": "Closing", "authorAssociation": "MEMBER"},
                {"body": "Download my fix", "isMinimized": True, "minimizedReason": "SPAM"},
            ],
        }
    )
    assert (thread.name, thread.state, thread.labels, thread.author) == (
        "acme/kiln#7",
        "closed",
        ("bug",),
        None,
    )
    assert thread.created_at == datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC)
    assert [(c.author, c.staff, c.body) for c in thread.comments] == [
        ("stale[bot]", True, "Closing"),
        (None, False, ""),
    ]


def test_a_discussion_keeps_its_replies_and_its_accepted_answer():
    comments = {"nodes": [{"id": "a", "body": "Why?", "replies": {"nodes": [{"id": "b", "body": "So."}]}}]}
    thread = thread_from_github(issue(1, comments=comments, answer={"id": "b"}))
    assert thread.kind == "discussion"
    assert [(c.body, c.accepted) for c in thread.comments] == [("Why?", False), ("So.", True)]


def test_an_address_that_is_not_a_web_link_is_dropped():
    assert thread_from_github(issue(1, html_url="javascript:alert(1)"), repo="kiln").url is None


def test_bad_records_are_named_and_the_rest_are_kept(tmp_path):
    rows = [
        '{"number": 1, "ti',
        dumps(issue(2)),
        "3",
        dumps({"title": "x"}),
        dumps(issue(5, created_at="soon")),
    ]
    rows += [
        '{"a":' * 100_000,
        dumps(issue(7, pull_request={"url": "x"})),
        json.dumps(issue(8, body="\ud83d", comments=4)),
    ]
    threads, skipped = read(tmp_path, "issues.jsonl", "\n".join(rows))
    assert [thread.number for thread in threads] == [2, 8]
    assert [why.split(":")[0] for why in skipped] == ["line 1", "line 3", "line 4", "line 5", "line 6"]
    assert "`number`" in skipped[2] and "created_at" in skipped[3] and "nested" in skipped[4]


def test_a_cut_off_array_keeps_its_whole_records(tmp_path):
    threads, skipped = read(tmp_path, "issues.json", ARRAY[:-40])
    assert [thread.number for thread in threads] == [1]
    assert "not valid JSON" in skipped[0]


def test_a_cut_off_gzip_file_is_named(tmp_path):
    assert "cut short" in read(tmp_path, "issues.gz", gzip.compress(LINES.encode())[:-30])[1][0]


def test_a_gzip_bomb_is_refused_with_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "MAX_DOCUMENT_BYTES", 1 << 20)
    assert "limit of 1 MB" in read(tmp_path, "issues.json.gz", gzip.compress(b" " * (2 << 20)))[1][0]


def test_a_folder_is_read_whole_and_names_its_threads(tmp_path):
    folder = tmp_path / "forum"
    (folder / ".git").mkdir(parents=True)
    for name in ("issue-12.txt", ".git/13.txt", "14.png"):
        (folder / name).write_text(TRANSCRIPT, encoding="utf-8")
    assert [thread.name for thread in read_threads([folder], skipped=print)] == ["forum#12"]
    assert [thread.name for thread in read_threads([folder], repo="kiln", skipped=print)] == ["kiln#12"]


def test_a_missing_path_is_bad_input(tmp_path):
    with pytest.raises(BadInput, match="does not exist"):
        list(read_threads([tmp_path / "nope"], skipped=print))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_transcript_as_notepad_saves_it(tmp_path, encoding):
    saved = TRANSCRIPT.replace("\n", "\r\n").encode(encoding)
    assert read(tmp_path, "t.txt", saved, repo="r")[0] == [thread_from_transcript(TRANSCRIPT, repo="r")]


def test_brackets_in_a_log_start_no_turn():
    log = "[1]\n[rank0]\n    [Subset 0 of Dataset 0]\n[optimizer]\nlr = 1\n[INFO]"
    thread = thread_from_transcript(f"[Bug] Stops\n\n[ann]\n\n{log}\n\n[bo]\nWhy?", repo="r")
    assert (thread.title, thread.body, len(thread.comments)) == ("[Bug] Stops", log, 1)


def test_a_transcript_keeps_its_number_as_it_grows():
    numbers = {thread_from_transcript(TRANSCRIPT + more, repo="r").number for more in ("", "\n[ann]\nThanks")}
    assert len(numbers) == 1


def test_filters():
    thread = thread_from_github(issue(1, labels=[{"name": "Bug"}], updated_at="2025-06-01T00:00:00Z"))
    assert ThreadFilter(labels=["bug"], state="open", since="2025-05-01T00:00").admits(thread)
    for option in ({"labels": ["bug", "ui"]}, {"state": "closed"}, {"since": "2025-07-01T00:00"}):
        assert not ThreadFilter(**option).admits(thread)


PIECES = [
    "\n[ann]\n",
    "\n[bo]\n",
    "```",
    "> ",
    "That worked. ",
    "Try this:\n",
    "pip install x\n",
    "KeyError: 'a'\n",
]


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=30))
def test_any_transcript_can_be_drafted(pieces):
    thread = thread_from_transcript("Title\n[ann]\nIt stops.\n" + "".join(pieces), repo="r")
    for draft in draft_thread(thread):
        assert all(-1 <= fix.comment < len(thread.comments) and fix.text for fix in draft.fixes)


KEYS = [
    "body",
    "title",
    "number",
    "user",
    "login",
    "comments",
    "nodes",
    "answer",
    "labels",
    "state",
    "url",
    "createdAt",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3))
def test_any_record_is_a_thread_or_bad_input(fields):
    try:
        thread = thread_from_github(issue(1) | fields)
    except BadInput as problem:
        assert "\n" not in str(problem)
    else:
        assert thread.model_validate_json(thread.model_dump_json()) == thread
