from fixbook.doctor.probes.hip import hip_folders, libraries
from tests.bot.doctor.machines import write


def test_hip_sdks_and_zluda_with_their_dlls(tmp_path):
    for path in (
        "AMD/ROCm/5.7/bin/hiprtc0507.dll",
        "AMD/ROCm/6.2/bin/amdhip64_6.dll",
        "app/.zluda/nvcuda.dll",
    ):
        write(tmp_path / path, "")
    variables = {"PROGRAMFILES": str(tmp_path), "HIP_PATH": str(tmp_path / "AMD/ROCm/5.7")}
    assert libraries(tmp_path / "app", hip_folders(variables)[:2], variables) == {
        "hip": "5.7",
        "hip_installed": ["5.7", "6.2"],
        "zluda": True,
        "dlls": ["amdhip64_6.dll", "hiprtc0507.dll", "nvcuda.dll"],
    }
