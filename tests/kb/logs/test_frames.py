"""Frames, and whose they are."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.logs.frames import MOST_FRAMES, addon_in, frame_of, owner_of, tracebacks
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.read import read


def owners(text):
    stacks = tracebacks(read(collect(text=text)))
    return {error: [frame.name or frame.owner for frame in frames] for error, frames in stacks.items()}


@pytest.mark.parametrize(
    ("path", "owner"),
    [
        (r"D:\ComfyUI\custom_nodes\ComfyUI-Lantern\nodes.py", ("addon", "ComfyUI-Lantern")),
        (r"D:\ComfyUI\custom_nodes\My Nodes (2)\nodes.py", ("addon", "My Nodes (2)")),
        ("/ComfyUI/custom_nodes/one_file.py", ("addon", "one_file.py")),
        ("/webui/extensions/sd-webui-tide/scripts/tide.py", ("addon", "sd-webui-tide")),
        ("/webui/extensions-builtin/Lora/networks.py", ("program", None)),
        (r"D:\ComfyUI\python_embeded\Lib\site-packages\torch\nn\module.py", ("package", "torch")),
        ("/venv/lib/python3.11/site-packages/markdown/extensions/toc/a.py", ("package", "markdown")),
        ("/usr/lib/python3.11/asyncio/events.py", ("python", None)),
        (r"C:\Python310\lib\threading.py", ("python", None)),
        ("<frozen importlib._bootstrap>", ("python", None)),
        ("/ComfyUI/comfy/sd.py", ("program", None)),
        ("http://127.0.0.1:8188/extensions/core/groupNode.js", ("program", None)),
    ],
)
def test_a_path_shows_its_owner(path, owner):
    assert owner_of(path) == owner


@pytest.mark.parametrize(
    "line",
    [
        "Cannot import /ComfyUI/custom_nodes/Lantern module for custom nodes: cannot open /data/a.txt",
        r"0.1 seconds (IMPORT FAILED): D:\ComfyUI\custom_nodes\Lantern",
        "ModuleNotFoundError: No module named '/ComfyUI/custom_nodes/Lantern.helpers'",
        r"FileNotFoundError: 'D:\\ComfyUI\\custom_nodes\\Lantern\\__init__.py'",
    ],
)
def test_a_message_names_the_folder_of_an_addon(line):
    assert addon_in(line) == "Lantern"


def test_each_exception_of_a_chain_keeps_its_own_frames():
    assert owners(
        "Traceback (most recent call last):\n"
        '  File "/venv/lib/python3.11/site-packages/av/core.py", line 3, in <module>\n'
        "OSError: the library is not there\n\n"
        "The above exception was the direct cause of the following exception:\n\n"
        "Traceback (most recent call last):\n"
        '  File "/ComfyUI/custom_nodes/Lantern/nodes.py", line 9, in <module>\n'
        "ImportError: Lantern needs its video library\n"
    ) == {0: ["av"], 1: ["Lantern"]}


def test_comfyuis_error_box_has_its_frames_below_the_message():
    assert owners(
        "Error occurred when executing LanternBlur:\n\nlist index out of range\n\n"
        'File "/ComfyUI/execution.py", line 151, in recursive_execute\n'
        'File "/ComfyUI/custom_nodes/Lantern/nodes.py", line 9, in blur\n'
    ) == {0: ["program", "Lantern"]}


def test_a_boxed_traceback_is_read():
    assert owners(
        "╭──────────── Traceback (most recent call last) ────────────╮\n"
        "│ /sdnext/modules/scripts.py:18 in load_module              │\n"
        "│ /sdnext/extensions/tide/scripts/tide.py:4 in <module>     │\n"
        "╰───────────────────────────────────────────────────────────╯\n"
        "ValueError: the tide is out\n"
    ) == {0: ["program", "tide"]}


@pytest.mark.parametrize(
    "form", ["    at {} (http://127.0.0.1:8188/{}:12:5)", "{}@http://127.0.0.1:8188/{}:12:5"]
)
def test_a_browsers_stack_is_turned_round(form):
    frames = [form.format("draw", "extensions/Lantern/w.js"), form.format("load", "assets/index-Bq.js")]
    text = "\n".join(["TypeError: Cannot read properties of undefined (reading 'x')", *frames])
    assert owners(text) == {0: ["program", "Lantern"]}


def test_of_a_very_deep_traceback_the_innermost_frames_are_kept():
    frames = "".join(f'  File "/ComfyUI/comfy/m{n}.py", line 1, in f\n' for n in range(10 * MOST_FRAMES))
    (stack,) = tracebacks(
        read(collect(text=f"Traceback (most recent call last):\n{frames}KeyError: 1"))
    ).values()
    assert len(stack) == MOST_FRAMES
    assert stack[-1].path.endswith(f"m{10 * MOST_FRAMES - 1}.py")


PIECES = [
    'File "',
    '", line 1',
    ", in ",
    "custom_nodes",
    "/",
    "\\",
    "extensions",
    "at ",
    "http://",
    ".js:1",
    "a",
    " ",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join))
def test_an_addons_name_is_never_a_path(text):
    frame = frame_of(text)
    for name in (addon_in(text), frame and frame.name):
        assert not name or not {"/", "\\"} & set(name)
