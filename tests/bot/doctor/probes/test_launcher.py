from fixbook.doctor.probes.launcher import parse_launcher


def test_a_launcher_gives_only_what_it_surely_sets():
    launcher = """@echo off\r
set COMMANDLINE_ARGS=--xformers --medvram\r
set "hip_visible_devices=1"\r
rem set CUDA_VISIBLE_DEVICES=5\r
if exist x (\r
    set CUDA_LAUNCH_BLOCKING=1\r
)\r
set HIP_PATH=%HIP_PATH_57%\r
set HF_TOKEN=abc\r
export HSA_OVERRIDE_GFX_VERSION="10.3.0" # for the 6700
#export PYTHONUTF8=1
"""
    assert parse_launcher(launcher) == {
        "COMMANDLINE_ARGS": "--xformers --medvram",
        "HIP_VISIBLE_DEVICES": "1",
        "HSA_OVERRIDE_GFX_VERSION": "10.3.0",
    }
