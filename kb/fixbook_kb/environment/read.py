"""Every fact that a report gives about the machine."""

from collections.abc import Iterable
from dataclasses import replace

from fixbook_kb.apps.implications import with_profile
from fixbook_kb.apps.library import Apps, bundled_apps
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
from fixbook_kb.environment.readers.apps import read_app
from fixbook_kb.environment.readers.documents import read_documents
from fixbook_kb.environment.readers.prose import read_prose, spec_lines
from fixbook_kb.environment.readers.reader import Page
from fixbook_kb.logs.model import Part, Reading, Report
from fixbook_kb.logs.read import read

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
# For `logs.read`, which then keeps the facts in the middle of a very long log.
MARKERS = tuple(marker for reader in _READERS for marker in reader.markers)
_MAX_PROSE = 20_000


def read_environment(texts: Iterable[str], *, prose: str = "", apps: Apps | None = None) -> Environment:
    """For texts that have not been read yet. `prose` is the part of them that a person wrote."""
    report = Report(tuple(map(Part, texts)))
    return environment_of(report, replace(read(report, MARKERS), prose=prose), apps)


def environment_of(report: Report, reading: Reading, apps: Apps | None = None) -> Environment:
    """Raises BadInput for a doctor's report that is damaged or of a newer format."""
    measured, text = [], reading.page
    for part in report.parts:
        if "fixbook" in part.text:
            from fixbook_kb.environment.readers.doctor import read_doctor, without_doctor

            if found := read_doctor(part.text):
                measured.append(found)
                text = without_doctor(text)

    page = Page("\n" + _unquoted(text), _unquoted(reading.prose[:_MAX_PROSE]), printed=Notes(), said=Notes())
    for reader in _READERS:
        reader.read(page)
    specs = spec_lines(page.text, with_cards=not any(card.name for card in page.printed.cards))
    read_prose(f"{page.prose}\n{specs}", page.said)
    apps = apps or bundled_apps()
    read_app(page, apps)
    attached, said = read_documents(report), page.said.environment("prose")
    if said.app:  # Several apps write the same files, and the writer knows theirs.
        attached = attached.model_copy(update={"app": None})
    accounts = (*reversed(measured), page.printed.environment("log"), attached, said)
    return with_profile(merge(*accounts), apps)


def _unquoted(text: str) -> str:
    """An error is quoted with its emphasis and with the doubled backslashes of a repr. Facts need neither."""
    return text.replace("**", "").replace("`", "").replace("\\\\", "\\")
