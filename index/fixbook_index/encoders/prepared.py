"""A copy of the model as onnxruntime rewrites it, which starts in a quarter of the time.

Its weights are mapped from disk, not read, so those of the words that a report lacks take no memory.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import onnxruntime

from fixbook_index.folders import build_lock, current_folder, new_folder

_GRAPH, _WEIGHTS, _CHECKSUM = "model.onnx", "weights.bin", "crc32"
_CHUNK = 1 << 18


def open_session(original: Callable[[], Path], root: Path) -> onnxruntime.InferenceSession:
    """A session on the copy below `root`, which is made if it is absent or damaged."""
    root /= onnxruntime.__version__
    if folder := _intact(root):
        return _session(folder / _GRAPH, _as_it_is)
    model = original()
    # A cache that is read-only or full costs only the quick start. The runtime has an error type for each.
    with suppress(Exception), build_lock(root):
        if not _intact(root):
            with new_folder(root) as new:
                _session(model, lambda options: _saving(options, new))
                (new / _CHECKSUM).write_bytes(_checksum(new))
    folder = _intact(root)
    return _session(folder / _GRAPH, _as_it_is) if folder else _session(model, _optimized)


def _session(
    model: Path, adjust: Callable[[onnxruntime.SessionOptions], None]
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Texts are short, so cores are better spent on several texts than on one.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    adjust(options)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _as_it_is(options: onnxruntime.SessionOptions) -> None:
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL


def _optimized(options: onnxruntime.SessionOptions) -> None:
    # The one level above this would tie the copy to this processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED


def _saving(options: onnxruntime.SessionOptions, folder: Path) -> None:
    _optimized(options)
    options.optimized_model_filepath = str(folder / _GRAPH)
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", _WEIGHTS)


def _intact(root: Path) -> Path | None:
    folder = current_folder(root)
    with suppress(OSError):
        if folder and (folder / _CHECKSUM).read_bytes() == _checksum(folder):
            return folder
    return None


def _checksum(folder: Path) -> bytes:
    crc = 0
    for name in (_GRAPH, _WEIGHTS):
        with (folder / name).open("rb") as file:
            while chunk := file.read(_CHUNK):
                crc = zlib.crc32(chunk, crc)
    return b"%d" % crc
