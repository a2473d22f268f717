"""The launcher's flags against the installed app's source."""

from fixbook.doctor.probes.flags import launcher_arguments, options
from tests.bot.doctor.machines import CLI_ARGS, write


def test_a_flag_that_neither_the_app_nor_an_add_on_declares(tmp_path):
    write(tmp_path / "modules/cmd_args.py", CLI_ARGS.replace("None", "8123"))
    write(tmp_path / "extensions/net/preload.py", "parser.add_argument('--net-dir')")
    launcher = "rem python main.py --old\r\npython.exe -s ComfyUI\\main.py --preview auto ^\r\n --medvram\r\n"
    arguments = launcher_arguments(launcher, '--lowvram --net-dir "a --b"')
    assert options(tmp_path, arguments) == (["--medvram"], 8123)
    assert options(tmp_path, "--port=9001").port == 9001


def test_a_default_port_that_the_app_takes_back(tmp_path):
    write(tmp_path / "args_manager.py", "parser.add_argument('--share')\nparser.set_defaults(\n port=None)")
    write(tmp_path / "ldm/args_parser.py", CLI_ARGS.replace("None", "8123"))
    assert options(tmp_path, "--lowvram") == ([], None)


def test_without_the_apps_source_no_flag_is_doubted(tmp_path):
    assert options(tmp_path, "--anything") == ([], None)
