"""The steps of a thread for which the apps' profiles have the words and the commands."""

import re

from fixbook_kb.apps.model import Profile, WayAction
from fixbook_kb.diagnosis.addons import known_addon, stem
from fixbook_kb.diagnosis.names import named_in
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.threads.scene import ThreadScene

Action = tuple[WayAction, str | None]  # With its add-on, flag or variable.

MENDED = Pattern(
    r"(?i)\b(?:pushed|uploaded|released|published|committed|merged|made) (?:a|an|the|some) (?:\w+ ){0,2}"
    r"(?:fix|update|release|version|patch)|^\W*(?:(?:i|i've|i have|just|it's|now) ){0,2}fixed\b(?! (?:it "
    r"|this )?by)"
    r"|\b(?:been|be|is|was|now|it's) (?:now |already )?(?:fixed|addressed|patched|resolved)(?! by \w+ing)"
    r"|\bi(?:'ve| have)? (?:just )?(?:fixed|updated (?:the|it))|\bshould (?:work|be \w+) now|\bits fixed"
    r"|\b(?:try|pull|get|with|use) (?:with )?the (?:latest|newest)(?: (?:version|commit|code|update"
    r"|main))?\W*(?:$|and)"
)
_NEWEST = (
    r"(?: to (?:the )?(?:very )?(?:latest|newest|last)(?: \w+)?| again| first| now| the \w+ time"
    r"| (?:via|through|in|with|from|using) .*)?"
)
_THIS_ADDON = (
    r"(?:(?:the|this|these|your|my) )?(?:custom )?"
    r"(?:nodes?|node ?pack|extension|plugin|repo\w*|wrapper|pack|code|it)"
)
_AND_RESTART = r"(?:,? (?:and |then )+(?:restart|reload|refresh|try|retry|test|check|run)\b.*)?\W*$"
_NAMED = Pattern(
    r"(?i)^(?P<verb>update|upgrade|disable|remove|uninstall|delete|reinstall|install) (?:the |your )?"
    r"[`\"']?(?!(?:nodes?|all|any|other|this|that|these|those|every|each|some"
    r"|custom)\b)(?P<name>[a-z][\w-]{3,60})[`\"']?(?P<word> (?:custom )?(?:nodes?|node pack"
    r"|extension|plugin))?"
)
_REMOVES_ONE = Pattern(r"(?:Remove|Disable|Uninstall|Delete) (?:it|one|all|(?:that|this) (?:pack|node|ext))")
_OF_VERB: dict[str, WayAction] = {
    **dict.fromkeys(["update", "upgrade"], "update-addon"),
    **dict.fromkeys(["disable", "remove", "uninstall", "delete"], "disable-addon"),
    "reinstall": "reinstall-addon",
    "install": "install-addon",
}


def action_in(worded: list[str], said: str, commands: tuple[str, ...], scene: ThreadScene) -> Action | None:
    """`worded` are the post's instructions, and `said` its own words."""
    if not scene.app:
        return None
    if len(commands) == 1 and re.fullmatch(r"python -m pip install -r \S*requirements\.txt", commands[0]):
        return ("install-addon-requirements", scene.addon) if scene.addon else ("install-requirements", None)
    if len(commands) == 1 and re.fullmatch(r"export \w+=[^\s$]+", commands[0]):
        return "set-variable", commands[0].removeprefix("export ")
    if commands not in ((), ("git pull",)):
        return None
    first = worded[0] if worded else ""
    if commands and re.search(rf"(?i)\b{re.escape(scene.app.name)}`? (?:folder|directory)", said):
        return "update-app", None
    return _on_the_app(first, said, scene.app) or _on_an_addon(first, scene)


def culprit_in(step: str, post: str, scene: ThreadScene) -> Action | None:
    """For "I removed it": the one other add-on that the post names."""
    if not scene.app or not _REMOVES_ONE.match(step):
        return None
    named = {each.name for each in named_in(post, scene.app.id) if each.part == "named"}
    others = [name for name in named if stem(name) not in (stem(scene.project), "manager")]
    return ("disable-addon", others[0]) if len(others) == 1 else None


def asks_to_update(step: str) -> bool:
    """Without saying what: the tracker's own project, then."""
    return _says(rf"(?:\w+ and )?(?:update|upgrade|pull)(?: it)?(?:{_NEWEST}| if .*)", step)


def _on_the_app(step: str, said: str, app: Profile) -> Action | None:
    names = "|".join(map(re.escape, [app.name, app.name.removesuffix("UI"), *app.signs.names]))
    the_app = rf"(?:(?:the|your) )?(?:{names}|web ?ui)(?![\w-])(?: itself| version| installation)?"
    is_old = (
        rf"(?i)\b(?:old|older|outdated) (?:version of )?{the_app}|{the_app} (?:is|being) (?:\w+ )?(?:old"
        rf"|out ?(?:of )?date)"
    )
    if _says(rf"(?:update|upgrade) {the_app}{_NEWEST}", step) or (not step and re.search(is_old, said)):
        return "update-app", None
    if re.match(rf"(?i)(?:ensure|make sure)\W+(?:that )?{the_app} is .*(?:latest|up.to.date|updated)", step):
        return "update-app", None
    if re.match(r"(?i)(?:delete|remove|recreate) (?:the |your )?\W?\.?venv\b", step):
        return "rebuild-environment", None
    flag = re.fullmatch(
        r"(Add|Use|Remove|(?:Launch|Start|Run) with) (?:the )?`?(--[\w-]+)`?(?: [^-\d]*)?\.", step
    )
    if flag and flag[2] in app.flags and app.role == "generator":
        return "remove-flag" if flag[1] == "Remove" else "add-flag", flag[2]
    return None


def _on_an_addon(step: str, scene: ThreadScene) -> Action | None:
    if scene.addon:
        name = "[-_ ]?".join(re.findall(r"[^\W_]+", scene.addon))
        this = rf"(?:{_THIS_ADDON}(?: {name})?|(?:the )?{name}(?: nodes?| folder)?)"
        if _says(rf"(?:update|upgrade|pull) {this}{_NEWEST}", step):
            return "update-addon", scene.addon
        removal = rf"(?:delete|remove|uninstall) (?:(?:{this}|the (?:folder|directory)) )?(?:now )?and "
        if _says(rf"(?:{removal})?re-?install(?: {this})?{_NEWEST}", step):
            return "reinstall-addon", scene.addon
    spaced = re.fullmatch(rf"(?i)({'|'.join(_OF_VERB)}) (?:the )?`?([\w-]+(?: [\w-]+){{1,3}})`?\.", step)
    if spaced and scene.app and (known := known_addon(spaced[2], scene.app.id)):
        return _OF_VERB[spaced[1].lower()], known.name
    if (found := _NAMED.match(step)) and scene.app and _says(_NEWEST, step[found.end() :] or "."):
        known = known_addon(found["name"], scene.app.id)
        is_named_so = re.search(r"(?i)comfy\w*[-_]|[-_]comfy|^sd[-_]", found["name"])
        if known or is_named_so or (found["word"] and not found["name"].islower()):
            return _OF_VERB[found["verb"].lower()], known.name if known else found["name"]
    return None


def _says(pattern: str, step: str) -> bool:
    return bool(step and re.match(rf"(?i){pattern}{_AND_RESTART}", step))
