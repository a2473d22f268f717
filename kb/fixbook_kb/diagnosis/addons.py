"""The add-ons that a text names: those in `addons.toml`, and others by the form of their names."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fixbook_kb.diagnosis.model import Involved
from fixbook_kb.logs.patterns import Pattern

_AFFIXES = Pattern(
    r"^(?:a1111|comfyui|comfy|stablediffusionwebui|sdwebui|sdweb|sdforge)+|(?:comfyui|comfy)?(?:main"
    r"|master)?$"
)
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
    r"|wrapper|suite)\b|([A-Za-z][\w.+-]{2,30}) ?(插件|扩展|节点|ノード)|(?:[Ee]xtension|[Pp]lugin"
    r"|[Nn]ode(?: pack)?)(?: called| named)? [\"'`“]?((?:[A-Z][\w+-]{1,30} ?){1,3})",
    re.ASCII,
)
# People name the Manager as the tool that they installed something else with.
_AS_A_TOOL = Pattern(
    r"\b(?:task|device|package|model|file|(?:via|through|from|using|with"
    r"|by)(?: the)?(?: comfy(?:ui)?)?)[ -]manager\b",
    re.IGNORECASE,
)
_GITHUB = Pattern(r"(?:https?://)?github\.com/[\w-]{1,40}/")
_LIST_OF_ALL = Pattern(r"(?:[\w-]{4,60}[-_][\w-]{1,60}, ){3,40}[\w-]{1,60}")
_CAMEL_CASE = Pattern(r"(?<![\w'./\\])[A-Z][a-z]+[A-Z][A-Za-z]{3,30}(?![\w'/\\])", re.ASCII)
_PRODUCTS = Pattern(
    r"^Comfy|(?:UI|Trainer|Tuner|Gym|Torch|Hub|Shell|Face|Book|Pod|Force|Net|Script|Type|Error|Warning|Attention"
    r"|Matrix|Wolf)$"
)
_PLAIN_WORDS = frozenset(
    """
    node nodes extension error id type a about add added adding after all also an and another any are as at
    bad both broken browser built-in but by can chrome comfy comfyui core custom default delete deleted
    deleting different disable disabled disabling each empty enable enabled every few file first for forge
    from get group has have his in input install installed installing into is it its last latest load
    loading manager many missing more most multiple my native new newest no not of official old on one only
    or other our output own red reinstall reinstalled reinstalling remove removed removing run running same
    sd second several since single so some such than that the their these third-party this those three to
    two ui update updated updating use used uses using various webui when whenever which while whole with
    without your a1111 automatic1111 bypassed selected certain specific
    """.split()  # noqa: SIM905
)


class KnownAddon(NamedTuple):
    name: str
    app: str
    repository: str | None
    words: tuple[str, ...]  # Squeezed. What people call it, and names that only its code has.
    bystander: tuple[str, ...]  # Its files that wrap other people's calls, and only pass errors on.


def squeezed(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "", text.lower())


def stem(name: str) -> str:
    """What is left of an add-on's name however its folder was spelled."""
    return _AFFIXES.sub("", squeezed(name.partition("@")[0])) or squeezed(name)


@cache
def known_addons() -> dict[str, KnownAddon]:
    """By `app:stem`."""
    import tomllib

    table = tomllib.loads(Path(__file__).with_name("addons.toml").read_text(encoding="utf-8"))
    bystanders = table.pop("bystanders")
    known = {}
    for app, entries in table.items():
        for address, words in entries.items():
            name = address.rpartition("/")[2]
            repository = f"https://github.com/{address}" if "/" in address else None
            addon = KnownAddon(name, app, repository, tuple(words.split()), tuple(bystanders.get(name, ())))
            known[f"{app}:{stem(name)}"] = addon
    return known


def known_addon(name: str, app: str | None) -> KnownAddon | None:
    same = [addon for each in _families(app) if (addon := known_addons().get(f"{each}:{stem(name)}"))]
    return min(same, key=lambda addon: addon.name != name, default=None)


def _families(app: str | None) -> tuple[str, ...]:
    if app is None:
        return "comfyui", "a1111"
    return ("comfyui",) if app in ("comfyui", "swarmui") else ("a1111",) if app in _WEBUIS else ()


_WEBUIS = ("a1111", "forge", "sdnext")


def known_in(text: str, app: str | None) -> list[KnownAddon]:
    """The known add-ons whose words the text has, in the order of their first mention."""
    by_word = _by_word(_families(app))
    pieces = [piece.lower() for piece in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)]
    found, start = [], 0
    while start < len(pieces):
        # The longest name counts: Advanced-ControlNet is not ControlNet.
        ends = range(min(start + 6, len(pieces)), start, -1)
        end = next((end for end in ends if "".join(pieces[start:end]) in by_word), None)
        found += [by_word["".join(pieces[start:end])]] if end else []
        start = end or start + 1
    return list(dict.fromkeys(found))


@cache
def _by_word(families: tuple[str, ...]) -> dict[str, KnownAddon]:
    words: dict[str, KnownAddon] = {}
    for addon in known_addons().values():
        for word in addon.words if addon.app in families else ():
            # A word with `?` is too common to name the add-on where the app is unknown.
            if len(families) == 1 or not word.endswith("?"):
                words.setdefault(word.rstrip("?"), addon)
    return words


def named_in(prose: str, app: str | None) -> list[Involved]:
    """The add-ons that a person names, the likeliest first."""
    if not _families(app):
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
    guessed = [name for name in _described(prose) or _repeated(prose, app) if not known_in(name, app)]
    involved = [Involved(name=name, part="named") for name in names]
    involved += [Involved(name=name, part="guessed") for name in guessed[:1]]
    return sorted(involved, key=lambda each: stem(each.name) == "manager")


def _is_inside(known: str, spelled: str, app: str | None) -> bool:
    return stem(known) != stem(spelled) and known in (addon.name for addon in known_in(spelled, app))


def _described(prose: str) -> list[str]:
    """Names such as the one in "the ReSharpen extension"."""
    names = []
    for found in _DESCRIBED.finditer(prose):
        words = (found[1] or found[3] or found[5]).split()
        while any(word.lower() in _PLAIN_WORDS or word.endswith(".") for word in words):
            words.pop(0)
        is_node = "node" in (found[2] or "node") and "pack" not in (found[2] or "")
        name = "-".join(words)
        is_number = re.fullmatch(r"\d{1,3}|v?\d+\.[\d.]+", name)
        is_plain = name.islower() and (name.isalpha() or len(words) > 1)
        is_common = is_number or (is_plain and (is_node or len(name) < 5))
        is_core = squeezed(name) in core_nodes() or (is_node and squeezed(name).rstrip("r") in core_nodes())
        if name and not is_common and not is_core and not _PRODUCTS.search(name):
            names.append(name)
    return names


def _repeated(prose: str, app: str | None) -> list[str]:
    """A CamelCase name that opens the report or keeps coming up in it; with a known app, any."""
    names = [found[0] for found in _CAMEL_CASE.finditer(prose)]
    counts = Counter(
        name for name in names if not _PRODUCTS.search(name) and squeezed(name) not in core_nodes()
    )
    return [name for name, count in counts.most_common() if count > 1 or prose.startswith(name) or app]


@cache
def core_nodes() -> frozenset[str]:
    """ComfyUI's own nodes that people name most, squeezed, by type and by title."""
    return frozenset(
        """
        ksampler ksampleradvanced samplercustom samplercustomadvanced checkpointloadersimple
        checkpointloader loadcheckpoint checkpoint cliptextencode textencode vaedecode vaeencode
        vaedecodetiled vaeencodetiled vaeloader loadvae vae loraloader loraloadermodelonly loadlora lora
        unetloader diffusionmodel cliploader dualcliploader triplecliploader quadruplecliploader clip
        loadimage image saveimage previewimage preview emptylatentimage latentimage controlnetloader
        controlnetapply controlnetapplyadvanced applycontrolnet controlnet clipvisionloader clipvisionencode
        upscalemodelloader imageupscalewithmodel primitive reroute note savevideo loadvideo createvideo
        loadaudio saveaudio wanimagetovideo textencodeqwenimageedit textencodeqwenimageeditplus
        cliptextencodeflux cliptextencodesdxl vaeencodeforinpaint stylemodelapply maskeditor framepack
        hidream hunyuanvideo basicscheduler torchcompilemodel modelpatchloader api subgraph flux wan sdxl
        qwen video audio save mask
        """.split()  # noqa: SIM905
    )
