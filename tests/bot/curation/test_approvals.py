import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from fixbook import Settings
from fixbook.__main__ import main
from fixbook.curation.activity import DAY
from fixbook.curation.approvals import WAIT_DAYS, Approvals, ProposedReply, ReplyChanged
from fixbook.hosting.connect import open_database
from fixbook_kb.problems import BadInput


@pytest.fixture
def approvals(tmp_path, database_url):
    with closing(open_database(Settings(home=tmp_path, database_url=database_url))) as database:
        yield Approvals(database)


def reply(text="Fill it.", place="#1"):
    return ProposedReply(front_end="github", scope="a/b", place=place, title="No tea", text=text, longest=50)


def test_many_clicks_and_many_replicas_deliver_once(approvals):
    held = approvals.hold(reply())
    assert approvals.claim("github") is None
    with ThreadPoolExecutor(6) as pool:
        sent = list(pool.map(lambda _: approvals.send(held.id, text="Mine.", revision=1), range(6)))
        assert {each.state for each in sent} == {"approved"}
        assert approvals.claim("discord") is None
        (claim,) = filter(None, pool.map(lambda _: approvals.claim("github"), range(6)))
    assert claim.text == "Mine."
    approvals.finish(claim.id)
    assert (approvals.send(held.id).state, approvals.hold(reply("Again.")).state) == ("sent", "sent")
    assert (approvals.waiting(), approvals.claim("github"), approvals.get(held.id).text) == ([], None, "")


def test_the_delivery_of_a_process_that_died_goes_to_another(approvals):
    approvals.send(approvals.hold(reply()).id)
    assert [approvals.claim("github", seconds=0).attempts for _ in range(2)] == [1, 2]


def test_nothing_is_sent_that_the_maintainer_has_not_read(approvals):
    held = approvals.hold(reply())
    assert approvals.hold(reply()).revision == held.revision
    approvals.hold(reply("Use a pan."))
    with pytest.raises(ReplyChanged, match="has changed"):
        approvals.send(held.id, revision=held.revision)
    approvals.send(held.id)
    assert approvals.hold(reply("Shake it.")).text == "Use a pan."
    with pytest.raises(ReplyChanged, match="approved already"):
        approvals.send(held.id, text="Too late.")


def test_an_edit_outlasts_a_newer_report_and_is_checked(approvals):
    id = approvals.hold(reply()).id
    approvals.edit(id, "Mine.\r\nAll mine.")
    for text in (" ", "x" * 51):
        with pytest.raises(BadInput, match="from 1 to 50"):
            approvals.edit(id, text)
    assert approvals.hold(reply("Newer.")).text == "Mine.\nAll mine."


def test_a_dropped_reply_stays_dropped_and_a_lapsed_one_can_return(approvals):
    dropped, lapsed = approvals.hold(reply()).id, approvals.hold(reply(place="#2")).id
    assert [approvals.drop(dropped).state for _ in range(2)] == ["dropped"] * 2
    approvals.lapse("github", "#2", "it is closed")
    for id, message in ((dropped, "dropped already"), (lapsed, "it is closed")):
        with pytest.raises(ReplyChanged, match=message):
            approvals.send(id)
    assert [approvals.hold(reply(place=place)).state for place in ("#1", "#2")] == ["dropped", "waiting"]


def test_text_is_erased_when_it_expires_or_its_author_asks(approvals, monkeypatch):
    old, anns = approvals.hold(reply()).id, approvals.hold(reply(place="#2"), person="ann").id
    assert (approvals.forget("ann"), approvals.get(anns).reply) == (1, None)
    later = time.time() + WAIT_DAYS * DAY + 1
    monkeypatch.setattr(time, "time", lambda: later)
    with pytest.raises(ReplyChanged, match="lapsed"):
        approvals.send(old)
    approvals.expire()
    assert (approvals.get(old).state, approvals.get(old).reply) == ("lapsed", None)


def test_the_command_line_lists_edits_and_sends(tmp_path, capsys):
    def desk(*words, status=0):
        assert main(["--home", str(tmp_path), "desk", "replies", *map(str, words)]) == status
        return "".join(capsys.readouterr())

    with closing(open_database(Settings(home=tmp_path))) as database:
        id = Approvals(database).hold(reply()).id
    assert f"{id}  waiting, revision 1  No tea" in desk()
    (tmp_path / "mine.md").write_text("Füll it.\r\n", encoding="utf-16")
    desk(id, "--edit", tmp_path / "mine.md")
    assert desk(id) == "Füll it.\n"
    assert "has changed" in desk(id, "--send", "--revision", 1, status=2)
    desk(id, "--send")
    assert [(each["state"], each["text"]) for each in json.loads(desk("--json"))] == [
        ("approved", "Füll it.")
    ]
    assert "No reply has the id" in desk("nothing", "--drop", status=2)
