"""What loggers, launchers and chats put before a line."""

from typing import NamedTuple

from fixbook_kb.logs.patterns import Pattern

_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d[-/.]\d\d[-/.]\d{2,4})"
_CLOCK = r"\d{1,3}:\d\d:\d\d(?:[.,:-]\d{1,9})?(?:Z| ?[AP]M| ?[+-]\d\d:?\d\d| UTC)?"
_TIME = rf"(?:{_DATE}[T _-]{{1,3}})?{_CLOCK}"
_LEVEL = r"INFO|DEBUG|TRACE|WARN(?:ING)?|ERROR|CRITICAL|FATAL|SUCCESS"
_SOURCE = r"(?:[A-Za-z]:)?[\w./\\-]{1,200}\.(?:py|cc|cpp|h)"

_PREFIX = Pattern(
    # Markdown and box drawing say nothing about who wrote the line.
    r" {0,40}+(?:(?P<quote>>(?!>> ) ?|\*\*\* (?=\w))"
    rf"|\[{_TIME}\]:? ?|{_TIME}(?::? ?[-|] |:? |$)"
    r"|\[?(?:rank|default)\d+\]: ?|\[(?i:rank|gpu|worker|node)[ :=_-]?\d+\]:? ?"
    r"|\[\d+(?:,\d+)?\](?:<std\w+>)?: ?"
    # The kernel's log, and the debug log of AMD's runtime.
    rf"|\[(?: {{0,6}}\+?\d{{1,7}}\.\d{{6}}|\w{{2,3}} \w{{3}} [ \d]\d {_CLOCK} \d{{4}})\] "
    r"|:\d:\w{1,40}\.[ch]pp {0,30}:\d+ {0,6}: \d+d? us: (?:\d+ ?: )?(?:\[[pt]id:[^\]]{1,60}\])? ?"
    r"|\(\w{1,40} pid=\d+[^)]{0,40}\) "
    r"|[a-z](?:[a-zA-Z0-9.]{1,40}+[-_][\w.-]{1,120}+ ++|[\w.]{1,40}+ {2,30}+)\| ?(?!.*\|$)"
    r"|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \S+ \S+: |#\d+ \d+\.\d+ |std(?:err|out): ?|\[!\] "
    rf"|\[?(?P<letter>[IWEF])(?:\d{{3,4}} {_CLOCK})?(?: +\d+)? {_SOURCE}:\d+\] ?"
    rf"|\[ ?(?P<bracketed>(?i:{_LEVEL}|init|stderr|stdout)|错误) {{0,4}}\]:? ?"
    rf"|(?P<padded>INFO {{5}}|DEBUG {{4}}|ERROR {{4}}|WARNING {{2}}|CRITICAL )(?![|-] )"
    rf"|(?:(?:- )?[\w.]{{1,60}} - )?(?P<level>{_LEVEL})"
    r"(?::[\w.]{1,80}:(?![\\/])| {1,6}[-|] (?:\S{1,80} [-|] )?| (?![a-z]+ing\b))"
    r"|(?:INFO|DEBUG): +|[\w.]{1,30} : (?=Traceback|\w+Error: )"
    rf"|\[(?:{_SOURCE}:[\w:]{{1,60}}|[a-z_]+(?:\.\w+)+)\](?: -)? ?"
    r"|(?P<box>[│┃] ?|╰─> |× |\| (?=  File |  {3}\S|[\w.]+(?:Error|Exception)\b|Traceback)))"
)
_LEVELS = {
    "e": "error",
    "c": "error",
    "f": "error",
    "错": "error",
    "w": "warning",
    "d": "debug",
    "t": "debug",
}
_MAX_PREFIXES = 12


class Prefixes(NamedTuple):
    end: int
    level: str | None  # "error", "warning", "info" or "debug".
    is_logged: bool  # A program wrote the line.
    is_rich: bool  # The `rich` handler wrote it, and so may have wrapped it.


def prefixes(line: str) -> Prefixes:
    end, level, is_logged, is_rich = 0, None, False, False
    for _ in range(_MAX_PREFIXES):
        found = _PREFIX.compiled.match(line, end)
        if found is None:
            break
        end, kind = found.end(), found.lastgroup
        is_logged = is_logged or kind != "quote"
        if kind not in (None, "quote", "box"):
            level = _LEVELS.get(found[kind][0].lower(), "info")
            is_rich = kind == "padded"
    return Prefixes(end, level, is_logged, is_rich)
