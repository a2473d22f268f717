"""Which app and add-on a thread is about: its tracker tells, and so does its traceback."""

import re
from dataclasses import dataclass

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.apps.model import Profile
from fixbook_kb.diagnosis.addons import known_addon, squeezed, stem
from fixbook_kb.environment.read import read_environment
from fixbook_kb.logs.frames import addon_in
from fixbook_kb.logs.model import Reading, Role


@dataclass(frozen=True)
class ThreadScene:
    project: str  # The name of the tracker's repository.
    app: Profile | None = None
    addon: str | None = None
    is_apps_tracker: bool = False
    is_addons_tracker: bool = False
    frame: str | None = None  # The line of the report that shows the add-on.

    @property
    def subject(self) -> str:
        return self.addon or (self.app.name if self.app else self.project)


def scene_of(repo: str, reading: Reading) -> ThreadScene:
    apps, project = bundled_apps(), re.sub(r"[^\w.-]", "", repo.rpartition("/")[2])
    frames = [
        (line.text, name.partition("@")[0])
        for line in reading.lines
        if (line.role is Role.FRAME or line.error == 0)
        and line.error in (0, None)
        and (name := addon_in(line.text))
    ]
    frame, addon = frames[-1] if frames else (None, None)
    if own := next((app for app in apps if _is_tracker_of(app, project)), None):
        return ThreadScene(project, own, addon, is_apps_tracker=True, frame=frame)
    app = apps.get(read_environment([reading.text], prose=reading.prose).app or _app_by_name(project))
    own_frame = next((text for text, name in reversed(frames) if stem(name) == stem(project)), None)
    if app and app.addons and (own_frame or _app_by_name(project)):
        return ThreadScene(project, app, project, is_addons_tracker=True, frame=own_frame)
    return ThreadScene(project, app if addon else None, addon, frame=frame)


def _is_tracker_of(app: Profile, project: str) -> bool:
    names = [app.id, (app.repository or "").rpartition("/")[2], *app.signs.names]
    return squeezed(project) in map(squeezed, filter(None, names))


def _app_by_name(project: str) -> str | None:
    if known := known_addon(project, None):
        return known.app
    if re.search(r"(?i)comfy", project):
        return "comfyui"
    return "a1111" if re.search(r"(?i)sd[-_](?:webui|forge)|diffusion[-_]webui[-_]", project) else None
