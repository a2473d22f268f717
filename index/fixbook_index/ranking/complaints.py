"""What somebody complains of, apart from what they were using.

Names dominate both BM25 and the model: without this, any remark on GGUF is like a GGUF fault.
"""

from collections.abc import Iterable
from functools import lru_cache

from fixbook_index.cases.words import telling_words
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.glossary import in_english

_TOO_FEW_WORDS = 3
_NOT = r"(?:not|n.t|cannot|cant|wont|doesnt|never|no longer|unable to)(?: \w+){0,2} "
_POINTS = (
    r"\b(?:get|gets|getting|got|see|seeing|shows|prints|says|what is|what does|fix) (?:this|the following)\b"
)
_COMPLAINTS = {
    "fails": r"error|fail|crash|exception|traceback|abort|segfault|segmentation|\b(?:dies|died|dead|quits?"
    r"|exits?|closes|killed|stop(?:s|ped)|broken?|breaks|says|said|tells|claims|insists|asks|wants|needs"
    r"|complain\w*|refus\w+|reject\w*|denied|invalid|unsupported|incompatib\w+|mismatch\w*|conflict\w*"
    r"|corrupt\w*|timeout|times out|reconnecting|nothing (?:\w+ )?(?:works|happens|generates|renders))\b"
    rf"|{_NOT}(?:start|launch|open|load|run|work|install|import|build|compil|train|generat|download|connect"
    r"|update|support|compatible|reach|access|use|initiali|allocat|read|sav|finish|get past)"
    r"|\b(?:saying|blows up|chokes)\b",
    "unsupported": rf"unsupported|incompatib|too (?:old|new)|{_NOT}(?:support|compatible)",
    "warns": r"warn|notice|prints|\b(?:says|console|ignore|worry|message|popup|pops up)\b",
    "memory": r"memory|\b(?:v?ram|oom|allocat\w+|pag(?:e|ing) ?file|space)\b",
    "slow": r"slow|stuck|freez|froze|forever|crawl|\b(?:hangs?|hanging|sits|sitting|stalls?|s/it"
    r"|(?:\d+ ?)?(?:minutes|mins?|hours?|hrs|days|seconds))\b"
    rf"|{_NOT}(?:finish|end|advanc|mov|progress)",
    "absent": r"missing|disappear|\b(?:gone|empty|red|nowhere|null|undefined|0|zero"
    r"|no (?:\w+ )?(?:data|images|module|samples))\b|\b(?:there(?: is|.s| are)|finds|sees|has) no"
    rf"|{_NOT}(?:find|found|see|show|display|appear|detect|list|recogni|exist|availab)",
    "unused card": r"\b(?:cpu|processor|idle|integrated|onboard|igpu|is_available)\b",
    "bad picture": r"\b(?:black|green|gr[ae]y|blank|nois[ey]|static|blurry|nan|washed|desaturated|fried"
    r"|purple)\b",
    "no effect": r"no effect|(?:does|do|changes?) nothing|ignor(?:es|ed)|(?:same|nothing) .{0,30}without",
}


def complaints_in(text: str) -> frozenset[str]:
    data = text.encode(errors="replace")
    kinds = frozenset(kind for kind, pattern in _COMPLAINTS.items() if compile_pattern(pattern).search(data))
    # "kohya crashes" is true of a hundred cases.
    return frozenset() if kinds == {"fails"} and len(telling_words(text)) <= _TOO_FEW_WORDS else kinds


def only_points_at_log(text: str) -> bool:
    """As in "it worked last week, and now I get this": whatever the log says is what they mean."""
    is_short = len(telling_words(text)) <= 2 * _TOO_FEW_WORDS
    points = compile_pattern(_POINTS).search(text.encode(errors="replace"))
    return is_short and bool(points) and complaints_in(text) <= {"warns"}


@lru_cache(maxsize=8192)
def _of_symptom(symptom: str) -> frozenset[str]:
    return complaints_in(in_english(symptom))


def is_other_complaint(complaints: frozenset[str], symptoms: Iterable[str]) -> bool:
    """The symptoms make some complaints, and none of these."""
    stated = frozenset[str]().union(*map(_of_symptom, symptoms))
    return bool(stated) and stated.isdisjoint(complaints)
