"""The file that starts the app."""

from __future__ import annotations

import re
from pathlib import Path

from fixbook.doctor.probes.app import identify_app, profile_of
from fixbook.doctor.probes.files import OS, absolute, exists, words
from fixbook.doctor.probes.variables import ENVIRONMENT_VARIABLES, VARIABLES

LAUNCHERS = words("""
    webui-user webui/webui-user run_nvidia_gpu run_amd_gpu comfyui-user comfyui start-ui gui gui-uv webui run
""")


def launchers(folder: Path) -> list[Path]:
    app, code = identify_app(folder)
    ending = ".bat" if OS == "windows" else ".sh"
    paths = [folder / (name + ending) for name in LAUNCHERS]
    paths += [absolute(code / name) for name in profile_of(app).get("launchers", ()) if name.endswith(ending)]
    return [path for path in dict.fromkeys(paths) if exists(path)]


def parse_launcher(text: str) -> dict[str, str]:
    """What a launcher surely sets. An indented line hangs on a condition, and `%X%` or `$X` on its past."""
    variables = {}
    for line in text.splitlines():
        batch = re.match(r'(?i)@?set +(?:"(\w+)=(.*)"|(\w+)=(.*))', line)
        shell = re.match(r"""(?:export +|\$env:|(?=venv_dir))(\w+) ?= ?(?:"([^"]*)"|'([^']*)'|(\S*))""", line)
        found = batch or shell
        if found:
            name, value = (group for group in found.groups() if group is not None)
            if not re.search(r"[%$`]", value):
                variables[name.upper() if batch else name] = value.strip()
    wanted = (*VARIABLES, *ENVIRONMENT_VARIABLES, "HF_HOME", "XDG_CACHE_HOME", "ZLUDA")
    return {name: value for name, value in variables.items() if name in wanted}
