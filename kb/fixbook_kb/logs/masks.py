"""What redaction hides: the shapes of credentials, and the places where a person is named.

The doctor's script bundles this, so it needs only Python 3.8, which has no possessive repeats.
Every repeat is therefore bounded or anchored, to keep time linear in a log of any shape.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from fixbook_kb.logs.patterns import Pattern

USER, SECRET, EMAIL = "<user>", "<secret>", "<email>"


class Mask(NamedTuple):
    """Hides the group `hide` of its pattern, provided that a group `random`, if there is one, looks so."""

    cues: tuple[str, ...]  # It runs only on lines that hold one of these.
    pattern: Pattern
    kind: str | None = None
    shown: str = SECRET
    size: int = 0  # Of a whole token, where that is fixed. It tells whether the next line has the rest.


def _token(kind: str, cues: str, body: str, size: int = 0) -> Mask:
    # The look-behind lets a token follow a colour code or an escaped newline.
    edge = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\dm)|(?<=%\w\w))"
    return Mask(tuple(cues.lower().split()), Pattern(f"{edge}(?P<hide>{body})"), kind, size=size)


def _vendors(prefixes: str, body: str) -> Mask:
    return _token("API key", prefixes, f"(?:{'|'.join(map(re.escape, prefixes.split()))}){body}")


_KEY = r"(?:token|secret|passw(?:or)?d|api[_ -]?key|(?:access|secret|private|account|wandb|auth)[_-]?key)"
# Trainers call the word that they teach a token too.
_NOT_A_TRAINED_WORD = r"(?<!class.token)(?<!instance.token)(?<!placeholder.token)(?<!initializer.token)"
_KEY_CUES = ("token", "secret", "passw", "key")
# What code and settings say in a credential's place.
_NOT_A_VALUE = (
    r"(?!(?i:none|null|true|false|required|missing|invalid|expired|not|str|string|optional|option|argument"
    r"|parameter|your[a-z_-]{0,30}(?:token|key|secret|password|here))\b|[<$%*{\[(]"
    # Usage text names a value after its option.
    r"|(?-i:[A-Z_-]{0,40}(?:TOKEN|KEY|SECRET|PASSWORD|AUTH|NGROK))(?![\w:-]))"
)
_LOOKS_RANDOM = r"(?=[^\s\"'&,;]{0,60}\d|[a-z]{20})(?![\d.]{1,11}(?![\w-]))(?![\w.]{1,80}[(\[])"
_ASSIGN = r"\\?[\"']?[ \t]{0,9}[=:][ \t]{0,9}"
_CURL_USER = (
    r"(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])(?P<quote>[\"'])?"
    r"(?![A-Za-z]:[\\/]|\w+://|\d+:\d+(?!\S)|[<$])"
    r"(?P<hide>(?(quote)[^:\"']{0,200}:[^\"']*|[^\s:\"']{0,200}:[^\s\"']*))"
)

CREDENTIALS = (
    _token("Hugging Face token", r"hf_ hf\_", r"hf\\?_(?:oauth_)?[A-Za-z0-9]{20,}", size=37),
    _token("Hugging Face token", "api_org_", r"api_org_[A-Za-z0-9]{20,}", size=42),
    _token("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"gh[pousr]_[\w-]{20,}(?:\.[\w-]{8,}){0,2}", size=40),
    _token("GitHub token", "github_pat_", r"github_pat_[\w-]{20,}", size=93),
    _token(
        "GitLab token",
        "glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glft- glimt- glagent-",
        r"gl(?:pat|dt|rt|ptt|cbt|oas|soat|ft|imt|agent)-[\w-]{20,}(?:\.[0-9a-z]{2,9}\b){0,2}",
    ),
    _token(
        "API key", "sk-", r"(?<![-_])sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,}[\w-]*)"
    ),
    _token("AWS key", "akia asia abia acca", r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b", size=20),
    _token("AWS key", "absk bedrock-api-key-", r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{28,}=*"),
    _token("Google API key", "aiza", r"AIza[\w-]{30,}", size=39),
    _token("Slack token", "xox xapp-", r"(?:xoxe\.)?(?:xox[abeoprs]|xapp-\d)-[\w-]{10,}"),
    _token("Weights & Biases key", "wandb_v1_", r"wandb_v1_[\w-]{20,}"),
    _vendors(
        "r8_ rpa_ gsk_ xai- pplx- npm_ ntn_ lin_api_ pnu_ pul- dop_v1_ doo_v1_ dor_v1_ sntryu_ rubygems_"
        " shpat_ shpca_ shppa_ shpss_ sgp_ rdme_ clojars_ dp.pt. AKCp",
        r"[A-Za-z0-9]{30,}",
    ),
    _vendors(
        "pypi-AgE nvapi- dckr_pat_ tskey- ya29. GOCSPX- hvs. hvb. glsa_ glc_ sntrys_ ops_eyJ fo1_ fm2_ PMAK-"
        " HRKU- xkeysib- pscale_tkn_ pscale_pw_ pscale_oauth_ AGE-SECRET-KEY-1 sha256~",
        r"(?=[\w+/-]{0,40}\d|[A-Za-z]{20})[\w+/=-]{24,}",
    ),
    _vendors("sk_live_ sk_test_ rk_live_ rk_test_ whsec_ LTAI", r"[A-Za-z0-9]{16,}"),
    _vendors("dapi SK key-", r"[0-9a-f]{32}\b"),
    _token("API key", "sg.", r"SG\.[\w-]{16,32}\.[\w-]{30,}"),
    _token("API key", "q~", r"[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    _token("Telegram token", ":aa", r"(?:bot)?\d{8,12}:AA[\w-]{30,}"),
    _token("access token", "eyj", r"(?<![_-])eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*"),
    Mask(
        ("hooks.slack.com",),
        Pattern(r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<hide>[\w+/]{20,})"),
        "Slack webhook",
    ),
    Mask(
        (".",),
        Pattern(r"(?P<hide>[MNO][\w-]{22,27}\.[\w-]{6}\.(?=[\w-]{0,30}[A-Z])[\w-]{27,})", re.A),
        "Discord token",
    ),
    Mask(("/webhooks/",), Pattern(r"/api/(?:v\d+/)?webhooks/\d+/(?P<hide>[\w-]{20,})"), "Discord webhook"),
    Mask(
        ("wandb", "civitai"),
        Pattern(
            r"(?i:wandb[ ._-]?login|civitai[ _-]?(?:api[ _-]?)?(?:key|token))[^\n<]{1,24}?"
            r"\b(?P<hide>[0-9a-f]{32,40})\b"
        ),
        "API key",
    ),
    Mask(
        ("bearer", "authorization"),
        Pattern(
            rf"(?:bearer(?= [^\s]{{0,40}}[\d_.-]| \w{{20}})"
            rf"|authorization{_ASSIGN}[\"']?(?:basic|token|bot|bearer))"
            r" {1,3}(?P<hide>[\w.~+/=-]{8,})",
            re.I,
        ),
        "access token",
    ),
    Mask(
        ("@",), Pattern(r"://(?P<hide>[^\s/:@<]{0,200}:[^\s/]{1,400}|[\w-]{20,200})@(?=[\w\[])"), "password"
    ),
    Mask(
        ("--",),
        Pattern(
            rf"--(?=[a-z])(?:[a-z_-]{{0,30}}(?:{_KEY}{_NOT_A_TRAINED_WORD}|[_-]auth)|ngrok)"
            r"(?:=| {1,3}|[\"'], ?(?=[\"']))[\"']?"
            rf"{_NOT_A_VALUE}(?P<hide>[^\s\"'-][^\s\"']{{5,}})"
        ),
        "password or key",
    ),
    Mask(
        ("passw", "secret"),
        Pattern(
            rf"(?:passw(?:or)?d|secret){_ASSIGN}(?P<quote>[\"'])?{_NOT_A_VALUE}"
            r"(?P<hide>(?(quote)[^\n\"']+|(?!password\b|self\.)[^\s\"'&,;]{4,}))",
            re.I,
        ),
        "password or key",
    ),
    Mask(
        _KEY_CUES,
        Pattern(
            rf"{_KEY}(?:{_ASSIGN}| is:? )\\?[\"']?{_NOT_A_VALUE}{_LOOKS_RANDOM}(?P<hide>[\w.~+/=%:-]{{8,}})",
            re.I | re.A,
        ),
        "password or key",
    ),
    Mask(
        ("signature=", "sig=", "credential=", "key="),
        Pattern(r"[?&](?:X-Amz-|X-Goog-)?(?:signature|sig|credential|key)=(?P<hide>[\w.~+/=%-]{16,})", re.I),
        "signed link",
    ),
    Mask(
        ("_key=", "_pat=", "--key", "-key "),
        Pattern(
            rf"(?:[A-Z]_(?:KEY|PAT)=|(?<![\w-])--(?:[a-z]{{1,20}}-)?key[= ])[\"']?"
            rf"{_NOT_A_VALUE}{_LOOKS_RANDOM}"
            r"(?P<hide>[\w~+=-]{8,})(?![\w./\\:~+=-])"
        ),
        "password or key",
    ),
    Mask(
        ("cookie", " -b "),
        Pattern(
            rf"(?:\bcookies?{_ASSIGN}|--cookie[= ]|\bcurl\b.{{0,300}}? -b )\\?[\"']?"
            r"(?P<hide>[\w.-]{1,80}=[^\s\"';<]+(?:; ?[\w.-]{1,80}(?:=[^\s\"';<]*)?)*)",
            re.I,
        ),
        "cookie",
    ),
    Mask(
        ("sess", "cf_clearance", "connect.sid"),
        Pattern(
            rf"(?:sess(?:ion)?_?id|[_-]session|cf_clearance|connect\.sid)(?:=|[\"']: ?[\"']){_LOOKS_RANDOM}"
            r"(?P<hide>[\w.~+/=%-]{16,})",
            re.I,
        ),
        "cookie",
    ),
    Mask(
        _KEY_CUES,
        Pattern(
            rf"(?:<[\w:.-]{{0,30}}{_KEY}{_NOT_A_TRAINED_WORD}(?: [^<>]{{1,80}})?>(?:<!\[CDATA\[)?"
            rf"(?=[^<]{{4,2000}}</)|(?:key|name)=\"[\w:.-]{{0,30}}{_KEY}\"(?: value=\"|>))"
            rf"{_NOT_A_VALUE}(?P<hide>[^<\"\]]{{4,}})",
            re.I,
        ),
        "password or key",
    ),
    Mask(("curl",), Pattern(f" {_CURL_USER}"), "password"),
    Mask(("-u",), Pattern(f"^ {{0,20}}{_CURL_USER}"), "password"),  # The command goes on from the line above.
    # A vendor that is not listed above. Names of models and symbols have this shape too, but are not random.
    Mask(
        ("_", "-"),
        Pattern(
            r"(?<![\w/\\.@?$-])(?!sha\d)(?P<hide>[A-Za-z][A-Za-z0-9]{1,11}(?:[_-][a-z0-9]{1,8}){0,2}"
            r"[_-](?=[a-z0-9]{0,30}[A-Z])(?P<random>[A-Za-z0-9]{24,})(?:[_-][A-Za-z0-9]+)*)(?![\w/\\@(-]|\.\w)",
            re.A,
        ),
        "API key",
    ),
)

_SEPARATOR = r"(?:\\{1,8}|/{1,2}|%5[Cc]|%2[Ff])"
_NAME_WORD = r"(?:[^\s\\/:*?\"<>|'`,;()\[\]%]|'(?=\w))"
# A name may hold spaces only where a separator or a quote shows its end.
_NAME = (
    rf"(?P<hide>{_NAME_WORD}{{1,64}}(?: \(?{_NAME_WORD}{{1,32}}\)?){{1,3}}(?=\\|/\w|[\"'](?!\w)|>)"
    rf"|(?:{_NAME_WORD}|%(?!5[Cc]|2[Ff])\w\w)+)"
)
_SHARED_FOLDER = r"(?!(?:Public|Default|Shared|All Users|linuxbrew)(?![\w.-]))"

PEOPLE = (
    Mask(
        ("users", "documents and settings", "benutzer", "utilisateurs", "usuarios", "пользователи"),
        Pattern(
            rf"(?:(?:(?::|%3A|/[a-z]\b|\$){_SEPARATOR}|\\)"
            r"(?i:users|documents and settings|benutzer|utilisateurs|usuarios|пользователи)"
            rf"|/Users|/drive_c/users){_SEPARATOR}{_SHARED_FOLDER}{_NAME}"
        ),
        shown=USER,
    ),
    Mask(
        ("home", "/media/"),
        Pattern(
            rf"(?:[/\\]home(?<!\.com/home)(?<!\.org/home)\d?|/media(?<![\w.]/media)"
            rf"|/run/media){_SEPARATOR}{_SHARED_FOLDER}"
            rf"(?P<hide>{_NAME_WORD}+)"
        ),
        shown=USER,
    ),
    Mask(
        ("torchinductor_", "pytest-of-"),
        Pattern(rf"[/\\](?:torchinductor_|pytest-of-)(?P<hide>{_NAME_WORD}+)"),
        shown=USER,
    ),
    Mask(
        ("username=", "user=", "logname=", "username:"),
        Pattern(r"\b(?:USER(?:NAME)?|LOGNAME)(?:=|: )(?P<hide>[^\s<\"',;]+)"),
        shown=USER,
    ),
    Mask(
        ("@", "㉿"),
        Pattern(
            r"(?<![\w.@/+-])(?!git@)(?P<hide>[\w.-]{1,32}[@㉿][\w.-]{1,64})"
            r"(?=:(?!//) ?[~/]|\)-\[| MINGW| [^\s]{1,80} ?[%$#](?: |$)| [~/][^\s]{0,80}(?: \(\w+\))?>)",
            re.M,
        ),
        shown=USER,
    ),
    Mask(
        ("$",),
        Pattern(r"^(?:\(\S{1,40}\) )?[\w-]{1,64}:\S{1,80} (?P<hide>[\w.-]{1,32})\$ ", re.M),
        shown=USER,
    ),
    Mask(
        ("@",),
        Pattern(
            r"(?<![\w.%+-])(?!git@)(?P<hide>[\w.%+-]{1,128}@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}"
            r"(?!(?:png|jpe?g|webp|safetensors|ckpt|pt|json|txt|so|dll|service"
            r"|dev\d)\b)[^\W\d_]{2,24})(?![a-z0-9])"
        ),
        shown=EMAIL,
    ),
    Mask(("@",), Pattern(r"://(?!git@)(?P<hide>[\w.%-]{1,64})@(?=[\w\[])"), shown=USER),
    # Whoever has the address of a shared app can use it.
    Mask(
        (".gradio.live", ".ngrok", ".trycloudflare.com", ".loca.lt", ".proxy.runpod.net"),
        Pattern(
            r"(?<![\w-])(?P<hide>[\w-]{1,63})\.(?:gradio\.live|ngrok(?:-free)?\.(?:io|app|dev)"
            r"|trycloudflare\.com|loca\.lt|proxy\.runpod\.net)\b"
        ),
        shown="<private>",
    ),
    Mask(
        ("://", "@"),
        Pattern(r"(?:://|>@)(?!127\.|0\.0\.0\.0)(?P<hide>\d{1,3}(?:\.\d{1,3}){3})(?!\.?\w)"),
        shown="<address>",
    ),
)

KEY_BLOCK = Pattern(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?P<hide>(?:(?:\s|\\[nr]|>)*(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[nr]|>)*-----END)"
    r"|(?:Proc-Type|DEK-Info|Version): \S+))+)"
)

# Accounts are often named for their use. Such a name points at nobody, and a diagnosis needs the word.
COMMON_NAMES = frozenset(
    """
    user users username name admin administrator administrador owner root guest default home local public
    usuario utilisateur benutzer utente test demo dev work workspace data temp tmp cache app apps server
    desktop laptop computer system main master client runner worker studio lab container docker jovyan
    ubuntu debian fedora arch linux windows win mac macos apple mint manjaro deck wsl colab kaggle runpod
    amd nvidia intel radeon geforce rtx gtx gpu cpu cuda rocm hip zluda xpu mps directml ryzen pro max ultra
    python py pip conda anaconda miniconda venv env git bin lib src torch pytorch numpy triton xformers
    comfy comfyui forge webui kohya kohya_ss onetrainer fooocus invoke invokeai automatic sdnext pinokio
    stable diffusion flux sdxl wan lora model models train trainer image images video node nodes sage flash
    error file line module memory device tensor size none null true false self the not and for you will can
    xxx xxxx redacted
    """.split()  # noqa: SIM905
)
