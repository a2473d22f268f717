from fixbook.doctor.probes.system import linux_system
from fixbook.doctor.script.privacy import tidy
from tests.bot.doctor.machines import write


def test_a_container_under_wsl_has_the_memory_of_its_limit(tmp_path):
    write(tmp_path / "proc/meminfo", "MemTotal:  33554432 kB\nSwapTotal:  2097152 kB\n")
    write(tmp_path / "proc/sys/kernel/osrelease", "5.15.153.1-microsoft-standard-WSL2")
    write(tmp_path / "sys/fs/cgroup/memory.max", f"{8 << 30}\n")
    write(tmp_path / ".dockerenv", "")
    assert tidy(linux_system(tmp_path)) == {
        "wsl": True,
        "container": True,
        "ram_mb": 8192,
        "page_file_mb": 2048,
    }
