"""Telling source code from messages. Code names errors that never happened."""

from fixbook_kb.logs.patterns import Pattern

# An interpreter's prompt, a diff's sign or a listing's line number.
_GUTTER = Pattern(r">>> |\.\.\. |[+-] +|\d{1,5}(?: *[|:] +| {2,})")
_LITERAL = Pattern(
    r"\b[rbf]{1,2}(?=[\"'])|\"(?:[^\"\\]|\\.)*+(?:\"|$)|(?<![A-Za-z]{2})'(?:[^'\\]|\\.)*+(?:'|$)"
)
_COMMENT = Pattern(r" (?:#|//) .*")
_KEYWORD = (
    r"(?:and|as|async|await|const|def|else|for|from|if|import|in|inline|is|lambda|new|not|or|static|unsigned"
    r"|with)\b"
)
_THREE_WORDS = Pattern(rf"(?<!\S)(?:(?!{_KEYWORD})[A-Za-z]++,? ){{2}}(?!{_KEYWORD})[A-Za-z]++(?![\w(\[.]\w)")
_STATEMENT = Pattern(
    r"raise (?:[\w.]+(?:\(|$| from ))|assert .*[(,=<>]|(?:try|else|finally|except):$|except [\w(][\w., ()]*:"
    r"|(?:if|elif|while|for(?= .{1,80} in )|with|(?:async )?def|class) "
    r"(?=.*[(\[=<>_\"]|.*\w\.\w).*:(?:$| raise )"
    r"|return (?:\w[\w.]*[(\[]|.*;$)|(?:from [\w.]+ )?import (?!fail|error)\w[\w.]*(?:, [\w.]+)*(?: as \w+)?$"
    # A call, unless it is the `repr` of an exception.
    r"|(?:[A-Za-z_][\w.]*(?:, \w+)* [+|]?= )?(?![\w.]*(?:Error|Exception)\(|[A-Z][a-z]+\()"
    r"[A-Za-z_][\w.]*\((?:.*[(,)];?|\"*)$"
    r"|# ?(?:include|define|ifn?def|endif|pragma)\b|(?:\} ?)?(?:else )?(?:if|for|while|switch|catch) ?\(.*\)"
    r"|case [\w:]+:|throw [\w:]|[\w:<>*&\[\]., ]+(?:\(| = | << ).*[;{]$"
)
# What is code only below other code: a string, an argument, an assignment, a closing bracket.
_SEQUEL = Pattern(
    r"\"+[,)]*$|[A-Za-z_][\w.]* ?[+|]?= ?\S|[)}\]]+[;,:]?$|\} ?else|//|(?:return|break|continue|pass)\b"
)
_OPENINGS = ("raise ", "import ", "from ", "#", "return", "throw ", "//", "break", "continue", "pass")
_LONGEST = 500


def is_source(text: str, *, after_source: bool) -> bool:
    is_marked = "(" in text or text.endswith((":", ";")) or text.startswith(_OPENINGS)
    if not (is_marked or after_source or text.startswith((">>> ", "assert "))) or len(text) > _LONGEST:
        return False
    if gutter := _GUTTER.match(text):
        text = text[gutter.end() :].lstrip()
    skeleton = _LITERAL.sub('"', text) if '"' in text or "'" in text else text
    if "#" in skeleton or "//" in skeleton:
        skeleton = _COMMENT.sub("", skeleton).rstrip()
    if not (_STATEMENT.match(skeleton) or (after_source and _SEQUEL.match(skeleton))):
        return False
    # "MIOpen(HIP): Error (6)" starts like a call.
    is_labelled = "): " in skeleton and " raise " not in skeleton
    return skeleton.startswith("//") or not (is_labelled or _THREE_WORDS.search(skeleton))
