"""Workflows and trainers' configs reach the core, however they are attached."""

from tests.bot.discord.rig import ADD, said
from tests.workflows import AI_TOOLKIT, KOHYA, WORKFLOW, as_json, png

FILES = {
    "flow.json": (as_json(WORKFLOW), "ComfyUI-Loom"),
    "ComfyUI_0001.png": (png((b"tEXt", b"workflow\0" + as_json(WORKFLOW))), "ComfyUI-Loom"),
    "config.toml": (KOHYA.encode(), "Your config"),
    "job.yaml": (AI_TOOLKIT.encode(), "Your config"),
}


async def test_each_kind_is_read_from_a_command_a_mention_and_a_form(server):
    for name, (data, expected) in FILES.items():
        await server.env.advance_time(60)
        channel = server.channel = server.guild.create_text_channel(name)
        await server.bob.send(channel, server.bot, attachments=[(name, data)])
        await server.alice.slash(channel, "fix", log=(name, data))
        await server.write(await server.ask(), files=[(name, data)], label=ADD)
        texts = list(map(said, server.replies()))
        assert [expected in text and "`fixbook " not in text for text in texts] == [True] * 3, texts
