"""Every fact that a report gives about the machine."""

from collections.abc import Iterable

from fixbook_kb.environment.excerpt import excerpt, plain
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.model import Environment
from fixbook_kb.environment.notes import Notes
from fixbook_kb.environment.readers import (
    adapters,
    collect_env,
    comfyui,
    hipinfo,
    hugging_face,
    kohya,
    messages,
    nvidia_smi,
    onetrainer,
    other_apps,
    paths,
    pip,
    rocm_tools,
    sdnext,
    variables,
    webui,
    xformers_info,
)
from fixbook_kb.environment.readers.prose import read_prose, spec_lines
from fixbook_kb.environment.readers.reader import Page

# Tools that list every card come first, so that the cards keep their order.
_READERS = (
    nvidia_smi.READER,
    hipinfo.READER,
    rocm_tools.READER,
    adapters.READER,
    collect_env.READER,
    onetrainer.READER,
    hugging_face.READER,
    xformers_info.READER,
    sdnext.READER,
    comfyui.READER,
    webui.READER,
    kohya.READER,
    other_apps.READER,
    messages.READER,
    pip.READER,
    variables.READER,
    paths.READER,
)
_MARKERS = tuple(marker for reader in _READERS for marker in reader.markers)
_MAX_PROSE = 20_000


def read_environment(texts: Iterable[str], *, prose: str = "") -> Environment:
    """Read raw texts. `prose` is the part of them that a person wrote.

    Raises BadInput for a doctor's report that is damaged or of a newer format.
    """
    measured, excerpts = [], []
    for text in texts:
        if "fixbook" in text:
            from fixbook_kb.environment.readers.doctor import read_doctor, without_doctor

            if report := read_doctor(text):
                measured.append(report)
                text = without_doctor(text)
        excerpts.append(plain(excerpt(text, _MARKERS)))

    page = Page("\n\n".join(excerpts), plain(prose[:_MAX_PROSE]), printed=Notes(), said=Notes())
    for reader in _READERS:
        reader.read(page)
    specs = spec_lines(page.text, with_cards=not any(card.name for card in page.printed.cards))
    read_prose(f"{page.prose}\n{specs}", page.said)
    return merge(*reversed(measured), page.printed.environment("log"), page.said.environment("prose"))
