import asyncio
from contextlib import closing

import pytest

from fixbook import Conversation, Settings, Turn
from fixbook.conversation.store import ConversationGone, ConversationStore
from fixbook.curation.activity import EndingCount
from fixbook.hosting.connect import open_database
from fixbook.service import Service
from tests.bot.conversation.suite import KETTLE, STEPS


@pytest.fixture
def service(kitchen, tmp_path, database_url):
    with closing(Service(Settings(home=tmp_path, database_url=database_url), book=kitchen)) as service:
        service.conversations.add("one", Conversation.begin(kitchen, KETTLE), seconds=60)
        yield service
    kitchen.votes = {}


def take(service, text, id="one", person="web:a"):
    return asyncio.run(service.take(id, Turn(text=text), person=person, front_end="web"))


def test_a_conversation_survives_a_restart_until_it_expires(service):
    taken = take(service, "no")
    service.conversations.add("old", taken, seconds=0)
    with closing(open_database(service.settings)) as database:
        store = ConversationStore(database)
        assert store.get("one") == taken
        with pytest.raises(ConversationGone):
            store.get("old")
        service.upkeep()
        with database.transaction() as transaction:
            assert transaction.execute("SELECT id FROM conversations").fetchall() == [("one",)]


def test_a_slow_turn_does_not_bring_a_deleted_one_back(service, kitchen):
    store, kept = service.conversations, service.conversations.get("one")

    def slow(conversation):
        store.delete("one", "never-added")
        return conversation.take(kitchen, "no")

    with pytest.raises(ConversationGone):
        store.change("one", slow)
    assert [store.add(id, kept, seconds=60) for id in ("one", "never-added")] == [False, False]
    with pytest.raises(ConversationGone):
        take(service, "no")
    assert service.activity.votes() == []


def test_turns_at_once_lose_nothing(service, kitchen):
    others = ["no"]

    def overtaken(conversation):
        if others:
            take(service, others.pop())
        return conversation.take(kitchen, "I have an RTX 3060")

    _, after = service.conversations.change("one", overtaken)
    assert (after.step.text, after.evidence.environment.gpus[0].vendor) == (STEPS["B"], "nvidia")


def test_votes_and_the_ending_are_recorded(service):
    take(service, "no")
    cure = take(service, "it worked").cure.step
    assert sorted((each.worked, each.failed) for each in service.activity.votes()) == [(0, 1), (1, 0)]
    assert service.activity.endings() == [EndingCount(True, "kettle-empty", cure.id, 1)]
    take(service, "it is back")
    assert service.activity.endings() == []
    take(service, "no")
    assert service.activity.endings() == [EndingCount(False, None, None, 1)]
    assert (service.activity.forget("web:a"), service.activity.endings()) == (4, [])


@pytest.mark.parametrize(("people", "moved"), [("aaa", False), ("abc", True)])
def test_it_takes_three_people_to_reorder_steps(service, kitchen, people, moved):
    for number, person in enumerate(people):
        service.conversations.add(str(number), Conversation.begin(kitchen, KETTLE), seconds=60)
        take(service, "no", str(number), person)
    assert bool(service.activity.net_votes()) == moved


def test_a_later_unknown_error_reaches_the_desk(service):
    take(service, "FridgeError: the door seal is torn")
    assert service.activity.unanswered() == [("FridgeError: the door seal is torn", 1)]
