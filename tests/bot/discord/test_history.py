"""Importing a help forum."""

import asyncio

import discord
import pytest

from fixbook.__main__ import main
from fixbook.discord.history import ForumImport
from fixbook_index.threads.build import build_index
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import draft_thread
from fixbook_kb.threads.model import ThreadFilter
from tests.bot.discord.loopback import CONTENT_INTENT_FLAG, FORUM, GOOD_TOKEN, SERVER, fake_discord
from tests.bot.discord.rig import TOKEN, UNKNOWN, said, tagged_forum

CURE = "Set the batch size to 2."


@pytest.fixture
def threads(kitchen):
    with ThreadStore(kitchen) as threads:
        yield threads


@pytest.fixture
async def forum(server):
    return await tagged_forum(server, "Training", "Solved")


@pytest.fixture
def fetch(server, forum, threads):
    async def fetch(channel=forum, **wanted):
        importing = ForumImport(server.env.bot, threads, server.reception.store)
        done = await importing.run(channel.id, ThreadFilter(**wanted))
        build_index(threads, server.reception.book.encoder)
        return done.fetched, done.removed

    return fetch


async def test_a_post_is_stored_redacted_with_its_log_and_its_marked_solution(server, forum, threads, fetch):
    post = await server.post(forum, server.alice, "Training stops", f"My token is {TOKEN}")
    await server.alice.send(post, attachments=[("a.log", UNKNOWN.encode())])
    await server.moderator.send(post, "Try reinstalling Python.")
    cure = await server.bob.send(post, f"{server.alice.mention} {CURE}")
    await server.alice.context_menu(post, "Mark as solution", cure)
    await server.env.bot.get_channel(post.id).edit(archived=True)
    assert await fetch() == (1, 0)
    (thread,) = threads
    assert (thread.state, thread.labels, thread.resolution.url) == ("closed", ("Solved",), cure.jump_url)
    assert [each.body for each in thread.comments if each.accepted] == [CURE]
    assert draft_thread(thread)[0].confirmed and UNKNOWN in draft_thread(thread)[0].error
    text = thread.model_dump_json()
    assert not [word for word in (TOKEN, "alice", str(server.alice.id), str(server.bob.id)) if word in text]


async def test_only_what_changed_is_read_again_and_what_was_deleted_goes(server, forum, threads, fetch):
    posts = [await server.post(forum, server.alice, f"Post {number}", UNKNOWN) for number in range(4)]
    await server.post(server.guild.create_forum_channel("other"), server.alice, text=UNKNOWN)
    assert await fetch() == (4, 0)
    await server.bob.send(posts[0], CURE)
    tagged = server.env.bot.get_channel(posts[1].id)
    await tagged.edit(applied_tags=tagged.parent.available_tags[1:])
    await server.env.bot.get_channel(posts[2].id).delete()
    before = len(server.env.http_requests)
    assert await fetch() == (2, 1)
    assert sum(each.path.endswith("/messages") for each in server.env.http_requests[before:]) == 2
    assert [(len(each.comments), each.state) for each in threads] == [(1, "open"), (0, "closed"), (0, "open")]


async def test_tags_and_states_filter_as_labels_do(server, forum, threads, fetch):
    for title, tags in (("Open", slice(1)), ("Done", slice(2)), ("Bare", slice(0))):
        post = server.env.bot.get_channel((await server.post(forum, server.alice, title, UNKNOWN)).id)
        await post.edit(applied_tags=post.parent.available_tags[tags])
    await fetch(labels=("training",), state="closed")
    assert [each.title for each in threads] == ["Done"]


async def test_forget_takes_a_persons_words_out_and_no_import_brings_them_back(server, forum, threads, fetch):
    hers = await server.post(forum, server.alice, "Zebra training stops", UNKNOWN)
    his = await server.post(forum, server.bob, "No tea", "It is cold.")
    await server.alice.send(his, CURE)
    await fetch()
    await server.restart()
    address = server.env.bot.get_channel(hers.id).jump_url
    assert f"Zebra training stops (Discord, open) · [read it]({address})" in said(await server.ask(UNKNOWN))
    await server.alice.slash(server.channel, "forget")
    assert [(each.title, each.comments) for each in threads] == [("No tea", ())]
    assert b"Zebra" not in (threads.home / "threads.sqlite3").read_bytes()
    await server.restart()
    assert "Zebra" not in said(await server.ask(UNKNOWN))
    await server.env.advance_time(60)
    for post in (hers, his):
        await server.alice.send(post, "Any news?")
    await fetch()
    assert [[each.body for each in thread.comments] for thread in threads] == [["Any news?"]]


async def test_a_home_that_forget_did_not_reach_follows_at_its_next_import(server, forum, threads, fetch):
    await server.post(forum, server.alice, "Hers", UNKNOWN)
    await server.alice.send(await server.post(forum, server.bob, "His", UNKNOWN), CURE)
    await fetch()
    copy = list(threads)
    await server.alice.slash(server.channel, "forget")
    threads.upsert(copy)
    assert await fetch() == (0, 1)
    assert [(each.title, each.comments) for each in threads] == [("His", ())]


async def test_leaving_a_server_takes_its_posts_out(server, forum, threads, fetch):
    await server.post(forum, server.alice, text=UNKNOWN)
    assert await fetch() == (1, 0)
    await server.env.bot.on_guild_remove(server.env.bot.get_guild(server.guild.id))
    assert not len(threads)


async def test_what_is_no_forum_is_refused(server, forum, fetch):
    with pytest.raises(BadInput, match="Only a forum"):
        await fetch(server.channel)
    with pytest.raises(BadInput, match=f"single post.*{forum.id}"):
        await fetch(await server.post(forum, server.alice, text=UNKNOWN))


@pytest.fixture
async def fake(monkeypatch):
    async with fake_discord() as fake:
        monkeypatch.setattr(discord.http.Route, "BASE", fake.url)
        monkeypatch.setenv("FIXBOOK_DISCORD_TOKEN", GOOD_TOKEN)
        fake.flags, fake.posts = CONTENT_INTENT_FLAG, dict.fromkeys(range(101, 106), UNKNOWN)
        yield fake


@pytest.fixture
def command(kitchen, capsys):
    async def run(*words):
        status = await asyncio.to_thread(main, ["--home", str(kitchen), "import", *words])
        return status, "".join(capsys.readouterr())

    return run


async def test_the_command_reads_every_page_and_resumes_where_discord_failed(fake, command, threads):
    fake.unreadable = 103
    status, output = await command("--discord", f"https://discord.com/channels/{SERVER}/{FORUM}")
    assert status == 1 and "try again" in output
    fake.unreadable = None
    status, output = await command("--discord", str(FORUM))
    assert status == 0 and "Fetched 3 posts." in output and "holds 5 threads" in output
    assert fake.read == [105, 104, 103, 102, 101] and not fake.identified
    assert {each.resolution.kind for each in threads} == {"solved"}
    assert await command("--list") == (0, f"discord/{FORUM}  5 threads\n")


async def test_the_command_names_what_the_bot_lacks(fake, command):
    status, output = await command("--discord", "99")
    assert status == 2 and "Read Message History" in output
    fake.flags = 0
    status, output = await command("--discord", str(FORUM))
    assert status == 2 and "Message Content intent" in output and not fake.read
