"""Where other people would have reported this error, and by which words to find them."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from fixbook.answer.model import ErrorLine, Suspect, TrackerSearch
from fixbook_kb.apps.library import Apps
from fixbook_kb.diagnosis.addons import known_addon, stem
from fixbook_kb.environment.model import Environment
from fixbook_kb.threads.query import search_words

_REPOSITORY = r"(?:https://)?github\.com/([\w-]+/[\w.-]+?)(?:\.git|/issues)?/?"


def search_for(
    error: ErrorLine | None, suspects: Sequence[Suspect], environment: Environment, apps: Apps
) -> TrackerSearch | None:
    """In the tracker of the suspected add-on, or else of the app, or else in all of GitHub."""
    if not error or not (words := search_words(error.text)):
        return None
    if suspects and suspects[0].kind == "addon":
        name = suspects[0].name.partition("@")[0]
        repo = _repo_at(_address_of(name, environment))
        words += [] if repo else [word for word in search_words(name)[:1] if word not in words]
    else:
        repo = _repo_at(apps.of(environment.app).tracker)
    query = " ".join(words)
    if repo:
        url = f"https://github.com/{repo}/issues?{urlencode({'q': f'is:issue {query}'})}"
    else:
        url = f"https://github.com/search?{urlencode({'type': 'issues', 'q': query})}"
    return TrackerSearch(words=query, repo=repo, url=url)


def _address_of(addon: str, environment: Environment) -> str | None:
    installed = environment.install.addons if environment.install else []
    origin = next((each.origin for each in installed if stem(each.folder) == stem(addon)), None)
    known = known_addon(addon, environment.app)
    return known.repository if known and known.repository else origin


def _repo_at(address: str | None) -> str | None:
    found = re.fullmatch(_REPOSITORY, address or "", re.ASCII)
    return found[1] if found and not found[1].endswith(".") else None
