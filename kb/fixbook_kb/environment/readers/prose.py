"""What a person says about their machine. Product names and numbers read alike in every language."""

import re
from collections.abc import Iterator
from itertools import islice

from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.notes import Notes
from fixbook_kb.environment.readers.mentions import is_theirs
from fixbook_kb.environment.readers.prose_cards import cards_in, counts_in
from fixbook_kb.environment.readers.reader import places
from fixbook_kb.environment.versions import VERSION, package_name

_MAX_MENTIONS = 200
# Words in lower case, by the fact and the value that they stand for.
_NAMES = {
    (
        "os",
        "windows",
    ): "windows|windows10|windows11|win10|win11|win 10|win 11|win7|w10|w11|винда|винде|виндовс",
    (
        "os",
        "linux",
    ): "linux|ubuntu|kubuntu|debian|fedora|manjaro|nixos|cachyos|opensuse|centos|archlinux|pop!_os|линукс",
    ("os", "macos"): "mac|macos|macbook|imac|osx|apple silicon|macmini",
    ("hosted", "cloud"): "colab|runpod|kaggle|vast.ai|paperspace|autodl",
    ("hosted", "wsl"): "wsl|wsl2",
    ("hosted", "container"): "docker|podman|kubernetes",
    ("backend", "zluda"): "zluda",
    ("backend", "directml"): "directml|direct-ml",
    ("backend", "rocm"): "rocm",
    ("backend", "mps"): "mps",
    ("backend", "xpu"): "xpu|ipex",
    ("app", "comfyui"): "comfyui|comfy",
    ("app", "a1111"): "a1111|automatic1111|automatic 1111|auto1111",
    ("app", "forge"): "forge|reforge",
    ("app", "sdnext"): "sdnext|sd.next|sd next",
    ("app", "kohya_ss"): "kohya_ss|kohya",
    ("app", "onetrainer"): "onetrainer|one trainer",
    ("app", "simpletuner"): "simpletuner",
    ("app", "ai-toolkit"): "ai-toolkit|ai toolkit|aitoolkit",
    ("app", "fluxgym"): "fluxgym|flux gym",
    ("app", "musubi-tuner"): "musubi",
    ("app", "fooocus"): "fooocus",
    ("app", "invokeai"): "invokeai|invoke ai|invoke 3|invoke 4|invoke 5|invoke 6",
    ("app", "swarmui"): "swarmui|swarm ui|swarm",
    ("app", "easy-diffusion"): "easy diffusion|easydiffusion",
}
_MEANINGS = [(word, meaning) for meaning, words in _NAMES.items() for word in words.split("|")]
# These make a name part of another: a package, a file, a folder.
_JOINED_BEFORE = ("conda-", "triton-", "webui-", "\\", "/", "_", ".", "launch-")
_VERSIONED = (
    r"(?a)(?<![\w/\\.-])(python|py(?=3)|(?:py)?torch|torchvision|torchaudio|xformers|numpy|transformers|"
    r"diffusers|accelerate|peft|bitsandbytes|huggingface[_-]hub|gradio|protobuf|pydantic|triton|"
    r"hip(?: sdk)?|rocm|drivers?)"
    r"(?:[ :=(是为：]|version|ver\.|v(?=\d)|ist?|版本){0,6}"
    rf"(?=\d+\.\d)({VERSION})(?:[ +-]{{0,3}}(cu\d{{3}}))?(?![\w/\\])"
)
_MEMORY = (
    r"(?a)(?<![\w.])(\d{1,3}) ?g[bo]? ?(?:of |de )?(v?ram|显存|内存)"
    r"|(v?ram|显存|内存)[: ]{0,3}(\d{1,3}) ?g[bo]?\b"
)
_USING_MEMORY = ("uses", "used", "using", "take", "eats", "free", "left")
_LABELS = (
    "os",
    "operating system",
    "system",
    "gpu",
    "graphics card",
    "video card",
    "ram",
    "vram",
    "显卡",
    "系统",
)
_PORTABLE = r"comfy ?ui \(?(windows )?portable|(?<!not the )portable (version of )?comfy"
_SPEC_WORDS = ("macbook", "rtx", "gtx", "radeon", "rx ", "0xt", "0 xt")
_MAX_SPEC_LINES = 12


def spec_lines(text: str, *, with_cards: bool) -> str:
    """Terse lines such as `GPU: RTX 3060`, which look like neither prose nor a known log."""
    text = f"\n{text.lower()}\n"
    starts = {
        text.rfind("\n", 0, place) for label in _LABELS for place in islice(places(text, f"{label}:"), 20)
    }
    lines = [_line(text, start) for start in sorted(starts)]
    lines = [line for line in lines if line.lstrip("-*• ").partition(":")[0] in _LABELS]
    if with_cards:
        starts = {
            text.rfind("\n", 0, place) for word in _SPEC_WORDS for place in islice(places(text, word), 20)
        }
        # People put their machine before the error, on one line.
        lines += [re.split(r"\b\w+error: ", _line(text, start))[0] for start in sorted(starts)]
    terse = [
        line
        for line in lines
        if len(line) < 160 and not any(mark in line for mark in ("/", "\\", "error", "warn"))
    ]
    return "\n".join(terse[:_MAX_SPEC_LINES])


def _line(text: str, start: int) -> str:
    return text[start + 1 : start + 200].partition("\n")[0]


def read_prose(prose: str, notes: Notes) -> None:
    if not prose.strip():
        return
    prose = prose.lower()
    notes.see(cards_in(prose))
    for count in counts_in(prose):
        notes.hint("gpu_count", count)
    _read_names(prose, notes)
    if re.search(r"[0-9]\.[0-9]", prose):
        _read_versions(prose, notes)
    if "ram" in prose or "存" in prose:
        _read_memory(prose, notes)


def _named(prose: str) -> Iterator[tuple[str, str]]:
    for word, meaning in _MEANINGS:
        start = -1
        for _ in range(_MAX_MENTIONS):
            if (start := prose.find(word, start + 1)) < 0:
                break
            end = start + len(word)
            if _stands_alone(prose, start, end) and is_theirs(prose, start, end):
                yield meaning
                break


def _stands_alone(prose: str, start: int, end: int) -> bool:
    before, following = prose[start - 1 : start], prose[end : end + 1]
    if any(letter.isascii() and letter.isalpha() for letter in before + following):
        return False
    return not (
        prose.endswith(_JOINED_BEFORE, 0, start) or prose.startswith(("_", "\\", ".bat", ".sh", ".py"), end)
    )


def _read_names(prose: str, notes: Notes) -> None:
    named: dict[str, set[str]] = {"os": set(), "hosted": set(), "backend": set(), "app": set()}
    for fact, value in _named(prose):
        named[fact].add(value)
    if hosts := named.pop("hosted"):
        # What they sit at is then not what the app runs on.
        named["os"] = {"linux"}
        for fact in hosts & {"wsl", "container"}:
            notes.hint(fact, True)
    elif not named["os"] and any(card.vendor == "apple" for card in notes.cards):
        named["os"] = {"macos"}
    if "zluda" in named["backend"]:
        notes.hint("zluda", True)
        named["backend"].discard("rocm")  # ZLUDA is installed on top of it.
    if named["app"] in ({"a1111", "forge"}, {"comfyui", "swarmui"}):
        named["app"] -= {"a1111", "comfyui"}
    if named["app"] == {"comfyui"} and named["os"] <= {"windows"} and re.search(_PORTABLE, prose):
        notes.hint("interpreter", r"python_embeded\python.exe")
    for fact, values in named.items():
        if len(values) == 1:
            notes.state(fact, values.pop(), at=0)


def _read_versions(prose: str, notes: Notes) -> None:
    for found in islice(re.finditer(_VERSIONED, prose), _MAX_MENTIONS):
        name, version = found[1], found[2] + (f"+{found[3]}" if found[3] and "+" not in found[2] else "")
        if not is_theirs(prose, *found.span()) or prose.endswith(
            ("install ", "upgrade to "), 0, found.start()
        ):
            continue
        if name in ("python", "py"):
            if re.fullmatch(r"3\.\d\d?(?:\.\d\d?)?", version):
                notes.hint("python", version)
        elif name.startswith("driver"):
            if re.fullmatch(r"[3-9]\d\d\.[\d.]+", version):
                notes.hint("driver", version)
        else:
            notes.hint(
                "hip" if name.startswith(("hip", "rocm")) else f"packages.{package_name(name)}", version
            )


def _read_memory(prose: str, notes: Notes) -> None:
    sizes: dict[bool, set[int]] = {True: set(), False: set()}
    for found in islice(re.finditer(_MEMORY, prose), _MAX_MENTIONS):
        in_use = any(word in prose[max(0, found.start() - 16) : found.start()] for word in _USING_MEMORY)
        if not in_use and is_theirs(prose, *found.span()):
            sizes[(found[2] or found[3]) in ("vram", "显存")].add(int(found[1] or found[4]) * 1024)
    for size in sizes[False] - {0}:
        notes.hint("ram_mb", size)
    if len(sizes[True] - {0}) == 1:
        notes.see([Gpu(vram_mb=max(sizes[True]))])
