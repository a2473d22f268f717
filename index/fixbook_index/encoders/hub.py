"""The default model's files in the Hugging Face cache."""

import hashlib
import os
import queue
import threading
from pathlib import Path

from fixbook_index.encoders.base import DEFAULT_MODEL, ModelUnavailable

REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
_SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
_PATIENCE_SECONDS = 5


def model_file(name: str) -> Path:
    """The intact file, fetched only if it is absent or damaged."""
    cached = _model_folder() / "snapshots" / REVISION / name
    if _is_intact(cached, name):
        return cached
    state = "damaged" if cached.exists() else "not on this machine"
    try:
        fetched = _fetch(name, again=cached.exists())
    except Exception as failure:  # The hub client's exceptions change with its HTTP library.
        reason = str(failure).partition("\n")[0] or type(failure).__name__
        problem = ModelUnavailable(f"the model is {state} and could not be downloaded ({reason})")
        if "scheme for proxy" in reason:
            problem.advice = "Start the proxy's address with socks5:// or http://, then run `fixbook setup`."
        raise problem from failure
    if not _is_intact(fetched, name):
        raise ModelUnavailable(f"the model's download was damaged ({name})")
    return fetched


def copies_folder() -> Path:
    """For what is made from the model's files. It goes when the model is deleted from the cache."""
    return _model_folder() / "fixbook" / REVISION[:8]


def _model_folder() -> Path:
    return _cache() / f"models--{DEFAULT_MODEL.replace('/', '--')}"


def _cache() -> Path:
    # The hub client's own rule. Importing it to ask would slow every answer down.
    default_home = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    home = Path(os.environ.get("HF_HOME") or default_home)
    cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or home / "hub"
    return Path(os.path.expandvars(cache)).expanduser()


def _is_intact(path: Path, name: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == _SHA256[name]
    except OSError:
        return False


def _fetch(name: str, *, again: bool) -> Path:
    from huggingface_hub import hf_hub_download

    # The files are public, so the user's own token goes nowhere: not to a mirror either.
    require_hub(DEFAULT_MODEL, name, revision=REVISION, token=False)
    return Path(
        hf_hub_download(
            DEFAULT_MODEL, name, revision=REVISION, cache_dir=_cache(), force_download=again, token=False
        )
    )


def require_hub(model: str, name: str, *, revision: str | None = None, token: bool | None = None) -> None:
    """Fail within seconds when the hub does not answer. Its client would retry for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    outcome: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def ask() -> None:
        try:
            address = hf_hub_url(model, name, revision=revision)
            get_hf_file_metadata(address, token=token, timeout=_PATIENCE_SECONDS)
            outcome.put(None)
        except Exception as failure:
            # A rate limit is an answer, and the client waits as long as that asks.
            status = getattr(getattr(failure, "response", None), "status_code", None)
            outcome.put(None if status == 429 else failure)

    # A thread, because no timeout covers a name look-up that hangs.
    threading.Thread(target=ask, daemon=True).start()
    try:
        failure = outcome.get(timeout=_PATIENCE_SECONDS)
    except queue.Empty:
        raise TimeoutError("Hugging Face did not answer") from None
    if failure:
        raise failure
