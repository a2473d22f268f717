"""Tracebacks and logs of a made-up ComfyUI."""

ROOT = "/opt/ComfyUI"
PACKAGES = "venv/lib/python3.12/site-packages"
STARTED = "Starting server\n\nTo see the GUI go to: http://127.0.0.1:8188\n"
BANNER = "Total VRAM 8000 MB, total RAM 16000 MB\npytorch version: 2.13.0+cpu\nComfyUI version: 0.3.64\n"


def traceback(error, *frames):
    """Each frame as `path:function`."""
    places = (frame.split(":") for frame in frames)
    lines = [f'  File "{ROOT}/{path}", line 10, in {function}' for path, function in places]
    return "\n".join(["Traceback (most recent call last):", *lines, error, ""])


def running(error, *frames):
    return traceback(error, "execution.py:execute", *frames)


def failed_import(addon, error):
    stack = traceback(error, "nodes.py:load_custom_node", f"custom_nodes/{addon}/__init__.py:<module>")
    reason = error.partition(": ")[2]
    return f"{stack}\nCannot import {ROOT}/custom_nodes/{addon} module for custom nodes: {reason}\n"


def import_times(*, loaded=(), failed=()):
    marks = [(name, "") for name in loaded] + [(name, " (IMPORT FAILED)") for name in failed]
    lines = [f"   0.1 seconds{mark}: {ROOT}/custom_nodes/{name}" for name, mark in marks]
    return "\n".join(["Import times for custom nodes:", *lines, ""])
