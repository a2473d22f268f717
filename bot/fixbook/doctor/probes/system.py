"""The operating system, its memory and its disk."""

from __future__ import annotations

import contextlib
import os
import platform
import re
import shutil
import sys
from pathlib import Path

from fixbook.doctor.probes.files import MB, OS, Facts, exists, find, megabytes, read
from fixbook.doctor.probes.processes import Tools


def windows_system() -> Facts:
    facts: Facts = {}
    if sys.platform == "win32":
        version = sys.getwindowsversion()
        release = 11 if version.build >= 22000 else version.major
        facts["os_version"] = f"{release} (build {version.build})"
        with contextlib.suppress(ImportError):
            import ctypes

            # MEMORYSTATUSEX: its size, then total RAM, free RAM, and RAM plus page file.
            status = (ctypes.c_uint64 * 8)(64)
            if ctypes.windll.kernel32.GlobalMemoryStatusEx(status):
                facts.update(ram_mb=status[1] // MB, page_file_mb=max(0, status[3] - status[1]) // MB)
    return facts


def linux_system(root: Path = Path("/")) -> Facts:
    memory = read(root / "proc/meminfo")
    ram = megabytes(find(r"^MemTotal:\s+(\d+)", memory), "KB")
    limits = ("sys/fs/cgroup/memory.max", "sys/fs/cgroup/memory/memory.limit_in_bytes")
    sizes = [ram, *(megabytes(read(root / limit).strip(), "B") for limit in limits)]
    return {
        "os_version": find(r'^PRETTY_NAME="?([^"\n]+)', read(root / "etc/os-release")),
        "wsl": "microsoft" in read(root / "proc/sys/kernel/osrelease").lower(),
        "container": exists(root / ".dockerenv")
        or exists(root / "run/.containerenv")
        or bool(re.search("docker|kubepods|containerd", read(root / "proc/1/cgroup"))),
        "ram_mb": min(filter(None, sizes), default=None),
        "page_file_mb": megabytes(find(r"^SwapTotal:\s+(\d+)", memory), "KB"),
    }


def macos_system(tools: Tools) -> Facts:
    # Swap is left out: macOS grows it on demand, so its present size says nothing.
    memory = tools.output("sysctl", "-n", "hw.memsize", folders=[Path("/usr/sbin")]) or ""
    return {"os_version": platform.mac_ver()[0], "ram_mb": megabytes(memory.strip(), "B")}


def system(folder: Path, tools: Tools) -> Facts:
    facts: Facts = {"os": OS, "machine": platform.machine(), "shell": "posix"}
    if OS == "windows":
        # Only cmd sets PROMPT.
        facts.update(windows_system(), shell="cmd" if "PROMPT" in os.environ else "powershell")
    else:
        facts.update(macos_system(tools) if OS == "macos" else linux_system())
    with contextlib.suppress(OSError):
        facts["free_disk_mb"] = shutil.disk_usage(folder).free // MB
    return facts
