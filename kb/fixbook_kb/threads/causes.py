"""A draft's cause: the thread's own explanation, or no more than its cure and its error show."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from fixbook_kb.history.catalogue import History
from fixbook_kb.history.messages import missing_name
from fixbook_kb.history.model import Scene
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.threads import cues
from fixbook_kb.threads.packages import pips_in
from fixbook_kb.threads.safety import LINK_REMOVED, without_links
from fixbook_kb.threads.scene import ThreadScene
from fixbook_kb.threads.steps import ThreadStep
from fixbook_kb.threads.wording import as_sentence, instruction_in, plain

_FAULT = r"(?:this|that|it|(?:the|this|that|your|my) (?:issue|problem|error|crash|bug))"
_EXPLAINS = Pattern(
    r"(?i)(?:\b(?:(?:the )?(?:root )?(?:problem|issue|cause|reason|culprit|error) (?:here )?(?:is|was)"
    r"(?: that|:| because)|the reason is|(?:it )?turn(?:s|ed) out,?(?: that)?(?! to\b)"
    r"|(?:this|that|it|error|issue) (?:is|was|happens|occurs|happened) because|(?:it|that)'s because"
    r"|(?:this|that|it|error) (?:usually )?means(?: that)?)|^because) (?P<clause>.{15,})"
    r"|\b(?:caused by|due to|(?:root cause|problem|issue|culprit|reason|cause) was|turn(?:s|ed) out to be)"
    r" (?P<thing>(?:an?|the|my|your|some|using|having|missing|lack|old|another|\w+ing|[\w-]*[\d_]\w*) .{6,})"
    rf"|(?:^|\bthat |, )(?P<culprit>(?!it\b|this\b|which\b|what\b)(?:[\w`.-]+ ){{1,7}}?)"
    rf"(?:caused|causes|(?:is|was) causing|(?:is|was) the (?:cause|source) of) {_FAULT}(?=[,.!]|$)"
    r"|^(?:(?:it )?(?:looks|seems|sounds) (?:like |that )?|i think |probably |maybe |in my case,? )?"
    r"(?P<state>(?:you|your|there (?:is|was)|this (?:node|model|lora|workflow)|the (?!only)\w+)\b.{0,80}"
    r"\b(?:wrong|old|outdated|missing|corrupt\w*|incompatible|not (?:compatible|supported)|conflict\w*"
    r"|only (?:works|supports)|requires)\b.*)"
)
_REASON_FIRST = Pattern(r"((?:Your|The|You're|You are|You have) [^,]{20,160}), (?:so )?(?:try|please|just)\b")
_LIMITS = Pattern(
    r"(?i)\b(?:only|because|requires?|needs|expects?|must|deprecated|renamed|no longer|conflicts?|is missing"
    r"|incompatible|(?:n't|not) (?:\w+ )?(?:support\w*|compatible|work with))\b|n't (?:support|work with)"
)
_THEN = Pattern(
    r"(?i)(?:[,;]| [-—]+) (?:so |and |but )?(?:i|you|try|please|after|once|just|\w+ing|switched|can be"
    r"|see|this is)\b.*| so (?:i|you)\b.*|; .*"
)
# A sentence with one of these leans on the talk around it, or does not commit itself.
_IN_PASSING = Pattern(
    r"(?i)^and |\b(?:we|our|if|would|whether|above|below|following|screenshot|not sure|you (?:need|have) to"
    r"|you (?:are|were) (?!using|running|missing|loading|trying)\w+ing)\b"
)

# What a step shows by curing the fault, by its words. The first that fits counts.
_NAME = (
    r"(?!(?:it|this|that|them|these|those|all|an?|to|from|and|everything|the|your|version|last|latest|older"
    r"|previous)\b)"
)
_WORD = rf"{_NAME}[\w`\"+.-]*[\w`\"+]"
_THING = rf"(?:the |your )?(?P<name>{_WORD}(?: {_WORD}){{0,5}}?)"
_END = r"(?: \(.*| (?:in|from|via|with|using|and) .*|,.*)?\.(?: |$)"
_VERSION = r"(?:(?:back )?to |version )*v?(?P<version>\d+(?:\.\d+)+)"
_SHOWN_BY_WORDS = (
    (r"Set the variable \w+_VISIBLE_DEVICES\b", "{subject} sees a GPU that it cannot work with."),
    (
        r"Set the variable HSA_OVERRIDE_GFX_VERSION\b",
        "The installed ROCm libraries do not work with this card under its own architecture's name.",
    ),
    (
        r"Set the variable (?P<name>\w*(?:PATH|HOME))\b",
        "{subject} does not find files that it needs, because {name} does not name their folder.",
    ),
    (
        r"Set the variable (?P<name>\w+)(?: to |=)(?P<value>\S+)\.",
        "It happens while {name} is not set to {value}.",
    ),
    (
        r"Remove (?:the )?(?:flag )?`?(?P<name>--[\w-]+)",
        "It happens when the program is started with `{name}`.",
    ),
    (
        r"(?:Add|Use|Pass|\w+ with) (?:the )?(?:flag |option )?`?(?P<name>--?[a-z][\w-]+)",
        "It happens when the program is started without `{name}`.",
    ),
    (
        r"Add (?=.{0,60}\b(?:render|video)\b).{0,60}\bgroups?\b",
        "The user's account is not in the group that may use the GPU.",
    ),
    (
        r"(?:Add|Set) [`\"]?(?P<name>[\w.]+=[\w=]+).*(?:kernel|grub)",
        "It happens when the kernel is started without `{name}`.",
    ),
    (
        rf"(?:Downgrade|Roll back|Revert|Go back)(?: to)? {_THING} {_VERSION}",
        "The installed version of {name} has a fault that {version} does not have.",
    ),
    (
        rf"(?:Update|Upgrade|Use|Switch|Install)(?: to)? {_THING} {_VERSION}(?: or later)?{_END}",
        "It goes away with {name} {version}, so the installed version is at fault.",
    ),
    (
        r"(?:Update|Upgrade) (?:to )?(?:the |your )?(?:latest )?(?!it\b|to\b"
        r"|the\b)(?P<name>[a-zA-Z][\w.-]*\w)"
        r"(?: to (?:its|the) (?:newest|latest)(?: version)?)?\.(?: |$)",
        "The installed version of {name} has a fault that a later version mends.",
    ),
    (
        r"Install (?P<name>the system packages? .+?)\.(?: |$)",
        "{subject} needs {name}, which the system lacks.",
    ),
    (
        r"Install (?:the )?`?(?P<name>[a-z][\w+.-]*\w)`?(?: package| library| module)?\.$",
        "{subject} needs {name}, which is not installed.",
    ),
    (
        r"(?:Remove (?=the system package|[a-z]+-[a-z-]+\.)"
        r"|Uninstall )(?P<name>(?:the system package )?[a-zA-Z][\w+.-]{3,}\w)\.$",
        "It happens while {name} is installed.",
    ),
    (
        r"Make a fresh install|Re-?install [A-Z][\w-]+(?: from scratch| completely)?\.$",
        "Something in the old installation is at fault, since a fresh one works.",
    ),
    (
        r"Update (?P<name>[A-Z][\w-]+) and (?P<other>[A-Z][\w-]+)\.$",
        "The installed version of {name} or of {other} is out of date.",
    ),
    (r"(?:Delete|Clear|Remove) .{0,40}\bcache\b", "Stale or damaged files in a cache are used again."),
    (
        rf"(?!.* again)(?:Disable|Turn off|Untick|Uncheck) {_THING}{_END}",
        "It happens while {the}{name} is on.",
    ),
    (rf"(?:Enable|Turn on|Tick) {_THING}{_END}", "It happens while {the}{name} is off."),
    (
        rf"(?:Set|Change|Lower|Reduce|Decrease|Increase) {_THING} (?:to|from) \S",
        "It comes from the value of {the}{name}.",
    ),
)
# What an error says by itself.
_SHOWN_BY_ERROR = (
    (
        r"No module named '?(?P<name>[\w.]*\w)",
        "{subject} imports {name}, which the Python that runs it lacks.",
    ),
    (
        r"cannot import name '?(?P<name>\w+)'? from '?(?P<owner>[\w.]*\w)",
        "{subject} asks {owner} for {name}, which the installed copy does not provide.",
    ),
    (
        r"(?P<name>[\w+.-]+\.so[\d.]*): cannot open shared object",
        "{subject} needs the library {name}, which the system does not find.",
    ),
    (r"(?i)out of memory|OutOfMemory", "The program asks for more memory than is free."),
    (r"size mismatch for", "The model file has other layers than the model that it is loaded as."),
)


def cause_of(
    said: Iterable[str], advice: Iterable[str], error: str | None, scene: ThreadScene, cure: ThreadStep | None
) -> str | None:
    """`said` are the sentences of the posts around the cure, and `advice` those of the helper's post."""
    telling = [plain(each) for each in said if not re.search(r"\?|\balso\b", each) and not cues.success(each)]
    stated = next(filter(None, map(_stated, telling)), None)
    remark = next((as_sentence(plain(each)) for each in advice if _is_remark(plain(each))), None)
    printed = _first_fit(_SHOWN_BY_ERROR, error or "", scene, re.search)
    implied = cure and (
        _shown_by_kind(cure, scene) or _first_fit(_SHOWN_BY_WORDS, cure.text, scene, re.match)
    )
    if implied and cure and (history := _history_of(error or "", cure, scene)):
        return f"{implied} {history}"
    if cure and cure.do and cure.kind != "setting":
        return implied or stated
    if cure and pips_in(cure.commands):
        return stated or printed or implied or remark
    shown = (implied, remark) if cure and cure.commands else (remark, implied)
    return stated or shown[0] or shown[1] or printed


def _stated(sentence: str) -> str | None:
    if found := _EXPLAINS.search(sentence):
        culprit = re.sub(r"^[A-Z](?=[a-z]+ )", lambda it: it[0].lower(), found["culprit"] or "")
        text = _THEN.sub(
            "", found["clause"] or found["state"] or f"it is caused by {found['thing'] or culprit}"
        )
    elif reason := _REASON_FIRST.match(sentence):
        text = reason[1]
    else:
        return None
    text = as_sentence(re.sub(r" probably\b", "", without_links(text)))
    return (
        text if 20 <= len(text) <= 240 and not _IN_PASSING.search(text) and LINK_REMOVED not in text else None
    )


def _is_remark(sentence: str) -> bool:
    """A helper's plain statement of what the program can and cannot do."""
    is_personal = re.search(r"(?i)\b(?:i|my|still|thanks?|but|and|please|me|guess)\b|[:?]$", sentence)
    is_plain = not (is_personal or _IN_PASSING.search(sentence) or instruction_in(sentence))
    is_plain &= without_links(sentence) == sentence
    return is_plain and 25 <= len(sentence) <= 200 and bool(_LIMITS.search(sentence))


def _shown_by_kind(cure: ThreadStep, scene: ThreadScene) -> str | None:
    subject, app = scene.subject, scene.app.name if scene.app else scene.project
    names = " and ".join(sorted({name for pip in pips_in(cure.commands) for name in pip.names})[:3])
    if cure.do == "update-app" and scene.addon:
        return f"{subject} needs something that the installed version of {app} is too old to have."
    if cure.do in ("update-app", "update-addon"):
        return f"The installed version of {cure.target or app} has a fault that a later version mends."
    if cure.do == "reinstall-addon":
        return f"The installed copy of {cure.target} is incomplete or out of date."
    if cure.do == "rebuild-environment":
        return f"The Python packages installed for {app} are damaged, or do not fit together."
    if cure.kind == "install-requirements":
        return f"The Python packages that {subject} requires are missing, or have other versions."
    if cure.kind == "install-package" and names:
        return f"{subject} needs {names}, which the Python that runs it lacks."
    if cure.kind == "change-package-version" and names:
        return f"{subject} does not work with {names} as installed."
    if cure.kind == "model-file":
        return f"A model file is missing or damaged, or is not the one that {subject} expects here."
    if cure.kind == "edit-code" and (file := re.search(r"[\w-]+\.(?:py|js)\b", cure.text)):
        return f"The code in {file[0]} does not allow for this set-up."
    if cure.kind == "roll-back-app" and re.match(rf"(?i)\w+(?: back)? {re.escape(app)}\b", cure.text):
        return f"{subject} does not work with the installed version of {app}, and does with an earlier one."
    if cure.do == "disable-addon":
        return f"The add-on {cure.target} interferes with {app if cure.target == subject else subject}."
    if cure.do == "install-addon":
        return f"The add-on {cure.target} is needed, and is not installed."
    return None


def _first_fit(
    table: Iterable[tuple[str, str]],
    text: str,
    scene: ThreadScene,
    find: Callable[[str, str], re.Match[str] | None],
) -> str | None:
    for pattern, sentence in table:
        if found := find(pattern, text):
            the = "the " * bool(re.match(r"\w+(?: on| off)? (?:the|your) ", text))
            return sentence.format(subject=scene.subject, the=the, **found.groupdict())
    return None


def _history_of(error: str, cure: ThreadStep, scene: ThreadScene) -> str | None:
    """When the missing name came or went, if that agrees with the cure."""
    if not (missing := missing_name(error)):
        return None
    skew = _history().judge(missing, Scene(app=scene.app.id if scene.app else None))
    if not skew or skew.verdict not in ("too-old", "gone"):
        return None
    mends_caller = cure.do in ("update-addon", "reinstall-addon") and skew.verdict == "gone"
    mends_app = cure.do == "update-app" and skew.is_app == (skew.verdict == "too-old")
    changes_it = any(skew.project in pip.names for pip in pips_in(cure.commands))
    return skew.sentence if mends_caller or mends_app or changes_it else None


@cache
def _history() -> History:
    return History()
