"""The words of an error by which to look for other people's reports of it."""

import re

from fixbook_kb.logs.patterns import Pattern

_MOST_WORDS = 12
_MOST_CHARACTERS = 180  # GitHub takes 256, and an add-on's name may be added.
_LIBRARY = r"(?:dll|so(?:\.\d+)*|pyd|dylib)"
# What belongs to one machine or one person. In this order, since each may hold what the next looks for.
_PERSONAL = [
    Pattern(r"\w+://\S+|\S+@\S+|<\w+>|\b\w+n't\b"),
    Pattern(r"""(?<!\w)(['"`])(?=[^'"`]*[\s\\/])(?![^'"`]*\.""" + _LIBRARY + r"""['"`]).*?(?:\1|$)"""),
    Pattern(r"(?:\b[A-Za-z]:)?[\\/][^:'\"]*[\\/]"),
    Pattern(r"\S*[\\/]"),
]
_WORD = Pattern(r"[^\s,;:=()\[\]{}'\"`<>|!?*]+")
_STABLE = Pattern(rf"[A-Za-z_][A-Za-z\d_]*(?:[.-][A-Za-z_][A-Za-z\d_]*)*(?:\.{_LIBRARY})?")
_OWN_FILE = Pattern(
    r"(?i)\.(?:png|jpe?g|webp|gif|bmp|tiff?|mp[34]|mov|mkv|webm|wav|npz|caption|safetensors|ckpt|gguf|pth?"
    r"|bin"
    r"|txt|json|toml|ya?ml|com|org|net|local|lan)$|(?:\d.*){5}"
)


def search_words(error: str) -> list[str]:
    """`error` is redacted. No word has a meaning in a query: none has a colon, a quote or a leading dash."""
    line = error.strip().partition("\n")[0][:1000]
    # The last part of a path is the user's own name for something, unless it is a library.
    line = re.sub(rf"(?<=[\\/])(?![\w.+-]+\.{_LIBRARY}\b)[^\\/'\":]*(?=['\":]|$)", "", line)
    for pattern in _PERSONAL:
        line = pattern.sub(" ", line)
    words: list[str] = []
    for found in _WORD.finditer(line):
        word = found[0].strip(".-")
        is_code = (
            re.search(r"(?i)(?:errno|winerror|code|error) $", line[: found.start()]) and word.isdecimal()
        )
        if (is_code and len(word) < 11) or (_is_stable(word) and word not in words):
            words.append(word.lower() if word in ("AND", "OR", "NOT") else word)
    while len(words) > _MOST_WORDS or len(" ".join(words)) > _MOST_CHARACTERS:
        words.pop()
    return words


def _is_stable(word: str) -> bool:
    found = _STABLE.match(word)
    return bool(found and found[0] == word and 1 < len(word) <= 60 and not _OWN_FILE.search(word))
