"""What the probes need of the apps' profiles. In the stand-alone script, the result stands here."""

from functools import cache
from typing import Any


@cache
def known_apps() -> list[dict[str, Any]]:
    from fixbook_kb.apps.library import bundled_apps

    return [
        {
            "id": app.id,
            "addons": app.addons.folder if app.addons else None,
            "editions": [edition.id for edition in app.editions],
            **app.files.model_dump(),
        }
        for app in bundled_apps()
    ]
