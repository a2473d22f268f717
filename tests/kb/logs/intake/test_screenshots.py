import importlib.util
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.intake.screenshots import repair
from fixbook_kb.logs.read import read
from fixbook_kb.problems import BadInput, LimitExceeded
from tests.support import ROOT, missing

CONSOLE = [
    "Traceback (most recent call last):",
    '  File "C:\\Users\\maria\\train.py", line 12, in <module>',
    "    import torchvision",
    "ModuleNotFoundError: No module named 'torchvision'",
]


def png_header(width, height):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + width.to_bytes(4) + height.to_bytes(4) + b"\x08\x02\0\0\0"


@pytest.fixture
def screenshot():
    if not importlib.util.find_spec("rapidocr"):
        missing("the ocr extra")
    from PIL import Image, ImageDraw, ImageFont

    def draw(lines, kind="PNG", size=None):
        image = Image.new("RGB", size or (620, 24 * len(lines) + 4), "#0c0c0c")
        for index, line in enumerate(lines):
            ImageDraw.Draw(image).text((2, 24 * index), line, "#cccccc", ImageFont.load_default(18))
        buffer = io.BytesIO()
        image.save(buffer, kind)
        return buffer.getvalue()

    return draw


def test_screenshots_sent_at_once_are_each_read_like_their_text(screenshot):
    images = [screenshot(CONSOLE), screenshot(["RuntimeError: CUDA error: invalid device ordinal"], "JPEG")]
    with ThreadPoolExecutor() as pool:
        console, strip = pool.map(lambda image: read(collect(files=[("image", image)])), images)
    assert (console.root.text, console.root.line) == (CONSOLE[-1], 4)
    assert "maria" not in console.text
    assert strip.root.text == "RuntimeError: CUDA error: invalid device ordinal"


def test_a_picture_without_text_is_a_notice(screenshot):
    report = collect(text="my samples are black", files=[("sample.png", screenshot([], size=(64, 64)))])
    assert "No text was found" in report.notices[0]


def test_a_damaged_image_is_refused(screenshot):
    with pytest.raises(BadInput, match="damaged"):
        collect(files=[("a.png", screenshot(CONSOLE)[:200])])


def test_a_huge_image_is_refused_by_its_header():
    with pytest.raises(LimitExceeded, match="25 megapixels"):
        collect(files=[("a.png", png_header(60_000, 60_000))])


def test_a_huge_image_of_another_format_is_refused(screenshot):
    gif = screenshot([], "GIF", size=(8, 8))
    with pytest.raises(LimitExceeded, match="25 megapixels"):
        collect(files=[("a.gif", gif[:6] + (6000).to_bytes(2, "little") * 2 + gif[10:])])


def test_without_the_extra_the_text_is_asked_for():
    # Python refuses to import a module whose entry is None.
    script = f"""
import sys
sys.modules.update(PIL=None, rapidocr=None)
from fixbook_kb.logs.intake.files import collect
files = [("a.png", {png_header(10, 10)!r})]
print(collect(text="help", files=files).notices[0])
collect(files=files)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT / "kb", capture_output=True, text=True)
    assert "Paste the error as text" in done.stdout
    assert "Paste the error as text" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("recognised", "expected"),
    [
        ("Traceback(most recent calllast):", "Traceback (most recent call last):"),
        ('File"a.py",line 3,in f', '  File "a.py", line 3, in f'),
        ("RuntimeError:CUDAerror:outof memory", "RuntimeError: CUDA error: out of memory"),
        ("ModuleNotFoundError：Nomodule named'x'", "ModuleNotFoundError: No module named 'x'"),
        ("0SError: [WinError126] fbgemm.d11", "OSError: [WinError 126] fbgemm.dll"),
    ],
)
def test_typical_damage_is_repaired(recognised, expected):
    assert repair(recognised) == expected
    assert repair(expected) == expected


def test_a_line_that_the_consoles_edge_cut_is_whole_again(screenshot):
    error = "ImportError: cannot import name 'cached_download' from 'huggingface_hub' in the folder of this environment"
    image = screenshot([error[:92], error[92:]], size=(860, 52))
    assert read(collect(files=[("a.png", image)])).root.text == error
