from fixbook.doctor.script.main import dropped_path
from tests.bot.doctor.machines import write


def test_a_dropped_path_that_cmd_cut_at_an_ampersand_is_recovered(tmp_path):
    launcher = write(tmp_path / "R&D/run.bat", "")
    bat = r"C:\x\fixbook-doctor.bat"
    variables = {
        "DOCTOR_BAT": bat,
        "DOCTOR_DROPPED": str(tmp_path / "R"),
        "DOCTOR_LINE": f'cmd.exe /c ""{bat}" {launcher}"',
    }
    assert dropped_path(variables) == (launcher, True)
