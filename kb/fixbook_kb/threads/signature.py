"""A first guess at the signature of an error line: its words stay, and what varies between machines goes."""

import re
from dataclasses import dataclass

_MAX_LENGTH = 160
_TYPE = re.compile(
    r"^(?:\[[\d\s.:,T-]{5,30}\]\s*)?(?:(?:[\w.]{0,80}(?:Error|Exception)|error|fatal|E):\s+)?", re.IGNORECASE
)
# Where and when a line was printed: a source file's line, a process, a device's address, a progress bar.
_STAMP = re.compile(
    r"^(?:.{0,200}?\.\w{1,4}:\d+(?::\d+)?: (?=(?:fatal )?error: )|\[[\w.-]*(?::\d+){2,}\] |(?:[pt]id:\w+ )+"
    r"|\[\d\] +\d+ |Cannot import .{0,300}? module for custom nodes: |Exception when validating \w+: "
    r"|\w+ [\da-f]{4}:[\da-f:.]{7}: |[\d.]{7,} [A-Z] |Thread \d+ \"[^\"]*\" (?=received)"
    r"|\S+ \[[=>.]{5,}\].{0,100}?\d(?=[A-Z][a-z]+ ))|(?<=.{15}) \((?:Triggered internally|Agent handle).*"
    r"|(?<=') \((?:\w:\\|/|\.{3}).*\.py\)$"
)
_EMPTY_WORDS = {
    *(
        "a",
        "an",
        "the",
        "to",
        "of",
        "in",
        "is",
        "was",
        "with",
        "by",
        "error",
        "errors",
        "exception",
        "failed",
    ),
    *("fatal", "unknown", "exit", "exited", "returned", "status", "code", "signal", "core", "dumped"),
}
_VARIABLE = re.compile(
    r"\[link removed\]|<(?:user|secret|email)>"
    # The user's own pictures, captions and models, unlike a program's files, go by any name.
    r"|[^\s'\"]{1,200}\.(?:png|jpe?g|webp|gif|bmp|tiff?|mp[34]|mov|mkv|webm|wav|npz|caption|safetensors"
    r"|ckpt|gguf)\b"
    r"|(?:\b[A-Za-z]:|\.{3})\\[^'\"\n]*\\"  # A folder. The file's name often tells faults apart.
    r"|(?<![\w/])[~.]*/[^\s'\"]*/"
    r"|\b0x[0-9a-f]{9,}\b|\b[0-9a-f]{12,}\b"
    r"|(?<![\w.])(?<!code )(?<!errno )(?<!error )(?<!status )(?<!signal )\d[\d.,:]*(?!\w)",
    re.IGNORECASE,
)
_GENERIC = re.compile(
    r"'(?:NoneType|list|dict|str|int|tuple|float|bool)' object|(?:Key|Index|Name|UnboundLocal"
    r"|Assertion)Error|out of range"
    r"|values to unpack|size mismatch|must match|cannot be multiplied|is invalid for input|same device"
    r"|No such file"
    r"|Error\(s\) in loading"
)


@dataclass(frozen=True)
class ProposedSignature:
    pattern: str
    words: tuple[str, ...]
    near_miss: str
    is_generic: bool  # Python says this of a slip in any program.

    @property
    def weak(self) -> bool:
        """So few words could be any fault's."""
        return len(set(self.words) - _EMPTY_WORDS) < 3

    @property
    def key(self) -> str:
        """Alike for wordings of a fault that differ only in the order of their words."""
        return " ".join(sorted(set(self.words)))


def propose_signature(error: str) -> ProposedSignature:
    line = error.strip().split("\n")[0][:1000]
    line = without_stamps(line) or line
    message = _TYPE.sub("", line)
    core = _first_sentence(message if len(message.split()) >= 4 else line)
    pieces, length = [], 0
    for piece in _VARIABLE.split(core):
        if length < _MAX_LENGTH and (piece := piece.strip(" .,:;")):
            pieces.append(piece if len(piece) <= _MAX_LENGTH else piece[:_MAX_LENGTH].rsplit(" ", 1)[0])
            length += len(piece)
    pieces = [piece for piece in pieces if re.search(r"[^\W\d]", piece)] or [core]
    start = core[: max(core.find(pieces[0]), 0) + len(pieces[0])].split()
    return ProposedSignature(
        pattern=".*".join(map(_escape, pieces))
        + (r"\b" if re.search(r"\w['\"`]?$", pieces[-1], re.A) else ""),
        words=tuple(re.findall(r"[^\W\d]\w*", " ".join(pieces).casefold())),
        near_miss=" ".join([*start[: len(start) // 2], "something else went wrong"]),
        is_generic=bool(_GENERIC.search(line)),
    )


def without_stamps(line: str) -> str:
    return _STAMP.sub("", line).strip()


def _first_sentence(message: str) -> str:
    """Advice and the values of variables follow it."""
    end = re.compile(r"[.!] [A-Z]|[:,] \w+=").search(message, 30)
    return message[: end.start()] if end else message


def _escape(text: str) -> str:
    """People drop quotes and change the spacing when they retype a message."""
    escaped = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text.strip("'\"` "))
    return re.sub(r"['\"`]", ".?", re.sub(r"\s{2,}|\t", r"\\s+", escaped))
