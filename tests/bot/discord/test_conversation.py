import time

from fixbook.conversation.store import ConversationGone
from fixbook.curation.activity import DAY
from fixbook.discord.wording import remarks
from tests.bot.discord.rig import (
    ADD,
    EMPTY,
    FUSE,
    NVIDIA_REPORT,
    UNKNOWN,
    labels,
    running,
    said,
    stored,
    write_rival,
)
from tests.library import write_case

GONE = str(ConversationGone())
DIAGNOSTICS = ("report.txt", NVIDIA_REPORT)
NVIDIA_ANSWER = "What happened: A blown fuse on nvidia"


async def test_a_question_comes_as_buttons_and_the_reply_updates(server):
    answer = await server.ask(FUSE)
    assert "Not sure" in said(answer) and "Which GPU" in said(answer)
    await server.alice.click(answer, label="AMD (Radeon)")
    assert "What happened: A blown fuse on amd" in said(answer) and "narrow it down" not in said(answer)


async def test_a_question_with_many_choices_comes_as_a_menu(kitchen):
    error = "KettleError: the whistle is missing"
    for app in ("comfyui", "forge"):
        write_rival(kitchen, app, f"app == {app}", error)
    async with running(kitchen) as server:
        answer = await server.ask(error)
        await server.alice.select(answer, ["forge"])
        assert "What happened: A blown fuse on forge" in said(answer)


async def test_a_passer_by_cannot_speak_for_the_askers_machine(server):
    answer = await server.ask(FUSE)
    assert said((await server.bob.click(answer, label="AMD (Radeon)")).followups[0]) == remarks.NOT_YOURS
    assert said((await server.bob.click(answer, label=ADD)).response) == remarks.NOT_YOURS
    assert "Not sure" in said(answer)


async def test_diagnostics_sent_with_the_error_decide(server):
    assert NVIDIA_ANSWER in said(await server.ask(FUSE, diagnostics=DIAGNOSTICS))


async def test_diagnostics_added_by_button_refine_the_same_message(server):
    answer = await server.ask(FUSE)
    form = await server.alice.click(answer, label=ADD)
    await server.alice.submit_modal(form, {"log": [DIAGNOSTICS]})
    assert NVIDIA_ANSWER in said(answer) and len(server.replies()) == 1


async def test_unreadable_diagnostics_leave_the_answer_as_it_was(server):
    answer = await server.ask(FUSE)
    form = await server.alice.click(answer, label=ADD)
    result = await server.alice.submit_modal(form, {"log": [("a.bin", bytes(range(256)) * 40)]})
    assert "a.bin" in said(result.followups[0]) and FUSE in said(answer)


async def test_diagnostics_sent_alone_refine_that_persons_last_answer(server):
    await server.ask(FUSE)
    assert FUSE not in said((await server.bob.slash(server.channel, "fix", diagnostics=DIAGNOSTICS)).response)
    assert NVIDIA_ANSWER in said(
        (await server.alice.slash(server.channel, "fix", diagnostics=DIAGNOSTICS)).response
    )


async def test_refining_a_private_answer_keeps_it_private(server):
    await server.ask(FUSE, private=True)
    result = await server.alice.slash(server.channel, "fix", diagnostics=DIAGNOSTICS)
    assert FUSE not in said(result.response)
    assert NVIDIA_ANSWER in said(result.followups[0]) and result.followups[0].ephemeral


async def test_the_log_that_was_asked_for_joins_what_is_known_of_the_machine(server):
    answer = await server.ask("it crashes", diagnostics=DIAGNOSTICS)
    await server.alice.submit_modal(await server.alice.click(answer, label=ADD), {"error": FUSE})
    assert NVIDIA_ANSWER in said(answer)


async def test_each_person_has_one_vote_and_the_answer_stays_after_a_cure(server):
    answer = await server.ask()
    people = (server.alice, server.alice, server.bob)
    thanks = [(await person.click(answer, label="It worked")).followups[0] for person in people]
    assert server.tally() == [(2, 0)] and [each.ephemeral for each in thanks] == [False, True, True]
    assert "kettle fill" in said(answer) and "noted as the cure" in said(thanks[0])
    assert "kettle fill" in said((await server.bob.click(answer, label="More")).response)
    await server.bob.click(answer, label="Didn't work")
    assert server.tally() == [(1, 1)]


async def test_didnt_work_offers_the_next_step_until_there_is_none(server):
    answer = await server.ask()
    await server.alice.click(answer, label="Didn't work")
    assert "Descale it.\n⚠️ Careful: The acid stings." in said(answer) and "not confirmed" in said(answer)
    await server.alice.click(answer, label="Didn't work")
    assert "no more steps" in said(answer) and "Didn't work" not in labels(answer)
    assert "What I tried" in said(answer) and "`/doctor`" in said(answer)


async def test_a_passer_by_goes_through_the_steps_in_private(server):
    answer = await server.ask()
    theirs = (await server.bob.click(answer, label="Didn't work")).followups[0]
    assert theirs.ephemeral and "Descale it." in said(theirs) and "Fill it." in said(answer)
    await server.bob.click(theirs, label="Didn't work")
    assert "no more steps" in said(theirs) and server.tally() == [(0, 1), (0, 1)]
    await server.bob.click(theirs, label="Remove")
    await server.alice.click(answer, label="Didn't work")
    assert "Descale it." in said(answer)


async def test_anybody_gets_an_explanation_in_private(server):
    answer = await server.ask(f"I am on Windows 11.\n{EMPTY}")
    where = (await server.bob.click(answer, label="Where do I type that?")).response
    assert where.ephemeral and "address bar" in said(where) and "kettle fill" in said(where)
    assert "To undo this" in said((await server.alice.click(answer, label="How do I undo it?")).response)


async def test_a_vote_on_a_fix_that_was_since_rewritten_is_not_counted_for_the_new_one(server, kitchen):
    answer = await server.ask()
    write_case(kitchen, fixes=[{"text": "Buy another.", "outcome": "suggested"}])
    server.reception.book.refresh()
    assert "Fill it." in said((await server.alice.click(answer, label="It worked")).followups[0])
    (new,) = server.reception.book.ask(EMPTY).matches[0].fixes
    assert new.id not in [each.fix for each in server.reception.service.activity.votes()]


async def test_more_shows_the_rest_in_private_page_by_page(kitchen):
    write_case(
        kitchen, fixes=[{"text": f"Way {n}: " + "stir " * 150, "outcome": "suggested"} for n in range(7)]
    )
    async with running(kitchen) as server:
        page = (await server.bob.click(await server.ask(), label="More")).response
        assert page.ephemeral and "Way 0" in said(page) and "Way 4" not in said(page)
        await server.bob.click(page, label="Next page")
        assert "Way 4" in said(page) and labels(page) == ["Previous page"]
        case = (await server.bob.slash(server.channel, "case", id="kettle-empty")).response
        assert "Way 6" in said((await server.alice.click(case, label="Next page")).response)
        assert "Way 0" in said(case)


async def test_buttons_and_choices_survive_a_restart(kitchen, database_url):
    async with running(kitchen, database_url=database_url) as server:
        answer = await server.ask(FUSE)
        await server.moderator.slash(server.channel, "fixbook case", id="kettle-empty", enabled=False)
        await server.restart()
        await server.alice.click(answer, label="AMD (Radeon)")
        await server.restart()
        await server.alice.click(answer, label="It worked")
        assert [each.case for each in server.reception.service.activity.votes()] == ["fuse-amd"]
        assert "Fill it." not in said(await server.ask())
        assert [
            server.reception.store.note(2**62, "answered"),
            server.reception.store.note(2**62, "answered"),
        ] == [True, False]


async def test_the_asker_the_author_and_moderators_can_remove_a_reply(server, kitchen):
    answer = await server.ask()
    assert said((await server.bob.click(answer, label="Remove")).response) == remarks.NOT_YOURS
    message = await server.bob.send(server.channel, EMPTY)
    about_bob = (await server.alice.context_menu(server.channel, "Find a fix", message)).response
    for person, reply in (
        (server.alice, answer),
        (server.bob, about_bob),
        (server.moderator, await server.ask()),
    ):
        await person.click(reply, label="Remove")
    assert not server.replies() and EMPTY not in stored(kitchen)


async def test_forget_deletes_one_persons_data_even_where_another_asked(server, kitchen):
    message = await server.alice.send(server.channel, UNKNOWN)
    await server.bob.context_menu(server.channel, "Find a fix", message)
    answer = await server.ask()
    await server.alice.click(answer, label="It worked")
    await server.bob.slash(server.channel, "fix", error=FUSE)
    assert "(5 in all)" in said((await server.alice.slash(server.channel, "forget")).response)
    assert not server.tally() and FUSE in stored(kitchen)
    assert UNKNOWN.encode() not in (kitchen / "state.sqlite").read_bytes()
    assert said((await server.alice.click(answer, label="It worked")).followups[0]) == GONE


async def test_an_old_conversation_is_deleted_and_its_reply_can_still_be_removed(server, kitchen):
    answer = await server.ask()
    with server.reception.service.database.transaction() as transaction:
        transaction.execute("UPDATE discord_conversations SET created = ?", [time.time() - 15 * DAY])
    assert said((await server.alice.click(answer, label="More")).response) == GONE
    server.reception.upkeep()
    assert EMPTY not in stored(kitchen)
    await server.alice.click(answer, label="Remove")
    assert not server.replies()


async def test_a_database_that_fails_costs_the_buttons_and_not_the_answer(server, kitchen):
    (kitchen / "state.sqlite").write_bytes(b"not a database" * 100)
    answer = await server.ask()
    assert "Fill it." in said(answer)
    assert said((await server.alice.click(answer, label="It worked")).followups[0]) == remarks.NO_STORE


async def test_every_message_forbids_pings_and_every_click_is_deferred_first(server):
    answer = await server.ask(f"{EMPTY} @everyone {server.bob.mention}")
    for label in ("It worked", "More", "Didn't work"):
        before = len(server.env.http_requests)
        await server.alice.click(answer, label=label)
        assert server.env.http_requests[before].json["type"] in (5, 6)
    await server.bob.click(answer, label="Remove")
    await server.alice.slash(server.channel, "doctor")
    bodies = [
        each.json.get("data", each.json) for each in server.env.http_requests if isinstance(each.json, dict)
    ]
    assert [body["allowed_mentions"] for body in bodies if "embeds" in body] == [{"parse": []}] * 6
