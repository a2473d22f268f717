"""The steps that a writer says they have taken in vain."""

import re
from collections.abc import Iterator
from functools import cache

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.diagnosis.names import named_in
from fixbook_kb.logs.patterns import Pattern

_DEEDS = Pattern(
    r"(?P<rebuild>(?:fresh|clean|brand.new|new) (?:\w+ )?(?:re)?(?:install\w*|download|clone|copy|venv)"
    r"|from (?:scratch|zero|nothing)|(?:delet|remov|recreat|rebuil|wip|reset)\w* (?:the |my |its )?\W?venv"
    r"|删.{0,2} ?venv)|(?P<requirements>(?:re-?)?install\w* (?:-r |(?:all |the |its "
    r"|their )+)?(?:requirements|dependencies))|(?P<reinstall>re-?install\w*|re-?clon\w+|install\w* (?:it "
    r"|them )?(?:again|anew|afresh)|重装|重新安装)|(?P<back>roll\w* back|revert\w*|downgrad\w+|(?:went"
    r"|going|go) back to|回退)|(?P<current>up.to.date|(?:is|are|am|i'm|both|already) (?:\w+ )?(?:on |at "
    r"|using |running )?(?:the|its|their) (?:very )?(?:latest|newest)|已经?是最新|都是最新"
    r"|\b(?:on|using|running) the (?:very )?(?:latest|newest))"
    r"|(?P<missing>install(?:ed|ing) (?:all |the |of )*missing (?:custom )?nodes)"
    r"|(?P<update>\bupdat(?:ed|ing)|\bupgrad(?:ed|ing)|git pull|更新[了过]|升级[了过])"
    r"|(?P<disable>disabl(?:ed|ing)|--disable-all-(?:custom-nodes|extensions)|禁用)"
    r"|(?P<cache>clear\w* (?:\w+ ){0,2}(?:cache|cookies)|(?:another|other|different"
    r"|several) browsers?\b(?! tab)|incognito)",
    re.IGNORECASE | re.ASCII,
)
_IN_VAIN = Pattern(
    r"\btried\b|\balready\b|\bstill\b|\beven after\b|\bsame\b|\bpersists?|\bremains?\b|\bstays\b|no avail"
    r"|(?:n['’]?t|not|never|nothing|none|neither)(?: \w+){0,3} (?:help|fix|solv|resolv|chang|cur)|(?:did"
    r"|does)(?: not|n['’]?t) work either|did(?: not|n['’]?t) work\W*$|did nothing|(?:changed"
    r"|helped) nothing|(?:no|without(?: any)?) (?:luck|change|success|effect|difference|better|help|joy)"
    r"|(?:several|many|\d) times|\btwice\b|还是|仍然|依然|依旧|同样|也不行|没用|无效",
    re.IGNORECASE | re.ASCII,
)
# "Since I updated" tells how the fault began, and "should I update" asks.
_NO_ATTEMPT = Pattern(
    r"(?:\b(?:force|since|(?<!even )after|before|when|until|once|if|should|not|never|without|last)|n['’]t)"
    r"(?: (?:i|we|have|had|i've|just|yet|recently|tried|an?|the|doing|running))* $",
    re.IGNORECASE,
)
_BEGAN = Pattern(r"[^.,]{0,60},? (?:and|but) (?:now|since|then|it broke)\b", re.IGNORECASE)
_REPORTED = Pattern(r"\b(?:i|we)(?: have|['’]ve)(?: also)? $", re.IGNORECASE)
_ANY_APP = r"web.?ui|\bthe app|trainer|tuner|toolkit|swarm|invoke"
_AN_ADDON = Pattern(
    r"\b(?:nodes?|packs?|extensions?|plugins?|add-?ons?)\b|插件|节点", re.IGNORECASE | re.ASCII
)
_EVERYTHING = Pattern(r"\b(?:everything|all|both)\b|全部|都", re.IGNORECASE | re.ASCII)
_SOMETHING_ELSE = Pattern(
    r"^\W*(?:\w+ ){0,2}?(?:vc|amd|nvidia|drivers?|python|pip|(?:py)?torch|cuda|windows|xformers|git|numpy"
    r"|transformers|diffusers|frontend|bios|models?|rocm|hip|zluda|visual|packages?|triton|opencv"
    r"|insightface|onnx\w*|workflow|settings?)\b",
    re.IGNORECASE,
)
_OPTION = Pattern(r"(?<![\w-])--(?P<flag>[a-z][\w-]{2,40})|\b(?P<variable>[A-Z][A-Z0-9]+(?:_[A-Z0-9]+)+)\b")
_GAVE_IT = Pattern(r"\b(?:tried|added|adding|already|even with|despite)\b", re.IGNORECASE | re.ASCII)
_TOOK_IT_AWAY = Pattern(r"\b(?:remov|delet|without|unset|(?:not|never|n['’]t) (?:\w+ )?tried)", re.IGNORECASE)
_STEPS = {
    "update": ("update-app", "update-addon:*"),
    "current": ("update-app", "update-addon:*"),
    "reinstall": ("rebuild-environment", "reinstall-addon:*"),
    "rebuild": ("rebuild-environment", "reinstall-addon:*"),
    "back": ("roll-back-app", "roll-back-addon:*"),
    "requirements": ("install-requirements", "install-addon-requirements:*"),
}


def tried_in(prose: str, app: str | None, *, has_addon: bool) -> list[str]:
    """Step ids, with `*` for any target."""
    sentences = re.split(r"(?<=[.!?])\s+|[。！？\n]", prose)
    tried: list[str] = []
    for place, sentence in enumerate(sentences):
        deeds = list(_DEEDS.finditer(sentence))
        # "I reinstalled it. Same error."
        outcome = " ".join(
            each[:300] for each in sentences[place : place + 2] if len(each) < 45 or each is sentence
        )
        for deed in deeds:
            before = sentence[max(deed.start() - 60, 0) : deed.start()]
            is_told = deed.lastgroup == "current" or _REPORTED.search(before) or _is_second_install(deed)
            is_cause = _BEGAN.match(sentence[deed.end() :]) or before.endswith("-")
            if not _NO_ATTEMPT.search(before) and not is_cause and (is_told or _IN_VAIN.search(outcome)):
                tried += _steps(deed, sentence, app, has_addon=has_addon)
        tried += _options_given(sentence) if _IN_VAIN.search(outcome) else []
    # A case may have its own words for a step, and so its own id.
    tried += [f"{id}:*" for id in ("update-app", "rebuild-environment") if id in tried]
    return list(dict.fromkeys(tried))


def _options_given(sentence: str) -> Iterator[str]:
    if not _GAVE_IT.search(sentence) or _TOOK_IT_AWAY.search(sentence):
        return
    for found in _OPTION.finditer(sentence):
        yield f"add-flag:{found['flag']}" if found["flag"] else f"set-variable:{found['variable'].lower()}"


def _is_second_install(deed: re.Match[str]) -> bool:
    """Nobody reinstalls what works."""
    return deed.lastgroup == "reinstall" and deed[0].lower().endswith("ed")


def _steps(deed: re.Match[str], sentence: str, app: str | None, *, has_addon: bool) -> Iterator[str]:
    kind = deed.lastgroup or ""
    after = re.split(r"\b(?:but|yet|still|did|does|it (?:is|was))\b|[;:]", sentence[deed.end() :][:100])[0]
    before = sentence[max(deed.start() - 120, 0) : deed.start()]
    if kind == "cache":
        yield "driver-or-system:browser"
    elif kind == "missing":
        yield "install-addon:*"
    elif kind == "disable":
        if _EVERYTHING.search(deed[0] + after) or re.search(r"custom nodes|extensions", after, re.IGNORECASE):
            yield "start-without-addons"
        if has_addon:
            yield "disable-addon:*"
    elif "venv" in deed[0].lower():
        yield "rebuild-environment"
    elif kind != "current" and kind != "requirements" and _SOMETHING_ELSE.match(after):
        return
    else:
        of_app, of_addon = _STEPS[kind]
        objects = before if kind == "current" or deed[0].lower().startswith("from") else after
        if kind == "current" and not _app_names().search(before) and _SOMETHING_ELSE.search(before[-25:]):
            return
        objects += after if kind == "current" else ""
        names_app = bool(_app_names().search(objects))
        names_addon = bool(_AN_ADDON.search(objects) or named_in(objects, app))
        is_all = bool(_EVERYTHING.search(objects))
        is_unsaid = not (names_app or names_addon or is_all)
        is_about_addon = has_addon and kind != "rebuild"
        if names_app or (is_all and not names_addon) or (is_unsaid and not is_about_addon):
            yield of_app
        if names_addon or (is_all and kind != "rebuild") or (is_unsaid and is_about_addon):
            yield of_addon


@cache
def _app_names() -> Pattern:
    """Not as the start of an add-on's name."""
    names = "|".join(re.escape(name) for app in bundled_apps() for name in app.signs.names)
    return Pattern(rf"(?:{names}|{_ANY_APP})(?![\w-]| manager)", re.IGNORECASE | re.ASCII)
