"""What an issue form adds around the reporter's own words."""

import re
from functools import cache


def plain_title(title: str) -> str:
    """Without the tag that a form puts before every title."""
    tag = (
        r"^(?:\s*\[(?:issue|bug|bug report|feature|feat|documentation|docs|question|help|support|error|solved"
        r"|resolved|fixed)\](?::| -)?)+|[\[(](?:solved|resolved|fixed)[\])]\s*$"
    )
    return re.sub(tag, "", title, flags=re.IGNORECASE).strip()


def without_form(text: str) -> str:
    """Every report of a project shares its form, which would make them all look alike."""
    return _boilerplate().sub(" ", text)


@cache
def _boilerplate() -> re.Pattern[str]:
    return re.compile(
        r"<!--[^<>]{0,2000}-->"
        r"|^#{2,4} [^\n]{0,100}$"
        r"|^\*\*[^\n*]{3,50}\*\*:?[ \r]{0,9}$"
        r"|^[ \t]{0,9}[-*] \[[ xX]\] [^\n]*"
        r"|^_?No response_?"
        r"|!\[[^\]\n]{0,100}\]\([^)\s]{0,500}\)"
        r"|</?(?:details|summary|img|p|br)\b[^<>]{0,500}>"
        r"|```\w{0,12}",
        re.MULTILINE,
    )
