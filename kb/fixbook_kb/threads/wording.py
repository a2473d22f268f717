"""What somebody did or proposed, as an instruction: "I fixed it by removing X" becomes "Remove X."."""

import re
from functools import cache

from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.threads import cues

_REGULAR = """
    activate click crop deactivate mute press reselect scale toggle type
    add adjust allow apply bypass change check clear clone close comment compile connect convert copy create
    decrease delete disable disconnect downgrade download edit enable ensure export extract follow force
    increase insert install launch limit load lower modify move open pass patch pick place point prepend
    pull purge re-download re-install reboot recompile reconnect recreate redownload reduce refresh reinstall
    reload remove rename replace resize restart restore revert roll rollback save select specify start switch
    tick tighten turn uncheck uncomment uninstall untick unzip update upgrade use verify wipe
"""
_IRREGULAR = {
    "build": "building built",
    "choose": "choosing chose",
    "hit": "hitting",
    "keep": "keeping kept",
    "go back": "going_back went_back",
    "make sure": "making_sure made_sure",
    "pin": "pinning pinned",
    "plug": "plugging plugged",
    "put": "putting",
    "rebuild": "rebuilding rebuilt",
    "rerun": "rerunning reran",
    "reset": "resetting",
    "run": "running ran",
    "set": "setting",
    "swap": "swapping swapped",
    "unplug": "unplugging unplugged",
    "unset": "unsetting",
}
# What may stand before the verb of a step.
_LEAD = (
    r"(?:^\W*|[,:;] |\s[-—]+ |\b(?:by|after|once|(?:recommend|suggest|request)\w*(?: you)?(?: to)?|try"
    r"|tried|try to|try and|please|pls|just|simply|then|so"
    r"|ended up|(?:had|have|has|needs?|needed|is|was|want|able|forgot|be sure|would be) to|need|must|i"
    r"|i've|i have"
    r"|(?:you|u) (?:can|could|should|may|might|(?:can|could|should) try)|if you|important\b.{0,60} to"
    r"|(?:confirm|found|note"
    r"|out) that|and|(?:can|could|would|have) you|(?:solution|fix|workaround|me) (?:is|was)) )"
    r"(?:(?:just|also|first|simply|manually|completely|finally|then|only|probably) )*"
)
_FAULT = r"(?:issue|problem|error|bug)s?"
# Where the step ends, and the news of its success or a courtesy begins.
_TAIL = Pattern(
    r"(?:[,;.]| [-—]+| and| which| then| so|,? but)+ (?:and )?(?:then )?(?:now|finally|voila|no more"
    r"|thanks?|let me know"
    r"|let us know|see if|hope\w*|give (?:it|that) a|try again|report back|success|closing"
    r"|all (?:is )?(?:good|fine)"
    rf"|(?:it|it's|this|that|everything|all|things|(?:the|my|this) {_FAULT})(?! (?:in|to|into|with|from"
    rf"|using|file)\b)"
    r"|i (?:was able|can|could|managed|got|successfully|don't|no longer)|works?|worked|seems)\b.*"
    r"|[,;]? (?:(?:and|which|has|have|also|indeed|does|did|seems? to(?: have)?|seemed to|appears to"
    r"|should|will|may"
    r"|might|finally) )*(?:fix(?:e[sd])?|solve[sd]?|resolve[sd]?|helped|helps|made|makes) "
    rf"(?:it|this|that|everything|(?:the|my|this|your) (?:\w+ )?{_FAULT})\b.*"
    r"|(?<! that),? (?:(?:and|which|also|should|will|might|seems to|have|has) )*(?:work(?:s|ed)|did the trick"
    r"|helped|solved"
    r"|fixed)\b.*"
    rf"|,? (?:the |my )?{_FAULT} (?:is |was |has )?(?:gone|disappeared|went away|solved|fixed|resolved)\b.*"
    r"| (?:(?:i|we) (?:was|were|am) able|i (?:can|could) |(?:it|everything) (?:\w+ ){0,2}(?:works?|worked"
    r"|runs|ran)\b"
    r"|if your issue).*"
    r"| (?:it )?(?:should|will|might) (?:work|help)\b.*| (?:and )?(?:to )?see if\b.*"
    r"| as (?:you )?suggested\b.*"
    r"| (?:now )?(?:allows|allowed|lets) (?:me|my|you|your|us)\b.*| will (?!be\b)\w+ .*| (?:this"
    r"|it) works\b.*"
    r"| to (?:fix|solve|resolve) (?:it|this|the)\b.*| (?:seems|appears|seemed) to\b.*|,? (?:please|but)\b.*"
    r"|,? for (?:anyone|others|those)\b.*|,? and i (?:didn't|haven't|don't)\b.*| so \S+ is now\b.*"
    r"|,? (?:like|as) (?:below|above|this|instructed|described)\W*$|,? for example\W*$| does (?:solve"
    r"|fix)\b.*"
    r"|, (?:the|it|this|that) (?:\w+ ){0,2}(?:is|was|seems|has|should)\b.*| \((?:i|my)\b[^)]*\)?",
    re.IGNORECASE,
)
_OPENING = Pattern(
    r"^(?:(?:hi|hey|hello|dear|ok|okay|oh|ah|well|yes|yeah|so|nvm|never ?mind|sorry|edit|update|fyi|btw"
    r"|hmm+|alright"
    r"|actually|thanks|thank you|thx)\b(?=[,.:!]| @| i\b)[,.:!]* ?|@[\w-]+[,:]? ?|\d[.)] |update\* |[_~]+)+",
    re.IGNORECASE,
)
_IN_RELEASE = Pattern(
    r"\b(?:fixed|resolved|solved|addressed|gone|works|working|not exist|no longer \w+)(?: \w+){0,3}?,? "
    r"(?:in|with|on|since|as of|using) (?:the )?(?:new |latest )?((?:[A-Za-z][\w-]* ?)?v?\d+\.\d+(?:\.\d+)*)",
    re.IGNORECASE,
)
_TRY_RELEASE = Pattern(
    r"(?i)\b(?:try|trying|tried|test|check)(?: (?:it|this|again|with|on|the|latest|new|released|update))* "
    r"((?!\w+ing |to |at )(?:[a-z][\w-]* )v?\d+\.\d+(?:\.\d+)*)(?![.\w+-]*\w)(?! GB|.*\d\.\d)"
)
_AS_A_NOUN = Pattern(
    r"(?i)\ban? (?:simple|fresh|clean|full|quick) (?=(?:up|down)grade|update|re-?install|reboot)"
)
_WITH_SETTING = Pattern(
    r"\b(?:with|using) (?:the (?:\w+ )?(?:option|flag|argument) )?(`[^`]+`|\w+=\S*\w|--[\w-]+"
    r"|[\w-]+ v?\d+\.\d[\d.]*\b)"
)
_TRY = Pattern(
    r"\b[Tt]ry (?:with )?((?:(?:the|an?|another)\b|`|--)(?! ?(?:following|below|above|latest"
    r"|steps))[^?]{4,150})"
)
_AFRESH = Pattern(
    r"(?i)\b(?:(?:do|did|doing|made|making|after|with) an? )?(?:fresh|clean) (?:re-?)?install\w*"
)
# A clause that describes the mistake. The step, if any, comes after it.
_MISTAKE = Pattern(r"(?i)^.{0,60}\bi(?:'ve| have| had| was)? (?:used|using|\w+ed) (?:the |a )?wrong\b[^,]*, ")
_NEEDED = Pattern(
    r"(?i)\b(?:you(?:'ll| will)? need|only (?:works?|compatible) with|works? only with) "
    r"(?!to\b|it\b|that\b|any|more|help|further)([^,;?]{4,120})(?:[,;]|$)"
)
_MUST_BE = Pattern(
    r"(?i)((?!it\b|this\b|that\b|there\b|you\b|i\b|we\b)(?:[\w`.-]+ ){0,5}[\w`.-]+) (?:must|(?:has|have"
    r"|needs?) to) be "
    r"(?!\w+ed\b(?! (?:in|to) ))([^;?]{3,120})$"
)
_PERSON = {"i am": "you are", "i'm": "you are", "i was": "you were", "i": "you", "my": "your", "me": "you"}


def instruction_in(sentence: str) -> str | None:
    """None where the sentence holds no step."""
    text = _AS_A_NOUN.sub("just ", _MISTAKE.sub("", plain(sentence)))
    asked = _TRY_RELEASE.search(text)
    if asked and re.search(r"(?i)\b(?:you|please)\b", text[: asked.start()]):
        is_newer = re.search(r"(?i)latest|new|update", asked[0])
        return f"Update to {asked[1]} or later." if is_newer else f"Use {asked[1]}."
    found = next((each for each in _step().finditer(text) if _is_a_verb(text, each)), None)
    if not found:
        if (release := _IN_RELEASE.search(text)) and not cues.failure(text):
            return f"Update to {release[1]} or later."
        if needed := _NEEDED.search(text):
            return as_sentence(f"Use {_TAIL.sub('', needed[1])}")
        if rule := _MUST_BE.match(text):
            verb = "are" if re.search(r"[^s]s$| and ", rule[1]) else "is"
            return as_sentence(f"Make sure that {_uncapitalised(rule[1])} {verb} {_TAIL.sub('', rule[2])}")
        if _AFRESH.search(text) and cues.success(text):
            return "Make a fresh install."
        # Without good news, "with X" names what fails.
        setting = _TRY.search(text) or (_WITH_SETTING.search(text) if cues.success(text) else None)
        return as_sentence(f"Use {_TAIL.sub('', setting[1])}") if setting else None
    rest = re.sub(r"(?: (?:and|but|which|then|to make|to get))+$", "", _TAIL.sub("", text[found.end() :]))
    if re.search(r"(?i)\b(?:after|once) (?:i )?$", text[: found.start(1)]):
        rest = re.split(r", (?!(?:and |then )?\w+(?:ing|ed) )(?=\S+ )", rest)[
            0
        ]  # The main clause is the outcome.
    rest = _next_step().sub(lambda then: f"{then[1]}{_bases()[then[2].lower()]}", rest)
    if not re.search(r"\w", re.sub(r"^ (?:this|that|it|again|them)\W*$", "", rest)) and not _bases()[
        found[1].lower()
    ].startswith(("re", "update")):
        return None
    condition = re.match(
        r"(?i)(?:if|for|on|in) (?!(?:my|me|now|other|any|those|fact|the end|you (?:are talk|mean|haven)"
        r"|that|so\b))[^,]{3,80}, ",
        text[: found.start(1)],
    )
    return as_sentence(f"{condition[0] if condition else ''}{_bases()[found[1].lower()]}{rest}")


def plain(sentence: str) -> str:
    """Without its greeting and its smileys."""
    return re.sub(
        r"\s*(?:[:;]-?[)(DP]|:\w+:|\blol|[\U0001f300-\U0001faff]+)\W*$", "", _OPENING.sub("", sentence)
    )


def as_sentence(text: str) -> str:
    """Addressed to the reader, with a capital and a full stop."""
    pieces = re.split(r"(`[^`]*`)", text.strip().rstrip(" .,:;!?"))
    pieces[::2] = [
        re.sub(r"(?i)(?<![^ ])(?:i am|i'm|i was|i|my|me)(?= )", lambda word: _PERSON[word[0].lower()], piece)
        for piece in pieces[::2]
    ]
    text = re.sub(r"(?: (?:with|using|by|via|like this|as follows|like so))+$", "", "".join(pieces))
    is_name = re.match(r"\w*[_.\d]\w", text)
    return f"{text if is_name else text[:1].upper() + text[1:]}."


def _uncapitalised(words: str) -> str:
    return re.sub(r"^(?:The|Your|All|Both)\b", lambda word: word[0].lower(), words)


def _is_a_verb(text: str, found: re.Match[str]) -> bool:
    """Many of these words are nouns too, and others tell what the writer is running and not what to do."""
    lead, verb, rest = text[: found.start(1)].lower(), found[1].lower(), text[found.end() :]
    if re.match(
        r"(?i) (?:is|was|are|has|fails?|failed|of|into|error|issue|the (?:issue|ticket)|this issue)\b|[:=(]",
        rest,
    ):
        return False
    if re.search(r"(?i)\b(?:and|which) (?:it |that |this )?(?:caus|broke|breaks)", rest):
        return False  # That was the mistake.
    if re.search(r"\b(?:try|tried|by|please|need to) $", lead):
        return True
    if verb.startswith(("clos", "check", "open", "start", "load", "point")) and (
        verb != _bases()[verb] or not lead
    ):
        return verb in ("open", "load", "check", "loading") and not re.match(
            r" (?:if|whether|out|this)\b", rest
        )
    if lead.endswith("and ") and not re.search(r"\bi\b|^\W*\w+ing ", lead) and verb == _bases()[verb]:
        return False
    if re.search(r"\bwork(?:s|ed|ing)?(?: \w+)? (?:when|if) i $", lead):
        return True
    is_habit = verb in ("use", "run") and re.search(r"\bi (?:\w+ )?$", lead) and "just" not in lead
    return not is_habit and not re.search(
        r"\b(?:when|whenever|while|before|if|didn't|not|never) (?:i |to )?$", lead
    )


@cache
def _bases() -> dict[str, str]:
    bases: dict[str, str] = {}
    for verb in _REGULAR.split():
        stem = verb.removesuffix("e")
        bases |= dict.fromkeys([verb, f"{stem}ing", re.sub(r"(?<=[^aeiou])y$", "i", stem) + "ed"], verb)
    for verb, forms in _IRREGULAR.items():
        bases |= dict.fromkeys([verb, *(form.replace("_", " ") for form in forms.split())], verb)
    return bases


@cache
def _step() -> re.Pattern[str]:
    return re.compile(rf"(?ai){_LEAD}({_verbs()})(?![\w'./\\-]*\w)")


@cache
def _next_step() -> re.Pattern[str]:
    return re.compile(
        rf"(?ai)((?:,| and| or| then) (?:then |also )?)(?:i )?(?:also |then "
        rf"|manually )?({_verbs()})\b(?![\w-])"
    )


def _verbs() -> str:
    return "|".join(sorted(_bases(), key=len, reverse=True))
