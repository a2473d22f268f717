"""Steps as they read for one report: those that its writer cannot use stay out."""

import pytest


def frame(path):
    return f'Traceback (most recent call last):\n  File "{path}", line 3, in <module>\n'


ONETRAINER = frame(r"C:\AI\OneTrainer\modules\trainer\GenericTrainer.py")
FORGE = frame(r"C:\webui_forge_cu121_torch231\webui\modules\initialize.py")
FORGE_ZIP = frame(r"P:\stable-diffusion-webui-forge-main\launch.py")
PORTABLE = frame(r"D:\ComfyUI_windows_portable\ComfyUI\execution.py")
LINUX = frame("/home/user/ComfyUI/venv/lib/python3.11/site-packages/cv2/__init__.py")
NO_GL = f"{LINUX}ImportError: libGL.so.1: cannot open shared object file: No such file or directory"
NO_CODE = "RX 6600, ComfyUI\nRuntimeError: HIP error: invalid device function"
NO_CUDA = "AssertionError: Torch not compiled with CUDA enabled"
NUMPY_2 = (
    "ValueError: numpy.dtype size changed, may indicate binary incompatibility. Expected 96 from C header"
)
INPAINTING = (
    "RuntimeError: Error(s) in loading state_dict for UNet2DConditionModel:\n\tsize mismatch for "
    "conv_in.weight: copying a param with shape torch.Size([320, 9, 3, 3]) from checkpoint, the shape in "
    "current model is torch.Size([320, 4, 3, 3])."
)


def said(book, report):
    steps = book.ask(report).steps
    return "\n".join(line for step in steps for line in (step.text, step.warning or "", *step.commands))


@pytest.mark.parametrize(
    ("report", "wanted", "unwanted"),
    [
        (f"Fedora 41\n{NO_GL}", "sudo dnf install mesa-libGL glib2", "apt"),
        (f"I am on Manjaro and get this.\n{NO_GL}", "sudo pacman -S --needed libglvnd glib2", "apt"),
        (f"Ubuntu 24.04\n{NO_GL}", "sudo apt install", "Elsewhere"),
        (NO_GL, "apt is for Debian and Ubuntu", "dnf"),
        (f"Ubuntu 24.04, {NO_CODE}", "HSA_OVERRIDE_GFX_VERSION=10.3.0", "Arch"),
        (f"Arch Linux, {NO_CODE}", "AUR", "If you are on"),
        (f"{FORGE}{NUMPY_2}", r".\system\python\python.exe -m pip install numpy==1.26.2", "keep NumPy 2"),
        (f"{FORGE_ZIP}ModuleNotFoundError: No module named 'modules_forge'", "git clone", "git pull"),
        (f"{ONETRAINER}ImportError: cannot import name 'FluxPipeline' from 'diffusers'", "update.bat", "pip"),
        (f"I have an RX 7800 XT\n{PORTABLE}{NO_CUDA}", "portable_amd.7z", "AMD edition"),
        (f"I have an RX 6700 XT\n{PORTABLE}{NO_CUDA}", "ComfyUI-Zluda", "portable_amd.7z"),
        (f"I have an NVIDIA card\n{PORTABLE}{NO_CUDA}", "-s -m pip uninstall torch", "…"),
        (f"{PORTABLE}{NO_CUDA}", "If your card is from", "not on a Mac"),
        (f'{PORTABLE}OSError: [WinError 126] Error loading "fbgemm.dll"', "a newer one", "2.4.1"),
        ("black images in automatic1111 on my macbook m2", "--no-half-vae", "graphics driver"),
        ("ComfyUI on my Mac mini M4 is super slow", "GGUF", "graphics driver"),
        (f"I train with kohya.\n{INPAINTING}", "inpainting", "tick SDXL"),
        (
            "ComfyUI\nValue not in list: lora_name: 'cat.safetensors' not in []",
            "cat.safetensors into ComfyUI's folder models/loras",
            "checkpoints",
        ),
    ],
)
def test_a_step_fits_the_report(book, report, wanted, unwanted):
    words = said(book, report)
    assert wanted in words
    assert unwanted not in words


def test_one_script_is_advised_once(book):
    assert said(book, f"{ONETRAINER}ModuleNotFoundError: No module named 'mgds'").count("update.bat") == 1


def test_a_step_for_wsl_leads_only_in_wsl(book):
    first = [book.ask(f"ComfyUI on {system} stops with\nKilled").steps[0] for system in ("Ubuntu", "WSL2")]
    assert [step.target for step in first] == ["swap", ".wslconfig"]


def test_a_step_that_was_held_back_comes_once_the_others_have_failed(book):
    report = "ComfyUI on Ubuntu stops with\nKilled"
    steps = book.ask(report).steps
    assert ".wslconfig" not in [step.target for step in steps]
    later = book.ask(report, ruled_out=[step.id for step in steps]).steps
    assert ".wslconfig" in [step.target for step in later]
