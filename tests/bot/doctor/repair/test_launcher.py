import pytest

from fixbook.doctor.repair.model import NotDoable
from tests.bot.doctor.installs import put
from tests.bot.doctor.machines import write
from tests.bot.doctor.repair.bench import step

ARGUMENTS = """
group = parser.add_mutually_exclusive_group()
group.add_argument("--lowvram", action="store_true")
group.add_argument("--novram", action="store_true")
parser.add_argument("--port", type=int)
"""
PORTABLE = r".\python_embeded\python.exe -s ComfyUI\main.py"


def launcher(bench, line, head=b"rem f\xfcr mich\r\n"):
    write(bench.app / "comfy/cli_args.py", ARGUMENTS)
    return put(bench.folder / "run_nvidia_gpu.bat", head + line.encode() + b"\r\npause\r\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{PORTABLE} --windows-standalone-build", f"{PORTABLE} --windows-standalone-build --novram"),
        (f"{PORTABLE} --lowvram --port 9000 > log.txt", f"{PORTABLE} --port 9000 --novram > log.txt"),
        ("python main.py 2>&1 | tee log", "python main.py --novram 2>&1 | tee log"),
        ('python main.py "$@"  # mine', 'python main.py "$@" --novram  # mine'),
        ("python main.py ^", "python main.py --novram ^"),
        ("set COMMANDLINE_ARGS=", "set COMMANDLINE_ARGS=--novram"),
        ('set "COMMANDLINE_ARGS=--api"', 'set "COMMANDLINE_ARGS=--api --novram"'),
        ('#export COMMANDLINE_ARGS=""', 'export COMMANDLINE_ARGS="--novram"'),
    ],
)
def test_a_flag_is_added_and_every_other_byte_stays(bench, before, after):
    path = launcher(bench, before)
    original = path.read_bytes()
    bench.repair(step("add-flag", "--novram"))
    assert path.read_bytes() == original.replace(before.encode(), after.encode())
    with pytest.raises(NotDoable, match="already"):
        bench.plan(step("add-flag", "--novram"))
    bench.undo()
    assert path.read_bytes() == original


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('python main.py --old "a b" --older "$@"', 'python main.py --older "$@"'),
        ("python main.py --old=1 %*", "python main.py %*"),
        ("set COMMANDLINE_ARGS=--old --api", "set COMMANDLINE_ARGS=--api"),
    ],
)
def test_a_flag_is_removed_with_its_value(bench, before, after):
    path = launcher(bench, before, head=b"\xef\xbb\xbf")
    bench.repair(step("remove-flag", "--old"))
    assert path.read_bytes() == b"\xef\xbb\xbf" + after.encode() + b"\r\npause\r\n"


@pytest.mark.parametrize(
    ("flag", "reason"),
    [
        ("--novram & calc", "not a flag that fixbook knows"),
        ("--made-up", "not a flag that fixbook knows"),
        ("--port", "needs a value"),
        ("--fast-disk", "this version of ComfyUI does not have"),
    ],
)
def test_a_flag_that_would_stop_the_app_is_not_added(bench, flag, reason):
    launcher(bench, PORTABLE)
    with pytest.raises(NotDoable, match=reason):
        bench.plan(step("add-flag", flag))


def test_a_launcher_that_starts_the_app_in_two_places_is_left_alone(bench):
    launcher(bench, "python main.py --cpu\r\npython main.py")
    with pytest.raises(NotDoable, match="one plain place"):
        bench.plan(step("add-flag", "--novram"))
