"""A torch that failed the doctor's trial."""

from collections.abc import Iterator

from fixbook_kb.environment.cards import main_card
from fixbook_kb.environment.findings.evidence import uses_directml, uses_zluda
from fixbook_kb.environment.model import Environment, Finding

_OF_TORCH_ITSELF = {
    "absent": "PyTorch is not installed in the Python that was checked. "
    "If that is the app's own, run its installer again.",
    "broken": "PyTorch is installed, but it fails to load.",
    "crashed": "PyTorch crashed when it was tried.",
    "hung": "PyTorch did not respond when it was tried, and had to be stopped.",
}
_OF_THE_CARD = {
    "no-gpu": "PyTorch loads, but it does not see your graphics card.",
    "cannot-compute": "PyTorch sees your graphics card, but a small calculation on it failed.",
}


def failure(environment: Environment, *, explained: bool) -> Iterator[Finding]:
    status, card = environment.torch_status or "", main_card(environment.gpus)
    # ZLUDA works only through the app's launcher, so a bare trial on the card proves nothing.
    if uses_zluda(environment) and status not in ("absent", "broken"):
        return
    expects_a_card = (
        card and card.integrated is False and environment.os != "macos" and not uses_directml(environment)
    )
    text = _OF_TORCH_ITSELF.get(status)
    if not explained and (
        status == "cannot-compute" or (expects_a_card and environment.torch_build != "cpu")
    ):
        text = text or _OF_THE_CARD.get(status)
    if text:
        yield Finding(
            case=None,
            text=f"{text} It ended with: {environment.torch_error}"
            if environment.torch_error and status != "absent"
            else text,
        )
