"""What a person says about their machine. Product names and numbers read alike in every language."""

import re
from itertools import islice

from fixbook_kb.environment.distros import distro_names, family_of
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.notes import Notes
from fixbook_kb.environment.readers.mentions import is_named, is_theirs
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
}
_MEANINGS = [(word, meaning) for meaning, words in _NAMES.items() for word in words.split("|")]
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
    "python",
    "python version",
    "gpu",
    "graphics card",
    "video card",
    "ram",
    "vram",
    "显卡",
    "系统",
)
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
    lines += [line for line in text.strip().split("\n", 2)[:2] if len(line) < 40 and family_of(line)]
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


def _read_names(prose: str, notes: Notes) -> None:
    named: dict[str, set[str]] = {"os": set(), "hosted": set(), "backend": set()}
    for word, (fact, value) in _MEANINGS:
        if is_named(prose, word):
            named[fact].add(value)
    if distros := {family for name, family in distro_names() if is_named(prose, name)}:
        named["os"].add("linux")
        named["distro"] = distros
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
