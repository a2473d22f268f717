"""The bot's short messages."""

from collections.abc import Sequence

from fixbook.curation.unanswered import ErrorGroup
from fixbook.discord.controls import Control, Verb
from fixbook.discord.wording.cards import FIELD_LIMIT, Button, Card
from fixbook.discord.wording.markup import block, clip, code, lines_within, plain
from fixbook.doctor.handouts import BAT_NAME, SCRIPT_NAME

BUSY = "fixbook is very busy just now. Please try again in a minute."
STOPPING = "fixbook is restarting. Please try again in a minute."
STEP_GONE = "This conversation has moved on from that step. For an answer of your own, use /fix."
HOW_TO_ASK = (
    "fixbook helps when an image app or a LoRA trainer fails. Paste the error, attach the log or a "
    "screenshot, or say what goes wrong. In a server, mention fixbook with it, or use `/fix`."
)
REPLY_HIDDEN = (
    "Discord does not show that reply to fixbook. Press **Reply** under the answer, "
    "or send it again and mention fixbook in it."
)
ROLE_HIDDEN = "That mentions fixbook's role, so Discord hides the text. Mention the bot of that name instead."
OTHERS_HIDDEN = (
    "Discord does not show fixbook the earlier message. "
    "Right-click or hold it, and pick **Apps > Find a fix**."
)
NOT_YOURS = "Only the person who asked, or a moderator, can do that. For an answer of your own, use /fix."
NO_STORE = "fixbook cannot reach its database just now. Please try again later."
NO_DOWNLOAD = "Discord did not hand over the attachment. Please attach it again."
CRASHED = "Sorry, something went wrong inside fixbook. Whoever runs the bot will find the reason in its log."
NO_SUCH_CASE = "There is no such case here. Type a few words of its title, and pick it from the list."
THANKS = "Thanks, your vote is recorded. It helps to put the fixes that work first."
ADDED_PRIVATELY = "The diagnostics were added to your private answer."
NOT_A_POST = "Use this inside the forum post or thread that was solved."
ONLY_IN_A_POST = "A solution can be marked only in a forum post or a thread."
NOT_THE_ASKER = "Only the person who started this post, or a moderator, can mark its solution."
NO_SOLVED_TAG = "This forum has no tag named Solved. A moderator can add one in its settings."
CANNOT_TAG = "fixbook may not tag this post as solved. A moderator can give it Manage Threads here."
NO_FAULT = "No fault was found in this post, so there is no draft."
CANNOT_READ_POST = (
    "fixbook may not read this post. Give it View Channel and Read Message History here. "
    "In a private thread, mention fixbook first, which adds it."
)
NOT_A_MEMBER = (
    "fixbook cannot see this server's channels, as it was added without its bot. "
    "Add it again with the link that it prints when it starts."
)
NO_CONTENT = (
    "Discord hides the text of this post from fixbook. Whoever runs the bot must switch on "
    "Message Content Intent, on the Bot page of the developer portal."
)
AUTO_REPLIES_OFF = (
    "Automatic replies are off for this bot. Whoever runs it must switch on Message Content Intent, on the "
    "Bot page of the developer portal, and set FIXBOOK_DISCORD_AUTO_REPLIES=true."
)

_APPROVAL = "Each reply waits until whoever runs the bot approves it at its desk."
_LISTED_ERRORS = 10
_LISTED_CASES = 5


def problem(message: str) -> Card:
    """A message may name a user's file."""
    return Card(clip(message, 1000, plain), tone="bad")


def slow_down(seconds: int) -> str:
    return f"That is a lot of requests in one minute. Please wait {seconds} seconds, then try again."


def which_case(ids: Sequence[str]) -> str:
    return f"Several cases fit, such as {', '.join(ids[:_LISTED_CASES])}. Pick one from the list as you type."


def doctor(owners: str) -> Card:
    return Card(
        f"1. Save `{BAT_NAME}` in your app's folder. On Linux or a Mac, save `{SCRIPT_NAME}` there.\n"
        "2. Double-click it, or drag the file that starts your app onto it to record the error too "
        f"(Linux or Mac: `python3 {SCRIPT_NAME}`). It writes `fixbook-report.txt`, and sends nothing.\n"
        "3. Press **Add a log or a report** under your answer, or attach it to `/fix` as `diagnostics`.",
        title="Check your machine",
        rows=((Button("Remove", Control(Verb.REMOVE, value=owners)),),),
    )


def forgotten(records: int) -> Card:
    deleted = (
        f"Deleted your conversations, errors, votes and imported posts ({records} in all). "
        "Replies that are already in a channel stay until you press **Remove** on them."
    )
    return Card(
        f"{deleted if records else 'fixbook held no conversations, errors, votes or posts of yours.'}\n"
        "It keeps only a code for you and the time, so that it never imports what you have written so far."
    )


def channel_set(channel: int, *, enabled: bool, lacking: Sequence[str], approval: bool) -> Card:
    if not enabled:
        return Card(f"No more automatic replies in <#{channel}>.")
    if lacking:
        return Card(f"Automatic replies are on. {needs(channel, lacking)}", tone="unsure")
    return Card(
        f"In <#{channel}>, fixbook now replies when it is sure of the error and has a step that was not "
        f"tried. It stays out once a person is helping.{f' {_APPROVAL}' if approval else ''}",
        tone="good",
    )


def needs(channel: int, lacking: Sequence[str]) -> str:
    return f"fixbook cannot reply in <#{channel}> until you give it {' and '.join(lacking)} there."


def case_set(case_id: str, *, enabled: bool) -> Card:
    return Card(f"The case {code(case_id)} is now {'on' if enabled else 'off'} in this server.")


def status(
    channels: dict[int, list[str]], cases_off: Sequence[str], *, auto_replies: bool, approval: bool
) -> Card:
    """`channels` holds the permissions that the bot lacks in each."""
    lines = [needs(channel, lacking) if lacking else f"<#{channel}>" for channel, lacking in channels.items()]
    listed = lines_within(lines, 3900) or "In no channel. Choose one with `/fixbook channel`."
    listed += f"\n{_APPROVAL}" if approval else ""
    return Card(
        listed if auto_replies else plain(AUTO_REPLIES_OFF),
        title="Automatic replies",
        footer="fixbook sees a private thread only once it is mentioned there, or if it may Manage Threads.",
        fields=(("Cases that are off here", lines_within(map(code, cases_off), FIELD_LIMIT) or "None."),),
    )


def unanswered(groups: Sequence[ErrorGroup], *, days: int) -> Card:
    entries = [f"**{group.count}×**\n{clip(group.error, 300, block)}" for group in groups[:_LISTED_ERRORS]]
    return Card(
        "\n".join(entries) or "None so far.",
        title="The commonest errors without a sure answer",
        footer=f"Asked openly in this server, in the last {days} days.",
    )


def solved(address: str, *, is_drafted: bool, trouble: str | None) -> Card:
    lines = [
        f"[This message]({address}) is marked as the solution.",
        "It was saved for review, and may help the next person with this problem." if is_drafted else "",
        f"*{trouble}*" if trouble else "",
    ]
    return Card("\n".join(filter(None, lines)), title="Solved", tone="good")


def drafted(draft_ids: Sequence[str]) -> Card:
    commands = [f"fixbook draft --show {draft_id}" for draft_id in draft_ids]
    return Card(
        "A draft answers nobody until whoever runs the bot has reviewed and accepted it:\n"
        + block(lines_within(commands, 2000)),
        title="Saved for review",
        tone="good",
    )
