"""The commands in a post, whole, and in the form that cases write them."""

import re

from fixbook_kb.logs.patterns import Pattern

_PROMPT = Pattern(
    r"^(?:\([\w .-]{1,40}\) ?)?(?:(?:PS )?[A-Za-z]:\\[^>]{0,200}> ?"
    r"|[\w.<>-]{1,40}@[\w.<>-]{1,60}:[^$#]{0,100}[$#] "
    r"|[$%] |!(?=pip))?"
)
_PYTHON = r"""(?:"[^"]{1,200}[\\/]python3?(?:\.exe)?"|(?:\S{0,200}[\\/])?python[\d.]{0,4}(?:\.exe)?)"""
_PIP = rf"(?:{_PYTHON}(?: -[sI])? -m pip|(?:\S{{0,200}}[\\/])?pip3?(?:\.exe)?)"
_START = Pattern(
    rf"(?:[A-Z_]{{3,60}}=\S+ )*(?:{_PIP}|{_PYTHON}|sudo|export|unset|set(?= \"?\w+=)|conda|uv|apt|apt-get"
    rf"|dnf|yum"
    r"|pacman|zypper|brew|winget|git|docker|npm|yarn|cargo|mvn|cmake|usermod|modprobe|systemctl|ln|chmod"
    r"|chown"
    r"|cd|cp|mv|rm|mkdir|echo|wget|curl|source|bash|amdgpu-install|accelerate|hf|huggingface-cli) \S"
)
_IS_PIP = Pattern(rf"^{_PIP} (?=install|uninstall)")
_ENGLISH = Pattern(
    r"(?i) (?:the|is|are|was|to|and|or|you|your|it|i|my|that|this|not|of|for|with|in|does\w*|did\w*|has"
    r"|version"
    r"|work\w*|fix\w*|solv\w+|should|will|can|but|then|again|etc)(?=[ .,!?]|$)|[.,!?:]$(?<![ .]\.)"
)
# These show something, and change nothing.
_LOOKS = Pattern(
    r"\b(?:pip3? (?:list|show|freeze|check)|git (?:log|status|branch|diff|rev-parse)|apt (?:show|list|search)"
    r"|dmesg|lspci|journalctl|dkms status|dpkg -[lL]|cat)\b|--version|\| ?grep|python\S* -[cV]\b"
    r"|^echo [^>|]*$"
    r"|^docker:|^sudo (?:ls|strace|\S*(?:info|smi))\b"
)
# Fitting finds the app's own Python, so the way to it is not needed.
_TO_PYTHON = Pattern(r"^cd .*(?:python_embed+ed|venv|Scripts)[\\/\"]*$|activate\b")
_IN_WORDS = Pattern(
    rf"(?<![\w`\\/]){_PIP} (?:un)?install(?: (?:--?[a-zA-Z][\w-]*|\"[^\"]{{1,80}}\"|https://\S+"
    r"|(?!(?:and|or|to|in|on|it|if|the|that|this|which|for|from|but|then|with|as|is|was|did|does|will|should"
    r"|can|again|instead|first|inside|command|manually|work\w*|fix\w*|solv\w+|resolv\w+|help\w*|thanks?)\b)"
    r"[a-z][\w.\[\]<>=!~+*-]*[\w\]*]))+"
)
_SYSTEM_IN_WORDS = Pattern(
    r"\bsudo (?:apt|apt-get|dnf|yum) install (?:-y )?[a-z][\w.+-]*[\w+](?=[.,]? *$| and | fix| solv)"
)
_EXPORT_IN_WORDS = Pattern(r"\bexport [A-Z_][A-Z\d_]+=(?:\"[^\"]*\"|\S*[\w/])")
# A name in capitals with an underscore is a variable, where a word in capitals may be any setting.
_SETS_VARIABLE = Pattern(
    r"(?:Set|Use|Add|Export"
    r"|\w+ with) (?:the )?(?:env\w* )?(?:var\w* )?`?(?!COMMANDLINE_ARGS)([A-Z]+_[A-Z\d_]+)`?"
    r"(?:=|(?: env\w*)?(?: var\w*)? to )[`\"]?([\w/:,.-]*\w)[`\"]*(?: env\w*)?(?: var\w*)?\.$"
)
_DEEDS = (
    (r"export (\w+)=\$\{?\1\}?:(\S+)", r"Set the variable \1 so that it includes \2."),
    (r"export (\w+)=\"?([^\s\"]+)\"?", r"Set the variable \1 to \2."),
    (r"unset (\w+)", r"Remove the variable \1."),
    (r"sudo usermod -a ?-?G ([\w,]+) \S+", r"Add your account to the group \1, then log out and in again."),
    (
        r"(?:sudo )?(?:apt|apt-get|dnf|yum) (?:-\S+ )*(?:remove|purge) (?:-\S+ )*([\w+.-]+)",
        r"Remove the system package \1.",
    ),
    (r"(?:sudo )?rm (?:-\w+ )?(\S+)", r"Delete `\1`."),
    (r"git (?:checkout|reset --hard) ([\da-f]{7,40})", r"Go back to the commit \1."),
)
_MAX_COMMAND = 600


def command_of(line: str, *, in_code: bool) -> str | None:
    """The line as a command, if it is nothing else."""
    text = line.strip()
    if not in_code:
        text = re.sub(r"^(?:[-*]|\d[.)]) +", "", text).strip("`_ ")
    text = _PROMPT.sub("", text)
    if len(text) > _MAX_COMMAND or text.endswith("...") or not _START.match(text):
        return None
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'| #.*", "", text)
    return None if not in_code and (_ENGLISH.search(unquoted) or "`" in text) else " ".join(text.split())


def commands_within(sentence: str) -> list[str]:
    """Those between backticks, or else an install command among the words."""
    quoted = [command_of(span, in_code=True) for span in re.findall(r"`+([^`]{4,600})`+", sentence)]
    patterns = (_IN_WORDS, _SYSTEM_IN_WORDS, _EXPORT_IN_WORDS)
    bare = [found[0] for pattern in patterns for found in pattern.finditer(sentence)]
    return [*filter(None, quoted)] or bare


def for_a_case(commands: list[str]) -> tuple[str, ...]:
    """Those that change something, with `python` for the writer's own interpreter."""
    written = [_portable(command) for command in commands if not _LOOKS.search(command)]
    written = [command for command in written if not command.endswith((" install", " uninstall"))]
    if any(command.startswith("python -m pip") for command in written):
        written = [command for command in written if not _TO_PYTHON.search(command)]
    if all(command.startswith("cd ") for command in written):
        return ()
    return tuple(dict.fromkeys(written))


def exports_in(instructions: list[str]) -> tuple[str, ...]:
    """The command for a variable that is set in words."""
    found = _SETS_VARIABLE.match(instructions[0]) if len(instructions) == 1 else None
    return (f"export {found[1]}={found[2]}",) if found else ()


def what_one_does(command: str) -> str | None:
    return next(
        (found.expand(text) for shape, text in _DEEDS if (found := re.fullmatch(shape, command))), None
    )


def _portable(command: str) -> str:
    if command.endswith('"') and command.count('"') == 1:  # It closes a quotation of the whole command.
        command = command[:-1]
    return re.sub(r'^set "?(\w+=[^"]*)"?$', r"export \1", _IS_PIP.sub("python -m pip ", command))
