"""Text from strangers is a hazard: it leaks their secrets, and malware gets posted as fixes."""

import re
import unicodedata
from functools import cache

from fixbook_kb.logs.redact import redact, secrets_in
from fixbook_kb.threads.model import Comment, Resolution, Thread

LINK_REMOVED = "[link removed]"

# Hosts that only the makers of the software can publish on.
_VENDOR_LINK = r"https://(?:download\.pytorch\.org|repo\.radeon\.com)/"


def redacted(thread: Thread) -> Thread:
    comments = tuple(post.model_copy(update=_cleared(post)) for post in thread.comments)
    cleared = {**_cleared(thread), "title": redact(thread.title), "comments": comments}
    if ended := thread.resolution:
        url = ended.url and _without_credentials(ended.url)
        cleared["resolution"] = Resolution(kind=ended.kind, url=url, title=redact(ended.title))
    return thread.model_copy(update=cleared)


def _cleared(post: Thread | Comment) -> dict[str, object]:
    return {"body": redact(post.body), "url": post.url and _without_credentials(post.url)}


def _without_credentials(address: str) -> str:
    """A masked address would lead nowhere. Some forums need the query, so only its secrets go."""
    page, hash_mark, anchor = address.partition("#")
    path, _, query = page.partition("?")
    query = "&".join(pair for pair in query.split("&") if not secrets_in(f"?{pair}"))
    path = redact(path) if secrets_in(path) else path
    return path + (query and f"?{query}") + ("" if secrets_in(anchor) else hash_mark + anchor)


def without_links(text: str, repo: str = "") -> str:
    """Any address can lead to a download, so readers are sent to the post itself instead.

    Links to what only the keepers of `repo` can publish stay, so not those to attachments or commits.
    """
    own = rf"|https://github\.com/{re.escape(repo)}(?:\.git$|/?$|#|/releases|/(?:blob|tree)/(?:main|master)/)"
    trusted = re.compile(_VENDOR_LINK + (own if repo else ""), re.IGNORECASE)

    def replacement(found: re.Match[str]) -> str:
        is_plain = found[0].count("//") == 1 and not re.search(r"/\.\.|%2e|\\", found[0], re.IGNORECASE)
        return found[0] if is_plain and trusted.match(found[0]) else LINK_REMOVED

    return _link().sub(replacement, _visible(text))


def safe_title(title: str) -> str:
    text = " ".join(without_links(title[:1000]).split())
    return text if len(text) <= 200 else text[:199] + "…"


def _visible(text: str) -> str:
    """Control and format characters can drive a terminal, or hide an address from the pattern."""
    if text.isprintable():
        return text
    return "".join(c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))


@cache
def _link() -> re.Pattern[str]:
    rest = r"""(?:\[\.\]|\(\.\)|[^\s<>"'`)\]])*"""
    host = r"(?<![\w./\\-])(?:[a-z0-9-]{1,63}(?:\.|\[\.\]|\(\.\))){1,6}"
    return re.compile(
        rf"(?:h[tx]{{2}}ps?|ftps?)://{rest}|magnet:\?{rest}|\bwww\.{rest}"
        # Without a scheme: `host.tld/path`, an IP address with a path, and a host that is plainly one.
        rf"|{host}(?!(?:py|cpp|js|rs|txt|json|exe|dll|so)/)[a-z]{{2,12}}(?::\d+)?/{rest}"
        rf"|(?<![\w./-])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d+)?/{rest}"
        rf"|{host}(?:com|ru|cn|xyz|top|site|online|click|gg|ly)(?![\w-]|\.\w)",
        re.IGNORECASE,
    )
