"""Run the Dockerfile's steps in a clean folder with no engine, then ask the resulting server, offline.

    python .ci/docker_steps.py

Needs Linux and Python 3.11, and the network while it builds. It leaves nothing behind.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path

from dockerfile import Build, Stage

ROOT = Path(__file__).resolve().parent.parent
_PATIENCE_SECONDS = 120


def require(condition: object, what: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def fetch(port: int, path: str, body: object = None) -> bytes:
    connection = HTTPConnection("127.0.0.1", port, timeout=_PATIENCE_SECONDS)
    connection.request("POST" if body else "GET", path, json.dumps(body) if body else None)
    response = connection.getresponse()
    require(response.status == 200, f"{path} answers 200")
    return response.read()


def files_in(folder: Path) -> dict[Path, int]:
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def check_server(image: Stage, root: Path) -> None:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    # The image's variables and no others. They put the model's library in offline mode.
    env = image.env | {"FIXBOOK_SERVER_HOST": "127.0.0.1", "FIXBOOK_SERVER_PORT": str(port)}

    def is_healthy() -> bool:
        return not subprocess.run(image.command("HEALTHCHECK"), env=env, capture_output=True).returncode

    require(not is_healthy(), "the health check fails before the server starts")
    server = subprocess.Popen(
        [*image.command("ENTRYPOINT"), *image.command("CMD")], cwd=image.workdir, env=env
    )
    try:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while server.poll() is None and time.monotonic() < deadline and not is_healthy():
            time.sleep(0.5)
        require(is_healthy(), "the health check passes")
        check_answers(port)
        baked, used = (root / home / "index/cases/CURRENT" for home in ("opt/fixbook/baked", "data"))
        require(baked.read_text() == used.read_text(), "the baked index is used, and not built again")
        server.terminate()
        require(server.wait(_PATIENCE_SECONDS) == 0, "SIGTERM stops it cleanly")
    finally:
        server.kill()


def check_answers(port: int) -> None:
    log = (ROOT / "examples" / "zluda.log").read_text(encoding="utf-8")
    answer = json.loads(fetch(port, "/v1/ask", {"text": log}))
    require(answer["verdict"] == "match", "the example gets a sure answer")
    require(not answer["notices"], "nothing is degraded, so the baked model was found")
    require(b"<textarea" in fetch(port, "/"), "the templates are installed")
    fetch(port, "/static/site.css")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        build = Build(ROOT, Path(folder).resolve(), python=Path(sys.executable).resolve())
        image = build.run()
        require(image.settings["USER"].partition(":")[0] not in ("0", "root"), "the user is not root")
        require(not any(Path(image.settings["VOLUME"]).iterdir()), "the volume starts empty")
        before = files_in(build.root / "opt")
        check_server(image, build.root)
        require(files_in(build.root / "opt") == before, "the server left the image's files as they were")
        extras = ["python", "-c", "import psycopg_pool; from rapidocr import RapidOCR; RapidOCR()"]
        require(not subprocess.run(extras, env=image.env, capture_output=True).returncode, "the extras load")
        require(files_in(build.root / "opt") == before, "reading screenshots needs no download")


if __name__ == "__main__":
    main()
