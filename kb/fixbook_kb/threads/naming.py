"""A draft's title and cause: in the thread's words, or else from the error and its cure."""

import re
from collections.abc import Iterable

from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.threads import cues
from fixbook_kb.threads.faults import same_error
from fixbook_kb.threads.forms import plain_title
from fixbook_kb.threads.packages import pips_in
from fixbook_kb.threads.review import says_something
from fixbook_kb.threads.safety import LINK_REMOVED, safe_title, without_links
from fixbook_kb.threads.scene import ThreadScene
from fixbook_kb.threads.steps import ThreadStep
from fixbook_kb.threads.wording import as_sentence, instruction_in, plain

_MAX_MESSAGE = 90
_MODULE = Pattern(r"No module named '?([\w.]*\w)")
_IMPORT = Pattern(r"cannot import name '?(\w+)'?(?: from '?([\w.]*\w))?")
_LIKE_A_LOG = Pattern(
    r"(?i)\w(?:Error|Exception)\b|traceback|\.py\b|[\\?？]|\b(?:help|pls|please|i|my|me)\b|error:"
)
_EXPLAINS = Pattern(
    r"(?i)\b(?:(?:the )?(?:root )?(?:problem|issue|cause|reason|culprit|error) (?:here )?(?:is"
    r"|was)(?: that|:| because)"
    r"|(?:it )?turn(?:s|ed) out,?(?: that)?(?! to\b)|(?:this|that|it|error|issue) (?:is|was|happens"
    r"|occurs|happened) because"
    r"|(?:this|that|it|error) (?:usually )?means(?: that)?) (?P<clause>.{15,})"
    r"|\b(?:caused by|due to|(?:root cause|problem|issue|culprit|reason|cause) was|turn(?:s|ed) out to be)"
    r" (?P<thing>(?:an?|the|my|your|some|using|having|missing|old|another|\w+ing|[\w-]*[\d_]\w*) .{6,})"
    r"|^(?:(?:it )?(?:looks|seems|sounds) like |i think |probably |maybe |in my case,? )?(?P<state>(?:you"
    r"|your|there (?:is|was)"
    r"|this (?:node|model|lora|workflow)|the (?!only)\w+)\b.{0,80}\b(?:wrong|old|outdated|missing"
    r"|corrupt\w*|incompatible"
    r"|not (?:compatible|supported)|conflict\w*|only (?:works|supports)|requires)\b.*)"
)
_LIMITS = Pattern(
    r"(?i)\b(?:only|because|requires?|needs|expects?|must|deprecated|renamed|no longer|conflicts?"
    r"|incompatible"
    r"|(?:n't|not) (?:\w+ )?(?:support\w*|compatible|work with))\b|n't (?:support|work with)"
)
_GOES_BACK = Pattern(
    r"(?:Downgrade|Roll back|Revert|Go back)(?: to)? (?!the|an?\b|version)([A-Za-z][\w-]+) (?:to )?v?\d"
)
_THEN = Pattern(
    r"(?i)(?:[,;]| [-—]+) (?:so |and |but )?(?:i|you|try|please|after|once|just|\w+ing|switched)\b.*"
    r"| so (?:i|you)\b.*"
)


def title_of(thread_title: str, error: str | None, scene: ThreadScene, cure: ThreadStep | None) -> str:
    own = safe_title(plain_title(thread_title))
    if not error:
        return _capital(own)
    subject = scene.subject
    if module := _MODULE.search(error):
        title = f"{subject} cannot find the Python module {module[1]}"
    elif name := _IMPORT.search(error):
        title = f"{subject} cannot import {name[1]}{f' from {name[2]}' if name[2] else ''}"
    elif len(own.split()) >= 4 and _is_plain(own) and not same_error(own, error):
        return _capital(own.rstrip(".!"))
    else:
        title = f'{subject} stops with "{_message(error)}"'
    is_skew = cure and cure.do == "update-app" and scene.addon and scene.app
    return f"{title} on an old {scene.app.name}" if is_skew and scene.app else title


def cause_of(
    said: Iterable[str], advice: Iterable[str], scene: ThreadScene, cure: ThreadStep | None
) -> str | None:
    """`said` are the sentences of the posts around the cure, and `advice` those of the helper's post."""
    telling = [plain(each) for each in said if not re.search(r"\?|\balso\b", each) and not cues.success(each)]
    stated, implied = next(filter(None, map(_stated, telling)), None), _implied(scene, cure)
    if cure and cure.do and cure.do != "set-variable":
        return implied or stated
    remarks = (as_sentence(plain(each)) for each in advice if _is_remark(plain(each)))
    return stated or (implied if cure and cure.commands else next(remarks, implied))


def _capital(title: str) -> str:
    """A title may start with a program's name, which keeps its spelling."""
    is_word = re.match(r"(?:[a-z]+(?:ing|ed|tion)|can\w*|unable|no|not|the|a|after|error|black|out)\b", title)
    return title[:1].upper() + title[1:] if is_word else title


def _is_plain(title: str) -> bool:
    is_vague = (
        re.search(r"(?i)\berrors?\b|not work|n't work|\bissues?\b|\bproblems?\b", title) and len(title) < 45
    )
    return says_something(title) and not (is_vague or _LIKE_A_LOG.search(title) or LINK_REMOVED in title)


def _message(error: str) -> str:
    text = re.sub(r"^(?:[\w.]*(?:Error|Exception)|error|fatal): (?=\S+ \S+ )", "", error, flags=re.IGNORECASE)
    text = re.sub(r"(?:\b[A-Za-z]:\\|(?<![\w/])/)[^'\"\n]{12,}[\\/]", "", text).replace('"', "'")
    text = re.sub(
        r"^(?:\[[^\]]*\] ?|(?:\w+ )?\S*\d[:.]\d\S*: (?:\w+: )?)(?=\S+ \S+ )", "", text
    )  # Who printed it.
    text = re.split(r"(?<=.{25})(?:[.!] [A-Z]|: )", text)[0]
    text = re.sub(r" ?[(\[][^)\]]*$", "", text).rstrip(" .:")
    return text if len(text) <= _MAX_MESSAGE else text[:_MAX_MESSAGE].rsplit(" ", 1)[0] + " …"


def _stated(sentence: str) -> str | None:
    if not (found := _EXPLAINS.search(sentence)):
        return None
    text = _THEN.sub("", found["clause"] or found["state"] or f"it is caused by {found['thing']}")
    text = as_sentence(re.sub(r" probably\b", "", without_links(text)))
    is_fit = 20 <= len(text) <= 240 and not text.startswith(("And ", "We ")) and LINK_REMOVED not in text
    return text if is_fit else None


def _is_remark(sentence: str) -> bool:
    """A helper's plain statement of what the program can and cannot do."""
    is_personal = re.search(r"(?i)\b(?:i|we|my|if|still|thanks?|but|and|please|me|guess)\b|[:?]$", sentence)
    is_plain = not is_personal and not instruction_in(sentence) and without_links(sentence) == sentence
    return is_plain and 25 <= len(sentence) <= 200 and bool(_LIMITS.search(sentence))


def _implied(scene: ThreadScene, cure: ThreadStep | None) -> str | None:
    """No more than follows from the fact that this step cured it."""
    if not cure:
        return None
    subject, app = scene.subject, scene.app.name if scene.app else scene.project
    names = " and ".join(sorted({name for pip in pips_in(cure.commands) for name in pip.names})[:3])
    if cure.do == "update-app" and scene.addon:
        return f"{subject} needs something that the installed version of {app} is too old to have."
    if cure.do in ("update-app", "update-addon") or (
        cure.kind == "update-app"
        and not cure.commands
        and re.match(rf"(?i)Update (?:to )?{re.escape(scene.project)}\b", cure.text)
    ):
        name = (cure.target or app) if cure.do else scene.project
        return f"The installed version of {name} has a fault that a later version mends."
    if cure.kind == "roll-back-app" and (older := _GOES_BACK.match(cure.text)):
        return f"The installed version of {older[1]} has a fault that an earlier version does not have."
    if lacking := re.match(r"Install (the system packages? .+?)\.(?: |$)", cure.text):
        return f"{subject} cannot do without {lacking[1]}."
    if cure.do == "reinstall-addon":
        return f"The installed copy of {subject} is incomplete or out of date."
    if cure.do == "rebuild-environment":
        return f"The Python packages installed for {app} are damaged, or do not fit together."
    if cure.kind == "install-requirements":
        return f"The Python packages that {subject} requires are missing, or have other versions."
    if cure.kind == "install-package" and names:
        return f"{subject} needs {names}, which the Python that runs it lacks."
    if cure.kind == "change-package-version" and names:
        return f"{subject} does not work with the installed version of {names}."
    if cure.kind == "model-file":
        return f"The model file is damaged, or is not the one that {subject} expects here."
    if cure.do == "disable-addon":
        return f"The add-on {cure.target} interferes with {app if cure.target == subject else subject}."
    if cure.do == "install-addon":
        return f"The add-on {cure.target} is needed, and is not installed."
    return None
