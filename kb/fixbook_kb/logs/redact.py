"""Removing user names, credentials and e-mail addresses from text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fixbook_kb.logs.patterns import Pattern

USER, SECRET, EMAIL = "<user>", "<secret>", "<email>"
_BLOCK = 1 << 18


@dataclass(frozen=True)
class _Rule:
    """Hides the group `hide` of its pattern. It runs only on text that holds one of its cues."""

    cues: tuple[str, ...]
    pattern: Pattern
    kind: str | None = None
    mask: str = SECRET


def _token(kind: str, cues: str, body: str) -> _Rule:
    # The look-behind lets a token follow a colour code or an escaped newline.
    edge = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\dm)|(?<=%\w\w))"
    return _Rule(tuple(cues.split()), Pattern(f"{edge}(?P<hide>{body})"), kind)


_KEY = r"(?:token|secret|passw(?:or)?d|api[_ -]?key|(?:access|secret|private|account|wandb|auth)[_-]?key)"
# Trainers call the word that they teach a token too.
_NOT_A_TRAINED_WORD = r"(?<!class.token)(?<!instance.token)(?<!placeholder.token)(?<!initializer.token)"
_KEY_CUES = ("token", "secret", "passw", "key")
# What code and settings say in a credential's place.
_NOT_A_VALUE = (
    r"(?!(?:none|null|true|false|required|missing|invalid|expired|not|str|string|optional)\b|[<$%*{\[(])"
)
_LOOKS_RANDOM = r"(?=[^\s\"'&,;]{0,60}\d|[a-z]{20})(?![\d.]{1,11}(?![\w-]))(?![\w.]{1,80}[(\[])"
_ASSIGN = r"\\?[\"']?[ \t]{0,9}[=:][ \t]{0,9}"

_CREDENTIALS = (
    _token("Hugging Face token", "hf_ api_org_", r"(?:hf_(?:oauth_)?|api_org_)[A-Za-z0-9]{20,}"),
    _token(
        "GitHub token",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_",
        r"(?:gh[pousr]_|github_pat_)[\w-]{20,}(?:\.[\w-]{8,}){0,2}",
    ),
    _token("GitLab token", "glpat-", r"glpat-[\w-]{20,}"),
    _token(
        "API key", "sk-", r"(?<![-_])sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)"
    ),
    _token("AWS key", "akia asia", r"A[KS]IA[A-Z0-9]{16}\b"),
    _token("Google API key", "aiza", r"AIza[\w-]{30,}"),
    _token("Slack token", "xox", r"xox[abeprs]-[\w-]{10,}"),
    _token("Weights & Biases key", "wandb_v1_", r"wandb_v1_[\w-]{20,}"),
    _token("API key", "r8_ rpa_ gsk_ pypi-", r"(?:r8_|rpa_|gsk_)[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}"),
    _token("access token", "eyj", r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*"),
    _Rule(
        (".",),
        Pattern(r"(?P<hide>[MNO][\w-]{22,27}\.[\w-]{6}\.(?=[\w-]{0,30}[A-Z])[\w-]{27,})", re.A),
        "Discord token",
    ),
    _Rule(("/webhooks/",), Pattern(r"/api/(?:v\d+/)?webhooks/\d+/(?P<hide>[\w-]{20,})"), "Discord webhook"),
    _Rule(
        ("wandb", "civitai"),
        Pattern(
            r"(?i:wandb[ ._-]?login|civitai[ _-]?(?:api[ _-]?)?(?:key|token))[^\n<]{1,24}?"
            r"\b(?P<hide>[0-9a-f]{32,40})\b"
        ),
        "API key",
    ),
    _Rule(
        ("bearer", "authorization"),
        Pattern(
            rf"(?:bearer(?= [^\s]{{0,40}}[\d_.-]| \w{{20}})"
            rf"|authorization{_ASSIGN}[\"']?(?:basic|token|bot|bearer))"
            r" {1,3}(?P<hide>[\w.~+/=-]{8,})",
            re.I,
        ),
        "access token",
    ),
    _Rule(
        ("@",), Pattern(r"://(?P<hide>[^\s/:@<]{0,200}:[^\s/]{1,400}|[\w-]{20,200})@(?=[\w\[])"), "password"
    ),
    _Rule(
        ("--",),
        Pattern(
            rf"--(?=[a-z])(?:[a-z_-]{{0,30}}(?:{_KEY}{_NOT_A_TRAINED_WORD}|[_-]auth)|ngrok)"
            r"(?:=| {1,3}|[\"'], ?(?=[\"']))[\"']?"
            rf"{_NOT_A_VALUE}(?P<hide>[^\s\"'-][^\s\"']{{5,}})"
        ),
        "password or key",
    ),
    _Rule(
        ("passw", "secret"),
        Pattern(
            rf"(?:passw(?:or)?d|secret){_ASSIGN}(?P<quote>[\"'])?{_NOT_A_VALUE}"
            r"(?P<hide>(?(quote)[^\n\"']+|(?!password\b|self\.)[^\s\"'&,;]{4,}))",
            re.I,
        ),
        "password or key",
    ),
    _Rule(
        _KEY_CUES,
        Pattern(
            rf"{_KEY}(?:{_ASSIGN}| is:? )\\?[\"']?{_NOT_A_VALUE}{_LOOKS_RANDOM}(?P<hide>[\w.~+/=%:-]{{8,}})",
            re.I | re.A,
        ),
        "password or key",
    ),
    _Rule(
        ("signature=", "sig=", "credential=", "key="),
        Pattern(r"[?&](?:X-Amz-|X-Goog-)?(?:signature|sig|credential|key)=(?P<hide>[\w.~+/=%-]{16,})", re.I),
        "signed link",
    ),
)

_SEPARATOR = r"(?:\\{1,8}|/{1,2}|%5[Cc]|%2[Ff])"
_NAME_WORD = r"(?:[^\s\\/:*?\"<>|'`,;()\[\]%]|'(?=\w))"
# A name may hold spaces only where a separator or a quote shows its end.
_NAME = (
    rf"(?P<hide>{_NAME_WORD}{{1,64}}+(?: \(?{_NAME_WORD}{{1,32}}+\)?){{1,3}}(?=\\|/\w|[\"'](?!\w)|>)"
    rf"|(?:{_NAME_WORD}|%(?!5[Cc]|2[Ff])\w\w)+)"
)
_SHARED_FOLDER = r"(?!(?:Public|Default|Shared|All Users|linuxbrew)(?![\w.-]))"

_PEOPLE = (
    _Rule(
        ("users", "documents and settings", "benutzer", "utilisateurs", "usuarios", "пользователи"),
        Pattern(
            rf"(?:(?:(?::|%3A|/[a-z]\b|\$){_SEPARATOR}|\\)"
            r"(?i:users|documents and settings|benutzer|utilisateurs|usuarios|пользователи)"
            rf"|/Users|/drive_c/users){_SEPARATOR}{_SHARED_FOLDER}{_NAME}"
        ),
        mask=USER,
    ),
    _Rule(
        ("home", "/media/"),
        Pattern(
            rf"(?:[/\\]home(?<!\.com/home)(?<!\.org/home)\d?|/media(?<![\w.]/media)"
            rf"|/run/media){_SEPARATOR}{_SHARED_FOLDER}"
            rf"(?P<hide>{_NAME_WORD}+)"
        ),
        mask=USER,
    ),
    _Rule(
        ("torchinductor_", "pytest-of-"),
        Pattern(rf"[/\\](?:torchinductor_|pytest-of-)(?P<hide>{_NAME_WORD}+)"),
        mask=USER,
    ),
    _Rule(
        ("username=", "user=", "logname=", "username:"),
        Pattern(r"\b(?:USER(?:NAME)?|LOGNAME)(?:=|: )(?P<hide>[^\s<\"',;]+)"),
        mask=USER,
    ),
    _Rule(
        ("@", "㉿"),
        Pattern(
            r"(?<![\w.@/+-])(?!git@)(?P<hide>[\w.-]{1,32}+[@㉿][\w.-]{1,64}+)"
            r"(?=: ?[~/]|\)-\[| MINGW| [^\s]{1,80} ?[%$#](?: |$)| [~/][^\s]{0,80}(?: \(\w+\))?>)",
            re.M,
        ),
        mask=USER,
    ),
    _Rule(
        ("$",), Pattern(r"^(?:\(\S{1,40}\) )?[\w-]{1,64}:\S{1,80} (?P<hide>[\w.-]{1,32})\$ ", re.M), mask=USER
    ),
    _Rule(
        ("@",),
        Pattern(
            r"(?<![\w.%+-])(?!git@)(?P<hide>[\w.%+-]{1,128}+@(?!\dx\.)(?:[\w-]{1,63}+\.){1,8}"
            r"(?!(?:png|jpe?g|webp|safetensors|ckpt|pt|json|txt|so|dll|service"
            r"|dev\d)\b)[^\W\d_]{2,24})(?![a-z0-9])"
        ),
        mask=EMAIL,
    ),
)

_KEY_BLOCK = Pattern(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?P<hide>(?:(?:\s|\\[nr]|>)*+(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++(?=(?:\s|\\[nr]|>)*+-----END)"
    r"|(?:Proc-Type|DEK-Info|Version): \S+))++)"
)


def redact(text: str) -> str:
    """`text` with each user name, credential and e-mail address masked. Lines stay where they are."""
    return redact_and_tell(text)[0]


def secrets_in(text: str) -> tuple[str, ...]:
    """The kinds of credential in `text`, so that their owner can be told to revoke them."""
    return redact_and_tell(text)[1]


def redact_and_tell(text: str) -> tuple[str, tuple[str, ...]]:
    """Both `redact(text)` and `secrets_in(text)`, for the price of one."""
    kinds: list[str] = []
    if "PRIVATE KEY" in text and _KEY_BLOCK.search(text):
        text = _KEY_BLOCK.compiled.sub(_blank_key, text)
        kinds.append("private key")
    pieces = (_redact_block(block, kinds) for block in _blocks(text))
    return "".join(pieces), tuple(kinds)


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:end]
        start = end


def _redact_block(text: str, kinds: list[str]) -> str:
    lowered = text.lower()
    lines, lowered_lines = text.split("\n"), lowered.split("\n")
    for rule in (*_CREDENTIALS, *_PEOPLE):
        cues = [cue for cue in rule.cues if cue in lowered]
        for index in {index for cue in cues for index, line in enumerate(lowered_lines) if cue in line}:
            if rule.pattern.search(lines[index]):
                lines[index] = rule.mask.join(_visible(rule, lines[index]))
                if rule.kind and rule.kind not in kinds:
                    kinds.append(rule.kind)
    return "\n".join(lines)


def _visible(rule: _Rule, text: str) -> Iterator[str]:
    done = 0
    for found in rule.pattern.finditer(text):
        yield text[done : found.start("hide")]
        done = found.end("hide")
    yield text[done:]


def _blank_key(block: re.Match[str]) -> str:
    return block[0].removesuffix(block["hide"]) + re.sub(r"[^\r\n]+", SECRET, block["hide"])
