"""Just enough of Discord's REST API and gateway, on 127.0.0.1, to run the real process against.

`python -m tests.bot.discord.loopback URL` is `fixbook discord`, pointed at it.
"""

import asyncio
import json
import os
import sys
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import discord
import yarl
from aiohttp import web

from tests.support import ROOT, free_port

GOOD_TOKEN = "the.right.token"
APP = "4242"
SERVER, FORUM = 11, 12
CONTENT_INTENT_FLAG = 1 << 19
_BOT = {"id": APP, "username": "fixbook", "discriminator": "0", "avatar": None, "bot": True}


@dataclass
class Exchange:
    sent: float = field(default_factory=time.perf_counter)
    acknowledged: asyncio.Future = field(default_factory=asyncio.Future)  # The time and the body.
    answered: asyncio.Future = field(default_factory=asyncio.Future)


@dataclass
class FakeDiscord:
    url: str
    flags: int = 0
    shards: int = 1
    close_code: int | None = None
    refuses_commands: bool = False
    identified: list = field(default_factory=list)
    exchanges: list = field(default_factory=list)
    files: list = field(default_factory=list)
    posts: dict = field(default_factory=dict)  # The forum's, all archived: each id with its one message.
    unreadable: int | None = None
    read: list = field(default_factory=list)
    ready: asyncio.Event = field(default_factory=asyncio.Event)
    asked_for_file: asyncio.Event = field(default_factory=asyncio.Event)
    serves_files: asyncio.Event = field(default_factory=asyncio.Event)

    async def fix(self, *, user, error=None, log=None):
        """Somebody uses /fix in a direct message."""
        options = [{"name": "error", "type": 3, "value": error}] if error else []
        data = {"id": "1", "name": "fix", "type": 1, "options": options}
        if log:
            url = f"{self.url}/files/{len(self.files)}"
            self.files.append(log)
            options.append({"name": "log", "type": 11, "value": "9"})
            attachment = {"id": "9", "filename": "a.log", "size": len(log), "url": url, "proxy_url": url}
            data["resolved"] = {"attachments": {"9": attachment}}
        interaction = {
            "id": str(discord.utils.time_snowflake(discord.utils.utcnow()) + len(self.exchanges)),
            "application_id": APP,
            "type": 2,
            "token": str(len(self.exchanges)),
            "version": 1,
            "attachment_size_limit": 20_000_000,
            "user": {**_BOT, "id": str(user), "bot": False},
            "channel": {"id": "77", "type": 1},
            "data": data,
        }
        self.exchanges.append(exchange := Exchange())
        await self._socket.send_json({"op": 0, "t": "INTERACTION_CREATE", "s": 2, "d": interaction})
        return exchange

    async def start(self, module, home, **variables):
        """A process whose only Discord is this one."""
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", *module, self.url),
            cwd=ROOT,
            env={**os.environ, "FIXBOOK_HOME": str(home), "FIXBOOK_DISCORD_TOKEN": GOOD_TOKEN, **variables},
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )

    def routes(self):
        return [
            web.get("/users/@me", self._user),
            web.get("/oauth2/applications/@me", self._application),
            web.put(f"/applications/{APP}/commands", self._commands),
            web.get("/gateway/bot", self._advice),
            web.get("/gateway", self._gateway),
            web.post("/interactions/{id}/{token}/callback", self._acknowledge),
            web.patch(f"/webhooks/{APP}/{{token}}/messages/@original", self._answer),
            web.get("/files/{number}", self._file),
            web.get("/channels/{id}", self._forum),
            web.get(f"/guilds/{SERVER}/threads/active", self._active),
            web.get(f"/channels/{FORUM}/threads/archived/public", self._archived),
            web.get("/channels/{id}/messages", self._messages),
        ]

    async def _forum(self, request):
        if request.match_info["id"] != str(FORUM):
            return _json({"message": "Missing Access", "code": 50001}, 403)
        tag = {"id": "3", "name": "Solved", "moderated": False, "emoji_id": None, "emoji_name": None}
        forum = {"id": FORUM, "guild_id": SERVER, "type": 15, "name": "help", "position": 0}
        return _json({**forum, "available_tags": [tag]})

    async def _active(self, request):
        return _json({"threads": [], "members": []})

    async def _archived(self, request):
        """Two to a page."""
        times = {id: f"{2000 + id % 100}-01-01T00:00:00+00:00" for id in sorted(self.posts, reverse=True)}
        left = [id for id, time in times.items() if time < request.query.get("before", "9")]
        alike = {"parent_id": FORUM, "owner_id": 1, "type": 11, "message_count": 0, "member_count": 1}
        archived = {"archived": True, "auto_archive_duration": 60}
        threads = [
            {"id": id, "name": f"Post {id}", "applied_tags": ["3"], **alike}
            | {"thread_metadata": {**archived, "archive_timestamp": times[id]}}
            for id in left[:2]
        ]
        return _json({"threads": threads, "members": [], "has_more": len(left) > 2})

    async def _messages(self, request):
        if (id := int(request.match_info["id"])) == self.unreadable:
            return _json({"message": "Service Unavailable", "code": 0}, 503)
        self.read.append(id)
        author = {**_BOT, "id": "1", "bot": False}
        return _json([{"id": id, "type": 0, "content": self.posts[id], "author": author}])

    async def _user(self, request):
        if request.headers["Authorization"] != f"Bot {GOOD_TOKEN}":
            return _json({"message": "401: Unauthorized", "code": 0}, 401)
        return _json(_BOT)

    async def _application(self, request):
        about = {"name": "fixbook", "description": "", "icon": None, "owner": _BOT, "verify_key": ""}
        return _json(
            {"id": APP, "flags": self.flags, "bot_public": True, "bot_require_code_grant": False, **about}
        )

    async def _commands(self, request):
        return (
            _json({"message": "Invalid Form Body", "code": 50035}, 400)
            if self.refuses_commands
            else _json([])
        )

    async def _advice(self, request):
        return _json({"url": _gateway_of(self.url), "shards": self.shards, "session_start_limit": {}})

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for message in socket:
            if (payload := message.json())["op"] == 1:
                await socket.send_json({"op": 11})
            elif payload["op"] == 2:
                self.identified.append(payload["d"])
                if self.close_code:
                    await socket.close(code=self.close_code)
                    break
                session = {
                    "session_id": "1",
                    "resume_gateway_url": _gateway_of(self.url),
                    "shard": payload["d"]["shard"],
                }
                await socket.send_json(
                    {"op": 0, "t": "READY", "s": 1, "d": {"user": _BOT, "guilds": [], **session}}
                )
                self._socket = socket
                self.ready.set()
        return socket

    async def _acknowledge(self, request):
        self._exchange(request).acknowledged.set_result((time.perf_counter(), await request.json()))
        return _json({"interaction": {"id": request.match_info["id"], "type": 2}})

    async def _answer(self, request):
        self._exchange(request).answered.set_result((time.perf_counter(), await request.json()))
        return _json({"id": "5", "type": 20, "content": "", "author": _BOT})

    async def _file(self, request):
        self.asked_for_file.set()
        await self.serves_files.wait()
        return web.Response(body=self.files[int(request.match_info["number"])])

    def _exchange(self, request):
        return self.exchanges[int(request.match_info["token"])]


@asynccontextmanager
async def fake_discord():
    port = free_port()
    fake = FakeDiscord(f"http://127.0.0.1:{port}")
    fake.serves_files.set()
    application = web.Application()
    application.add_routes(fake.routes())
    runner = web.AppRunner(application, shutdown_timeout=1)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", port).start()
    try:
        yield fake
    finally:
        await runner.cleanup()


def point_at(url):
    discord.http.Route.BASE = url
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(_gateway_of(url))


def _gateway_of(url):
    return url.replace("http", "ws") + "/gateway"


def _json(value, status=200):
    # discord.py takes a type with a charset for plain text.
    return web.Response(body=json.dumps(value).encode(), status=status, content_type="application/json")


if __name__ == "__main__":
    from fixbook.__main__ import main

    point_at(sys.argv[1])
    sys.exit(main(["discord"]))
