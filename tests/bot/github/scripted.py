"""One GitHub on loopback for all tests: it keeps issues and comments, and fails as it is told to."""

import asyncio
import base64
import itertools
import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import jwt
from aiohttp import web

from tests.bot.github.discussions import Discussions

REPO = "acme/kiln"
TOKEN = "a-token-for-the-tests"
BOT = "kiln-helper"
APP_BOT = "helper[bot]"
WORKFLOW_TOKEN = "a-workflows-token"
START = datetime(2025, 1, 1, tzinfo=UTC)


def user(login):
    return {
        "login": login,
        "id": int.from_bytes(login.encode()) % 1_000_003,
        "type": "Bot" if login.endswith("[bot]") else "User",
    }


def refusal(status, message, headers=None):
    return web.json_response({"message": message}, status=status, headers=headers)


@dataclass
class Fault:
    call: str
    respond: object
    times: float
    skip: int
    after: bool
    token: str


@dataclass
class Call:
    line: str  # Such as "GET /user".
    query: dict
    headers: dict
    time: float = field(default_factory=time.time)


class ScriptedGitHub:
    def __init__(self, *, prefix=""):
        self.prefix = prefix
        self.repo = REPO
        self.origin = ""
        self.is_minimal = False  # Then it knows comments, and nothing else.
        self.page_size = 100
        self.issues, self.comments, self.reactions = {}, {}, {}
        self.unlisted = set()  # Comments that listings do not show yet.
        self.rules = None
        self.roles = {"maud": "admin"}
        self.tokens = {TOKEN: BOT, WORKFLOW_TOKEN: "github-actions[bot]"}
        self.app_key = None
        self.files = {}  # By path: bytes, or a handler.
        self.calls, self.faults = [], []
        self.discussions = None
        self._ticks, self._ids = itertools.count(1), itertools.count(1000)

    @property
    def api_url(self):
        return self.origin + self.prefix

    # What people do. Each returns the event that GitHub would send.

    def now(self):
        return f"{START + timedelta(minutes=next(self._ticks)):%Y-%m-%dT%H:%M:%SZ}"

    def event(self, name, action, by, **parts):
        repository = {"full_name": self.repo}
        return name, {"action": action, "sender": user(by), "repository": repository, **parts}

    def open_issue(self, body, *, title="It does not work", by="ann", labels=(), number=None, **more):
        number, now = number or len(self.issues) + 1, self.now()
        self.issues[number] = {
            "number": number,
            "title": title,
            "body": body,
            "user": user(by),
            "state": "open",
            "locked": False,
            "labels": [{"name": name} for name in labels],
            "comments": 0,
            "created_at": now,
            "updated_at": now,
            "html_url": f"https://github.com/{self.repo}/issues/{number}",
            **more,
        }
        return self.event("issues", "opened", by, issue=dict(self.issues[number]))

    def edit_issue(self, number=1, **changes):
        issue = self.issues[number]
        issue.update(changes, updated_at=self.now())
        return self.event("issues", "edited", issue["user"]["login"], issue=dict(issue))

    def comment(self, body, *, by, number=1, association=None):
        id, now = next(self._ids), self.now()
        self.comments[id] = {
            "id": id,
            "body": body,
            "user": user(by),
            "author_association": association or ("COLLABORATOR" if by in self.roles else "NONE"),
            "created_at": now,
            "updated_at": now,
            "issue_url": f"{self.api_url}/repos/{self.repo}/issues/{number}",
            "html_url": f"https://github.com/{self.repo}/issues/{number}#issuecomment-{id}",
        }
        issue = self.issues.get(number, {})
        issue.update(comments=len(self.comments_on(number)), updated_at=now)
        return self.event("issue_comment", "created", by, issue=dict(issue), comment=dict(self.comments[id]))

    def attach(self, name, content):
        path = f"/user-attachments/files/{len(self.files)}/{name}"
        self.files[path] = content
        return f"[{name}]({self.origin}{path})"

    def with_discussions(self):
        self.discussions = Discussions(self, user)
        return self.discussions

    # What tests look at.

    def comments_on(self, number=1):
        return [each for each in list(self.comments.values()) if each["issue_url"].endswith(f"/{number}")]

    def replies(self, number=1, *, by=BOT):
        return [each for each in self.comments_on(number) if each["user"]["login"] == by]

    def reply(self, number=1, *, by=BOT):
        """The text of the one and only reply."""
        replies = self.replies(number, by=by)
        assert len(replies) == 1, replies
        return replies[0]["body"]

    def labels(self, number=1):
        return [label["name"] for label in self.issues[number]["labels"]]

    def called(self, pattern):
        return [call for call in list(self.calls) if re.search(pattern, call.line)]

    @property
    def writes(self):
        return [call.line.split()[0] for call in self.called("^(POST|PATCH|PUT|DELETE) .*/repos/")]

    def fail(self, call, status, message="", *, headers=None, **when):
        self.intercept(call, lambda: refusal(status, message, headers), **when)

    def intercept(self, call, respond, *, times=1, skip=0, after=False, token=""):
        """`respond` answers calls that fit the pattern; `after`, only once they have taken effect."""
        self.faults.append(fault := Fault(call, respond, times, skip, after, token))
        return fault

    def hold(self, call, **when):
        """Never answer."""
        return self.intercept(call, asyncio.Event().wait, **when)

    # The server.

    def application(self):
        app = web.Application(middlewares=[self._scripted])
        repo, issue = f"{self.prefix}/repos/{{owner}}/{{name}}", r"/issues/{number:\d+}"
        app.add_routes(
            [
                web.get(f"{repo}{issue}/comments", self._list_comments),
                web.post(f"{repo}{issue}/comments", self._add_comment),
                web.route("*", f"{repo}/issues/comments/{{id}}", self._change_comment),
                web.get(f"{repo}{issue}", self._issue),
                web.post(f"{repo}{issue}/labels", self._label),
                web.delete(f"{repo}{issue}/labels/{{label}}", self._label),
                web.get(f"{repo}/issues", self._list_issues),
                web.get(f"{repo}/issues/comments", self._list_all_comments),
                web.get(f"{repo}/issues/comments/{{id}}/reactions", self._reactions),
                web.get(f"{repo}/contents/.github/fixbook.toml", self._rules),
                web.get(f"{repo}/collaborators/{{login}}/permission", self._permission),
                web.get(f"{repo}/installation", self._as_app),
                web.get(f"{self.prefix}/app", self._as_app),
                web.post(f"{self.prefix}/app/installations/7/access_tokens", self._as_app),
                web.get(f"{self.prefix}/user", self._user),
                web.post(f"{self.prefix.removesuffix('/v3')}/graphql", self._graphql),
            ]
        )
        return app

    @web.middleware
    async def _scripted(self, request, handler):
        line = f"{request.method} {request.path}"
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.calls.append(Call(line, dict(request.query), headers))
        armed = (
            each for each in self.faults if each.times and each.token in headers.get("authorization", "")
        )
        fault = next((each for each in armed if re.search(each.call, line)), None)
        if not fault:
            return await self._respond(request, handler)
        if fault.skip:
            fault.skip -= 1
            return await self._respond(request, handler)
        fault.times -= 1
        if fault.after:
            await self._respond(request, handler)
        response = fault.respond()
        return await response if asyncio.iscoroutine(response) else response

    async def _respond(self, request, handler):
        if (file := self.files.get(request.path)) is not None:
            return await file(request) if callable(file) else web.Response(body=file)
        if self.is_minimal and not re.search(r"/issues/(\d+/comments|comments/\d+)$", request.path):
            return refusal(404, "Not Found")
        is_for_apps = re.search(r"/app\b|/installation$", request.path)
        if "Authorization" in request.headers and not is_for_apps and not self._login(request):
            return refusal(401, "Bad credentials")
        return await handler(request)

    def _login(self, request):
        return self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))

    def _page(self, request, records):
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        start = int(request.query.get("after", 0))
        following = request.url.update_query(after=start + size)
        link = {"Link": f'<{following}>; rel="next"'} if records[start + size :] else {}
        return web.json_response(records[start : start + size], headers=link)

    async def _issue(self, request):
        issue = self.issues.get(int(request.match_info["number"]))
        return web.json_response(issue) if issue else refusal(404, "Not Found")

    async def _list_issues(self, request):
        if "{owner}/{name}".format_map(request.match_info) != self.repo:
            return refusal(404, "Not Found")
        query = request.query
        issues = [
            issue
            for issue in self.issues.values()
            if query.get("state", "open") in ("all", issue["state"])
            and issue["updated_at"] >= query.get("since", "")
            and set(filter(None, query.get("labels", "").split(","))) <= {x["name"] for x in issue["labels"]}
        ]
        order = f"{query.get('sort', 'created')}_at"
        issues.sort(key=lambda issue: issue[order], reverse=query.get("direction") != "asc")
        return self._page(request, issues)

    async def _list_comments(self, request):
        comments = self.comments_on(request.match_info["number"])
        return self._page(request, [each for each in comments if each["id"] not in self.unlisted])

    async def _list_all_comments(self, request):
        since = request.query.get("since", "")
        return self._page(request, [each for each in self.comments.values() if each["updated_at"] >= since])

    async def _add_comment(self, request):
        number, body = int(request.match_info["number"]), (await request.json())["body"]
        if not self._login(request):
            return refusal(401, "Requires authentication")
        if number not in self.issues and not self.is_minimal:
            return refusal(404, "Not Found")
        if self.issues.get(number, {}).get("locked"):
            return refusal(403, "Unable to create comment because issue is locked.")
        if len(body) > 65_536:
            return refusal(422, "Body is too long (maximum is 65536 characters)")
        _, event = self.comment(body, by=self._login(request), number=number)
        return web.json_response(event["comment"], status=201)

    async def _change_comment(self, request):
        if not (comment := self.comments.get(int(request.match_info["id"]))):
            return refusal(404, "Not Found")
        if request.method == "DELETE":
            del self.comments[comment["id"]]
            return web.Response(status=204)
        comment.update(body=(await request.json())["body"], updated_at=self.now())
        return web.json_response(comment)

    async def _label(self, request):
        labels = self.issues[int(request.match_info["number"])]["labels"]
        if request.method == "POST":
            labels += [{"name": name} for name in (await request.json())["labels"]]
        else:
            labels.remove({"name": request.match_info["label"]})
        return web.json_response(labels)

    async def _reactions(self, request):
        if (id := int(request.match_info["id"])) not in self.comments:
            return refusal(404, "Not Found")
        given = self.reactions.get(id, [])
        return self._page(request, [{"user": user(login), "content": content} for login, content in given])

    async def _rules(self, request):
        if self.rules is None:
            return refusal(404, "Not Found")
        return web.json_response({"content": base64.encodebytes(self.rules.encode()).decode()})

    async def _permission(self, request):
        role = self.roles.get(request.match_info["login"], "read")
        return web.json_response({"permission": "read" if role == "triage" else role, "role_name": role})

    async def _user(self, request):
        if (login := self._login(request)).endswith("[bot]"):
            return refusal(403, "Resource not accessible by integration")
        return web.json_response(user(login))

    async def _as_app(self, request):
        try:
            jwt.decode(request.headers["Authorization"].split()[1], self.app_key, algorithms=["RS256"])
        except jwt.PyJWTError:
            return refusal(401, "A JSON web token could not be decoded")
        if request.method == "GET":
            return web.json_response({"id": 7, "slug": APP_BOT.removesuffix("[bot]")})
        token = f"installation-token-{next(self._ids)}"
        self.tokens[token] = APP_BOT
        return web.json_response({"token": token}, status=201)

    async def _graphql(self, request):
        if not self.discussions:
            return refusal(404, "Not Found")
        return web.json_response(self.discussions.execute(self._login(request), **await request.json()))
