"""What can be wrong with a case that fits the schema."""

import re
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from urllib.parse import urlsplit

from fixbook_kb.advice.lint import step_problems
from fixbook_kb.advice.placeholders import KNOWN_PLACEHOLDERS, NEVER_UNKNOWN, placeholders
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.fault_facts import FAULT_CAPTURES
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.cases.unfinished import shown_texts, unfinished_fields

# The projects' and vendors' own sites, subdomains included. File lockers and link shorteners carry malware.
LINK_HOSTS = (
    "127.0.0.1",
    "aka.ms",
    "amd.com",
    "apple.com",
    "astral.sh",
    "brew.sh",
    "cmake.org",
    "comfy.org",
    "docker.com",
    "ffmpeg.org",
    "git-scm.com",
    "github.com",
    "gradio.app",
    "hf-mirror.com",
    "huggingface.co",
    "intel.com",
    "localhost",
    "microsoft.com",
    "numpy.org",
    "nvidia.com",
    "onnxruntime.ai",
    "pypa.io",
    "python.org",
    "pytorch.org",
    "radeon.com",
    "readthedocs.io",
    "rust-lang.org",
    "rustup.rs",
    "stackoverflow.com",
    "wandb.ai",
)
_LINK = re.compile(r"\b(?:https?|ftp)://[^\s\"'<>)`]+", re.IGNORECASE)
_RISKY = re.compile(
    r"--trusted-host|ssl_?verify\W+(false|0)|GIT_SSL_NO_VERIFY|verify=False|PYTHONHTTPSVERIFY=0"
    r"|weights_only=False|--disable-safe-unpickle|TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD",
    re.IGNORECASE,
)
# Fields that are filled in whole, or not at all.
_EXACT = ("commands", "target", "flag", "variable", "version")


def lint_case(
    case: Case, *, file_stem: str, ids: Collection[str], link_hosts: Collection[str], apps: Apps
) -> Iterator[str]:
    """Problems, each as `field: what is wrong`. `ids` are those of the whole library."""
    if case.id != file_stem:
        yield f"id: the file must be named {case.id}.toml"
    if case.checked > date.today() + timedelta(days=1):
        yield "checked: the date is in the future"
    yield from (f"beats: there is no other case {id}" for id in case.beats if id not in ids or id == case.id)
    yield from _signature_problems(case)
    yield from _fix_problems(case.fixes)
    yield from step_problems(case, apps)
    patterns = [compile_pattern(signature.pattern) for signature in case.signatures]
    captures = {
        name.decode() if isinstance(name, bytes) else name for each in patterns for name in each.groupindex
    }
    captures |= FAULT_CAPTURES if case.basis != "case" else set()
    yield from (f"{field}: still to be written" for field in unfinished_fields(case))
    for field, text in shown_texts(case):
        yield from (f"{field}: {problem}" for problem in link_problems(text, link_hosts))
        for name, has_fallback in placeholders(text):
            if name not in KNOWN_PLACEHOLDERS and name not in captures:
                yield f"{field}: nothing fills in {{{name}}}"
            elif not (has_fallback or field.endswith(_EXACT) or name in (*NEVER_UNKNOWN, "addon")):
                yield f"{field}: write {{{name}|other words}}, for when it is unknown"


def link_problems(text: str, link_hosts: Collection[str]) -> Iterator[str]:
    for link in _LINK.findall(text):
        if not _is_allowed(link.rstrip(".,;:"), [*LINK_HOSTS, *link_hosts]):
            yield f"the host of {link} is not allowed; the setting link_hosts adds to the list"


def turns_safety_off(text: str) -> bool:
    return _RISKY.search(text) is not None


def _signature_problems(case: Case) -> Iterator[str]:
    patterns = [compile_pattern(signature.pattern) for signature in case.signatures]
    for number, pattern in enumerate(patterns):
        if pattern.search(b""):
            yield f"signatures[{number}].pattern: it finds even an empty line"
    for number, message in enumerate(case.messages):
        if not any(pattern.search(message.encode()) for pattern in patterns):
            yield f"messages[{number}]: no signature finds it"


def _fix_problems(fixes: list[Fix]) -> Iterator[str]:
    has_safer = False
    for number, fix in enumerate(fixes):
        if fix.outcome in ("confirmed", "failed") and not fix.sources:
            yield f"fixes[{number}].sources: a {fix.outcome} fix needs the source that shows it"
        if fix.outcome not in ("confirmed", "suggested"):
            continue
        if any(map(turns_safety_off, [fix.text, fix.flag or "", fix.variable or "", *fix.commands])) and not (
            fix.warning and has_safer
        ):
            yield f"fixes[{number}].warning: turning a safety check off needs one, and a safer fix above"
        has_safer = has_safer or not fix.warning


def _is_allowed(link: str, hosts: Collection[str]) -> bool:
    try:
        host = urlsplit(link.replace("\\", "/")).hostname or ""
    except ValueError:
        return False
    return any(host == allowed or host.endswith(f".{allowed}") for allowed in hosts)
