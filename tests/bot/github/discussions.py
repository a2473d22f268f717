"""The scripted GitHub's discussions. Queries are checked and run against GitHub's own schema."""

from functools import cache

from tests.bot.github.tools import node_module
from tests.support import missing


@cache
def schema():
    try:
        from graphql import build_schema
    except ImportError:
        missing("graphql-core")
    text = node_module("@octokit/graphql-schema/schema.graphql").read_text(encoding="utf-8")
    # The published schema does not pass strict validation itself.
    return build_schema(text, assume_valid=True, no_location=True)


class Discussions:
    def __init__(self, github, user):
        self._schema = schema()
        self._github, self._user = github, user
        self.by_number, self.nodes = {}, {}

    def open(self, body, *, title="It does not work", by="ann", labels=()):
        number, now = 500 + len(self.by_number), self._github.now()
        self.by_number[number] = self._node(
            "Discussion",
            by,
            body,
            number=number,
            title=title,
            url=f"https://github.com/{self._github.repo}/discussions/{number}",
            closed=False,
            locked=False,
            updatedAt=now,
            category={"name": "Q&A"},
            labels={"nodes": [{"name": name} for name in labels]},
        )
        return self._event("discussion", "created", by, number)

    def edit(self, number=500, **changes):
        self.by_number[number].update(changes, updatedAt=self._github.now())
        return self._event("discussion", "edited", self.by_number[number]["by"], number)

    def comment(self, body, *, by, number=500, under=None, is_answer=False):
        discussion = self.by_number[number]
        comment = self._node("DiscussionComment", by, body, isAnswer=is_answer, isMinimized=False, thumbs=[])
        comment["url"] = f"{discussion['url']}#discussioncomment-{len(self.nodes)}"
        comment["reactions"] = self._connection(comment["thumbs"])
        (self.nodes[under] if under else discussion)["children"].append(comment)
        discussion.update({"answer": comment} if is_answer else {}, updatedAt=self._github.now())
        return self._event("discussion_comment", "created", by, number, comment=self._as_webhook(comment))

    def replies(self, number=500, *, by):
        return [each for each in self.by_number[number]["children"] if each["by"] == by]

    def execute(self, login, query, variables):
        from graphql import graphql_sync

        def add(_, input):
            number = self.nodes[input["discussionId"]]["number"]
            _, event = self.comment(input["body"], by=login, number=number, under=input.get("replyToId"))
            return {"comment": self.nodes[event["comment"]["node_id"]]}

        def update(_, input):
            self.nodes[input["commentId"]]["body"] = input["body"]
            return {"comment": self.nodes[input["commentId"]]}

        def delete(_, input):
            comment = self.nodes.pop(input["id"])
            for each in self.by_number.values():
                each["children"][:] = [child for child in each["children"] if child is not comment]
            return {}

        def label(_, input):
            self.nodes[input["labelableId"]]["labels"]["nodes"] += [{"name": id} for id in input["labelIds"]]
            return {}

        def listing(info, orderBy, **page):
            assert orderBy == {"field": "UPDATED_AT", "direction": "DESC"}
            ordered = sorted(self.by_number.values(), key=lambda each: each["updatedAt"], reverse=True)
            return self._connection(ordered)(info, **page)

        root = {
            "viewer": {"login": login},
            "node": lambda _, id: self.nodes.get(id),
            "repository": {
                "discussions": listing,
                "label": lambda _, name: {"id": name},
                "discussion": lambda _, number: self.by_number.get(number),
            },
            "addDiscussionComment": add,
            "addLabelsToLabelable": label,
            "updateDiscussionComment": update,
            "deleteDiscussionComment": delete,
        }
        result = graphql_sync(self._schema, query, root, variable_values=variables).formatted
        for error in result.get("errors", []):
            if error["message"].strip("'") in variables.values():  # A KeyError: there is no such node.
                error["type"] = "NOT_FOUND"
        return result

    def _node(self, kind, by, body, **fields):
        children, id = [], f"{kind}_{self._github.now()}"
        self.nodes[id] = {
            "__typename": kind,
            "id": id,
            "by": by,
            "author": {
                "__typename": self._user(by)["type"],
                "login": by.removesuffix("[bot]"),
                "databaseId": self._user(by)["id"],
            },
            "authorAssociation": "COLLABORATOR" if by in self._github.roles else "NONE",
            "body": body,
            "createdAt": self._github.now(),
            "children": children,
            "comments": self._connection(children),
            "replies": self._connection(children),
            **fields,
        }
        return self.nodes[id]

    def _connection(self, nodes):
        def page(_, first, after=None, **others):
            start = int(after or 0)
            end = start + min(first, self._github.page_size)
            more = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
            return {"nodes": nodes[start:end], "pageInfo": more}

        return page

    def _as_webhook(self, node):
        return {"node_id": node["id"], "body": node["body"], "user": self._user(node["by"])}

    def _event(self, name, action, by, number, **parts):
        node = self.by_number[number]
        discussion = {"number": number, "title": node["title"], "updated_at": node["updatedAt"]}
        return self._github.event(name, action, by, discussion=self._as_webhook(node) | discussion, **parts)
