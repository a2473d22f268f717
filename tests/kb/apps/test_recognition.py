"""The app, edition and version that a report gives away."""

import pytest

from fixbook_kb.cases.conditions import check
from fixbook_kb.environment.questions import question_for, with_replies
from fixbook_kb.environment.read import read_environment


def frame(path):
    return f'  File "{path}", line 1, in run\n'


# fmt: off
LOGS = [
    ("ComfyUI version: 0.3.64", ("comfyui", None, "0.3.64")),
    ("- **ComfyUI Version:** v0.2.2-58-g3bb4dec\n- **Embedded Python:** true", ("comfyui", "portable", "0.2.2")),
    ("Version: v1.10.1\nCommit hash: 82a973c0", ("a1111", None, "1.10.1")),
    ("Version: f2.0.1v1.10.1-previous-669\nCommit hash: dfdcbab6", ("forge", None, "2.0.1")),
    ("Kohya_ss GUI version: v25.2.1", ("kohya_ss", None, "25.2.1")),
    ("=== SwarmUI v0.9.7.0 Starting ===\nComfyUI version: 0.3.64", ("swarmui", None, "0.9.7.0")),
    (frame(r"D:\ComfyUI_windows_portable\ComfyUI\nodes.py"), ("comfyui", "portable", None)),
    (frame("/Applications/ComfyUI.app/Contents/Resources/ComfyUI/nodes.py"), ("comfyui", "desktop", None)),
    (frame("/home/a/ComfyUI/venv/lib/python3.12/site-packages/torch/a.py"), ("comfyui", "git", None)),
    (frame(r"D:\Data\Packages\ComfyUI\venv\lib\site-packages\torch\a.py"), ("comfyui", "stability-matrix", None)),
    (frame(r"C:\pinokio\api\fluxgym.git\sd-scripts\train_network.py"), ("fluxgym", "pinokio", None)),
    (frame(r"D:\webui_forge_cu121\system\python\lib\site-packages\torch\a.py"), ("forge", "portable", None)),
    (frame(r"D:\SwarmUI\dlbackend\comfy\ComfyUI\custom_nodes\a\b.py"), ("swarmui", "git", None)),
    (frame("/home/a/sd-scripts/library/train_util.py"), ("kohya_ss", "scripts", None)),
    (frame("/home/a/kohya_ss/sd-scripts/library/train_util.py"), ("kohya_ss", None, None)),
    (frame("/srv/x/musubi_tuner/wan_train_network.py"), ("musubi-tuner", None, None)),
    (frame(r"D:\sd\extensions\sd-webui-comfyui\scripts\a.py"), ("a1111", None, None)),
    (frame("/srv/shop/app/views.py"), (None, None, None)),
    ("usage: main.py [--listen] [--windows-standalone-build] [--disable-all-custom-nodes]\ngot prompt", ("comfyui", None, None)),
    ("Package Version\n------- -------\ncomfyui_frontend_package 1.14.6", (None, None, None)),
]
WORDS = [
    ("I put it in custom_nodes and now nothing starts.", ("comfyui", None)),
    ("The node turns red whenever I run this workflow.", ("comfyui", None)),
    ("I use ComfyUI portable and it stops.", ("comfyui", "portable")),
    ("ComfyUI portable on Ubuntu stops.", ("comfyui", None)),
    ("Forge in Stability Matrix stops. I edited webui-user.bat.", ("forge", "stability-matrix")),
    ("The extension is missing from the webui.", ("a1111", None)),
    ("It stops on the second node.", (None, None)),
    ("My friend uses ComfyUI.", (None, None)),
]
# fmt: on


@pytest.mark.parametrize(("log", "expected"), LOGS)
def test_a_log_gives_app_edition_and_version(log, expected):
    environment = read_environment([log])
    assert (environment.app, environment.edition, environment.app_version) == expected


@pytest.mark.parametrize(("words", "expected"), WORDS)
def test_words_give_the_app_on_weaker_grounds(words, expected):
    environment = read_environment([words], prose=words)
    assert (environment.app, environment.edition) == expected
    assert environment.origins.get("app", "prose") == "prose"


def test_a_reply_that_names_another_app_drops_the_first_ones_version_and_edition():
    read = read_environment(["ComfyUI version: 0.3.64\nEmbedded Python: true"])
    corrected = with_replies(read, {"app": "onetrainer"})
    assert (corrected.edition, corrected.app_version) == (None, None)
    assert check("app.role == trainer", corrected).state == "holds"


def test_an_edition_that_exists_on_one_system_gives_the_system():
    assert with_replies(read_environment([""]), {"app": "comfyui", "edition": "portable"}).os == "windows"


def test_only_the_apps_own_editions_are_offered():
    assert question_for("edition", app="onetrainer").choices == ["git", "stability-matrix", "docker"]
    assert question_for("edition", app="easy-diffusion") is None
