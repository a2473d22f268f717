from fixbook.doctor.probes.processes import Tools
from tests.bot.doctor.machines import add_tool, posix_only


@posix_only
def test_tools_see_cards_that_variables_hide(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", add_tool(tmp_path, "rocminfo", 'echo "[$HSA_OVERRIDE_GFX_VERSION]"'))
    monkeypatch.setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0")
    assert Tools(30).output("rocminfo") == "[]\n"
