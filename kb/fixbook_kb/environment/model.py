"""Facts about a user's machine. `None` and a missing key mean that nobody said."""

from typing import Literal

from fixbook_kb.record import Record

# In falling order of trust: measured by the doctor, a reply to a question, printed in a log, said in prose.
Origin = Literal["doctor", "reply", "log", "prose"]
Os = Literal["windows", "linux", "macos"]
Backend = Literal["cuda", "rocm", "zluda", "directml", "mps", "xpu", "cpu"]
Vendor = Literal["nvidia", "amd", "intel", "apple"]


class Gpu(Record):
    vendor: Vendor | None = None
    name: str | None = None
    vram_mb: int | None = None
    arch: str | None = None  # `sm_89` or `gfx1030`.
    integrated: bool | None = None


class Environment(Record):
    os: Os | None = None
    python: str | None = None
    backend: Backend | None = None
    driver: str | None = None
    hip: str | None = None
    gpus: list[Gpu] = []
    packages: dict[str, str] = {}
    env: dict[str, str] = {}
    app: str | None = None
    ram_mb: int | None = None
    origins: dict[str, Origin] = {}


class Finding(Record):
    """Something wrong with the environment, found without any error."""

    case: str | None
    text: str
    commands: list[str] = []


class Question(Record):
    fact: str
    text: str
    choices: list[str]
    labels: list[str] = []  # What to show for each choice.
