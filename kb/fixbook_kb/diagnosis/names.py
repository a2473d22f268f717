"""The add-ons that a person names: known ones by their words, and others by the form of their names."""

import re
from collections import Counter
from functools import cache
from pathlib import Path

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.diagnosis.addons import families, known_in, squeezed, stem
from fixbook_kb.diagnosis.model import Involved
from fixbook_kb.environment.tables import table
from fixbook_kb.logs.patterns import Pattern

_FOLDER_NAME = Pattern(
    r"(?<![\w/\\.-])(?:(?:a1111-)?(?:comfy_?ui|sd[-_]web_?(?:ui)?|sd[-_]forge|stable-diffusion-webui)[-_]"
    r"[a-z0-9][\w-]{1,50}|[a-z][\w-]{1,40}[-_](?:comfyui|comfy|extension|nodes))(?![\w\\/-])",
    re.IGNORECASE | re.ASCII,
)
# Folders and packages of the apps themselves, which are named like add-ons.
_NOT_ADDONS = Pattern(
    r"windows|portable|frontend|desktop|zluda|rocm|docker|install|launcher|template|embedded|electron|aki\b"
    r"|directml|amdgpu|webui[-_](?:re)?forge|forge[-_](?:classic|neo)|[-_](?:master|main|cli|env|venv|v?\d+)$"
    r"|^(?:custom|update|run|start|all|api|extra|init|missing|disable|torch|intel|cpp|c)[-_]|kitchen|aimdo",
    re.IGNORECASE,
)
_DESCRIBED = Pattern(
    r"((?:\w[\w.+-]{1,30} ){1,3})(extension|plugin|add-?on|(?:custom )?node ?pack|pack|custom nodes?|nodes?"
    r"|wrapper|suite|script)\b|([A-Za-z][\w.+-]{2,30}) ?(插件|扩展|节点|ノード)|(?:[Ee]xtension|[Pp]lugin"
    r"|[Nn]ode(?: pack)?)(?: called| named)? [\"'`“]?((?:[A-Z][\w+-]{1,30} ?){1,3})",
    re.ASCII,
)
# People name the Manager as the tool that they installed something else with.
_AS_A_TOOL = Pattern(
    r"\b(?:task|context|device|package|model|file|(?:via|through|from|using|with"
    r"|by)(?: the)?(?: comfy(?:ui)?)?)[ -]manager\b|\bmanager(?: \w+){0,2} (?:works?|opens?) fine"
    r"|\band manager (?:still )?work\b",
    re.IGNORECASE,
)
_GITHUB = Pattern(r"(?:https?://)?github\.com/[\w-]{1,40}/")
_LIST_OF_ALL = Pattern(r"(?:[\w-]{4,60}[-_][\w-]{1,60}, ){3,40}[\w-]{1,60}")
_CAMEL_CASE = Pattern(r"(?<![\w'./\\])[A-Z][a-z]+[A-Z][A-Za-z]{3,30}(?![\w'/\\])", re.ASCII)
_PRODUCTS = Pattern(
    r"^(?:Comfy|Pytorch|VisualStudio)|(?:UI|Trainer|SimpleTuner|Gym|Torch|Hub|Shell|Face|Book|Pod|Force|Net|Script|Type|Error|Warning|Attention"
    r"|Matrix|Wolf)$"
)
# A name in capitals, or in the form of a repository's, which is not a part of a path, a file name or a flag.
_NAME = Pattern(
    r"(?<![\w/\\.'-])(?:[A-Z][\w+]{0,30}(?:[ -][A-Z][\w+]{0,30}){0,5}"
    r"|[a-z][a-z0-9]{1,20}(?:-[a-z0-9]{1,20}){1,5}|[a-z]{3,12}2[a-z]{3,12})(?![\w/\\(=-]|\.\w)",
    re.ASCII,
)
_ACTS = Pattern(
    r"(?: v?[\d.]+)?(?:['’]s | (?:(?:is )?(?:enabled|installed|active)|to (?:load|work|run|install)"
    r"|no longer|tab|is|was|has|(?:always |just |now |only |still )?(?:does|did|fail|throw|give|raise|crash"
    r"|stop|broke|break|error|work|keep|can|won|will|return|produce)\w{0,3})\b"
    r"| ?(?:报错|无法|不能|失败|安装|导入|运行))"
)
_ACTED_ON = Pattern(r"(?i)(?:install|updat|upgrad|enabl|clon)(?:e|ed|ing)? $|(?:安装|更新)了? ?$")
_OBJECT = Pattern(r"(?i)\b(?:broken?|breaks|use|using|run|running|with|of) (?:the )?$")
_OWNS = Pattern(
    r"(?:['’]s)? (?:example|sample workflow|workflow|instructions|readme|repo|loader|sampler|preprocessor|tab"
    r"|panel|toolbar)s?\b"
)
_SCRIPT = Pattern(r"Error loading script: ([\w-]{3,60})\.py")


def named_in(prose: str, app: str | None) -> list[Involved]:
    """The add-ons that a person names, the likeliest first."""
    if not families(app):
        return []
    prose = _AS_A_TOOL.sub("", _LIST_OF_ALL.sub("", _GITHUB.sub("", prose)))
    names = [addon.name for addon in known_in(prose, app)]
    spelled = [found[0] for found in _FOLDER_NAME.finditer(prose) if not _NOT_ADDONS.search(found[0])]
    # A folder's full name is better than a known word inside it.
    names = [name for name in names if not any(_is_inside(name, other, app) for other in spelled)]
    squeezed_prose = squeezed(prose)
    names += [name for name in spelled if stem(name) not in map(stem, names)]
    if spelled:
        names.sort(key=lambda name: max(squeezed_prose.find(stem(name)), 0))
    described = _described(prose)
    # "The faulty extension" has the form of "the wildcards extension", so a plain word is the last resort.
    marked = [name for name in described if not (name.islower() and name.isalpha())]
    guesses = marked or _repeated(prose, app) or (_actors(prose) if app else []) or described
    guessed = [name for name in guesses if not known_in(name, app)]
    involved = [Involved(name=name, part="named") for name in names]
    for name in guessed[:1]:
        # A report that opens with a name is about that one, whatever better known ones it goes on to list.
        is_subject = squeezed_prose.removeprefix("the").startswith(squeezed(name))
        is_new = not any(stem(name) in stem(other) for other in names)
        involved.insert(0 if is_subject and is_new else len(involved), Involved(name=name, part="guessed"))
    return sorted(involved, key=lambda each: stem(each.name) == "manager")


def _is_inside(known: str, spelled: str, app: str | None) -> bool:
    return stem(known) != stem(spelled) and known in (addon.name for addon in known_in(spelled, app))


def _described(prose: str) -> list[str]:
    """Names such as the one in "the ReSharpen extension"."""
    names = []
    for found in _DESCRIBED.finditer(prose):
        words = (found[1] or found[3] or found[5]).removesuffix("custom ").split()
        while any(word.lower() in _words("plain") or word.endswith(".") for word in words):
            words.pop(0)
        is_node = (found[2] or "node").rstrip("s").endswith(("node", "script"))
        name = "-".join(words)
        is_number = re.fullmatch(r"\d{1,3}|v?\d+\.[\d.]+", name)
        is_plain = name.islower() and (name.isalpha() or len(words) > 1)
        is_common = is_number or (is_plain and (is_node or len(name) < 5))
        is_core = is_core_node(name) or (is_node and is_core_node(name.rstrip("r")))
        is_own_script = found[2] == "script" and _is_other_thing(words)
        if name and not (is_common or is_core or is_own_script or _PRODUCTS.search(name)):
            names.append(name)
    return names


def _repeated(prose: str, app: str | None) -> list[str]:
    """A CamelCase name that opens the report or keeps coming up in it; with a known app, any."""
    names = [found[0] for found in _CAMEL_CASE.finditer(prose)]
    counts = Counter(name for name in names if not _is_other_thing([name]))
    return [name for name, count in counts.most_common() if count > 1 or prose.startswith(name) or app]


def _actors(prose: str) -> list[str]:
    """Names of things that fail, or that get installed, as in "Tide Tables does nothing"."""
    names = [found[1] for found in _SCRIPT.finditer(prose) if found[1] not in _words("plain")]
    for found in _NAME.finditer(prose):
        words = re.split("[ -]", found[0])
        is_slug = found[0].islower()
        while not is_slug and words and words[0].lower() in _words("plain"):
            words.pop(0)
        name = "-".join(words)
        before = prose[max(found.start() - 20, 0) : found.end() - len(name)]
        # One capital is what any sentence begins with.
        is_plain = len(words) == 1 and (name.istitle() or name.isupper())
        is_actor = _ACTED_ON.search(before) or (
            not is_plain and _ACTS.match(prose[found.end() : found.end() + 60])
        )
        is_actor = is_actor or (before.lower().endswith("the ") and _OWNS.match(prose[found.end() :][:40]))
        is_actor = is_actor or (len(words) > 1 and not is_slug and _OBJECT.search(before))
        is_compound = is_slug and words[0] in _words("compounds")
        if len(name) > 3 and is_actor and not is_compound and not _is_other_thing(words):
            names.append(name)
    return names


def _is_other_thing(words: list[str]) -> bool:
    name = "-".join(words)
    parts = {
        name.lower(),
        *(part for word in words for part in (word.lower(), word.lower().rstrip("0123456789"))),
    }
    apps = {each for app in bundled_apps() for each in (app.id, *app.signs.names)}
    is_package = name.lower() in table("modules")["same_name"].split() or any(
        name.lower() in app.requires for app in bundled_apps()
    )
    return bool(
        parts & (apps | _words("other_things")) or is_package or _PRODUCTS.search(name) or is_core_node(name)
    )


def is_core_node(name: str) -> bool:
    """Whether ComfyUI has a node of this type or title."""
    return squeezed(name) in _core_nodes()


@cache
def _core_nodes() -> frozenset[str]:
    return _words("node_titles").union(squeezed(node) for app in bundled_apps() for node in app.nodes)


@cache
def _words(kind: str) -> frozenset[str]:
    import tomllib

    return frozenset(
        tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))[kind].split()
    )
