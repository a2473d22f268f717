"""Whether an error is the program's own refusal, whose words were written for its user."""

from fixbook_kb.diagnosis.model import Fault
from fixbook_kb.logs.patterns import Pattern

_RAISES = Pattern(r"^\s*(?:raise \w|assert\b)")
# What Python, the system and the array libraries say when code goes wrong by accident.
_ACCIDENT = Pattern(
    r"^(?:[\w.]+\.)?(?:Attribute|Type|Key|Index|Name|UnboundLocal|Syntax|Indentation|ZeroDivision|Recursion"
    r"|Overflow|Memory|OutOfMemory|Unicode\w+|JSONDecode|Unpickling|Safetensor|ModuleNotFound|OS|Permission"
    r"|CalledProcess|Accelerator)Error\b|^RuntimeError.*(?:[Tt]ensor|CUDA|cuDNN|HIP|dtype|shape|dimension"
    r"|device|state_dict|Expected|Given |kernel)|\[(?:Errno|WinError) |cannot import name|No module named"
    r"|DLL load|invalid literal|could not (?:convert|broadcast)|values to unpack|index out of range"
    r"|unsupported operand|positional argument|keyword argument|has no attribute|empty sequence"
    r"|not implemented for '|unsupported data type|ORT build|class_type|NaNs"
    r"|not supported between instances|(?i:not in (?:list|\[|\(list)|required input is missing)"
)
# Where a network computes. What is checked there was worked out by the code, and not typed by anybody.
_COMPUTES = Pattern(r"_?forward\w*|\w+_forward|step|\w*model_predict\w*")
_INNER_WORDS = Pattern(
    r"(?i)hidden.states?|\btensors?\b|logits|\bndim|\b(?:embed|head|hidden|rope)_(?:dim|size)|_heads\b"
    r"|\b(?:attention_mask|input_ids|(?:prompt|inputs)_embeds|\w+_fn|kwargs)\b|have shape|instance of"
    r"|subclass|child class|classes inheriting|must (?:override|implement)|keyw[ao]rd argument"
    r"|should (?:never|not) happen|\ba bug\b|\binternal\b|not initiali[sz]ed"
)
_PATH = Pattern(r"\\|/\S*/|/\S+\.\w")
_HAS_TYPE = Pattern(r"^[\w.]*(?:Error|Exception): ")


def is_inner_check(fault: Fault) -> bool:
    """Whether a deliberate check is on the code's own values, so that what it names is no option."""
    error = fault.error or ""
    is_computing = _COMPUTES.compiled.fullmatch(fault.function or "")
    return " --" not in error and bool(is_computing or _INNER_WORDS.search(error))


def is_on_purpose(fault: Fault) -> bool:
    """The line of code settles it. Where the traceback does not show that, the wording does."""
    if not fault.error or fault.raised_in == "package" or fault.stage == "page":
        return False
    if fault.error.startswith("AssertionError") or _RAISES.search(fault.source or ""):
        return True
    if fault.source or _ACCIDENT.search(fault.error):
        return False
    # With neither a type nor a frame, a line that holds a path is some tool's output, such as a compiler's.
    return bool(fault.raised_in or _HAS_TYPE.search(fault.error)) or not _PATH.search(fault.error)
