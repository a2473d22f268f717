"""Reading a console's text from a screenshot."""

import io
import threading
import warnings
from dataclasses import dataclass
from functools import cache
from typing import Any

from fixbook_kb import limits
from fixbook_kb.logs.clean.joining import is_cut
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.problems import BadInput, LimitExceeded

_TOO_LARGE = f"The image is larger than the limit of {limits.MAX_IMAGE_PIXELS // 10**6} megapixels."
_MAX_SIDE = 2560
_MAX_ASPECT = 6
_MIN_CONSOLE_WIDTH = 76

# One engine serves every thread, and neither it nor the warning filters are safe to share.
_LOCK = threading.Lock()

# What recognition typically does to console text, and its repair.
_REPAIRS = (
    (Pattern(r"Traceback ?\( ?most ?recent ?call ?last ?\) ?:?"), "Traceback (most recent call last):"),
    (
        Pattern(r"^ *File ?[\"'“”]{1,2}(.{1,400}?)[\"'“”]{1,2} ?[,.] ?[l1I]ine ?(\d+) ?[,.] ?in ?"),
        r'  File "\1", line \2, in ',
    ),
    (Pattern(r"\b[Oo0]SError"), "OSError"),
    (Pattern(r"[Oo0]ut[Oo0]fMemory"), "OutOfMemory"),
    (Pattern(r"\b(Runtime|Import|Value|Type|Attribute|NotFound) Error(?= ?:)"), r"\1Error"),
    (Pattern(r"(Error|Exception|Warning|error|ERROR|WARNING) ?:(?=[^\s:])"), r"\1: "),
    (Pattern(r"(Error|Exception) :"), r"\1:"),
    (Pattern(r"\b(CUDA|HIP)(?=error|out ?of|kernel)"), r"\1 "),
    (Pattern(r"\bout ?of ?memory"), "out of memory"),
    (Pattern(r"No ?module ?named ?"), "No module named "),
    (Pattern(r"\b(attribute|name|from|module)(?='\w)(?!'s\b)"), r"\1 "),
    (Pattern(r"(?<=\w')(?=has no|object|from|is not)"), " "),
    (Pattern(r"\[(WinError|Errno)(?=\d)"), r"[\1 "),
    (Pattern(r"\. ?d[l1I]{2}\b"), ".dll"),
    (Pattern(r"(?<=[a-z]{2}\.)(?=[A-Z][a-z]+ [a-z])"), " "),
)
_PLAIN_PUNCTUATION = str.maketrans("：，（）；‘’“”［］", ":,();''\"\"[]")


class NeedsText(BadInput):
    """A screenshot gave no text. Whatever else the report holds is still worth reading."""


@dataclass(frozen=True)
class _Box:
    text: str
    left: float
    right: float
    middle: float
    height: float


def is_image(data: bytes) -> bool:
    return (
        data.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"))
        or (data.startswith(b"RIFF") and data[8:12] == b"WEBP")
        or (data.startswith(b"BM") and data[6:10] == b"\0\0\0\0")
    )


def read_screenshot(data: bytes) -> str:
    """The lines of text in an image, from top to bottom."""
    # A PNG's size is checked by hand too, so that the refusal is the same without the extra.
    if data[12:16] == b"IHDR":
        _check_size(int.from_bytes(data[16:20]), int.from_bytes(data[20:24]))
    with _LOCK:
        try:
            image = _open(data)
            result = _engine()(image, use_cls=False)
        except ImportError:
            raise NeedsText(
                "Paste the error as text: reading screenshots needs the `ocr` extra of fixbook."
            ) from None
    if not result.txts:
        raise NeedsText("No text was found in the image. Paste the error as text.")
    boxes = [
        _Box(
            text,
            corners[:, 0].min(),
            corners[:, 0].max(),
            corners[:, 1].mean(),
            corners[3, 1] - corners[0, 1],
        )
        for text, corners in zip(result.txts, result.boxes, strict=True)
    ]
    return "\n".join(_lines(_rows(boxes)))


def repair(line: str) -> str:
    """Put back the spaces and letters that recognition tends to lose."""
    line = line.translate(_PLAIN_PUNCTUATION)
    for pattern, replacement in _REPAIRS:
        line = pattern.sub(replacement, line)
    return line


def _check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_IMAGE_PIXELS:
        raise LimitExceeded(_TOO_LARGE)


def _open(data: bytes) -> Any:
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):
            source = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "TIFF", "WEBP", "BMP"))
            _check_size(*source.size)
            image = ImageOps.exif_transpose(source).convert("RGB")
    except Image.DecompressionBombError:
        raise LimitExceeded(_TOO_LARGE) from None
    except BadInput:
        raise
    except Exception as problem:  # Each decoder has its own errors for damage.
        raise BadInput("The image is damaged or cut short.") from problem
    image.thumbnail((_MAX_SIDE, _MAX_SIDE))
    # The detector misses text that touches an edge, and blows a thin strip up to a huge size.
    width, height = (max(side + 32, max(image.size) // _MAX_ASPECT, 200) for side in image.size)
    canvas = Image.new("RGB", (width, height), image.getpixel((image.width - 1, image.height - 1)))
    canvas.paste(image, (16, 16))
    return canvas


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.max_side_len": _MAX_SIDE + 32})


def _rows(boxes: list[_Box]) -> list[list[_Box]]:
    rows: list[list[_Box]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if rows and box.middle - rows[-1][0].middle < min(box.height, rows[-1][0].height) / 2:
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def _lines(rows: list[list[_Box]]) -> list[str]:
    """The console's lines, with their indentation, and whole again where its right edge cut them."""
    margin, edge = min(row[0].left for row in rows), max(row[-1].right for row in rows)
    lines: list[str] = []
    reached_edge = False
    for row in rows:
        indent = "    " if row[0].left - margin > row[0].height else ""
        line = repair(indent + " ".join(box.text.strip() for box in row))
        if reached_edge and not line[:1].isupper() and is_cut(lines[-1], line):
            lines[-1] += line
        else:
            lines.append(line)
        reached_edge = len(line) >= _MIN_CONSOLE_WIDTH and edge - row[-1].right < row[-1].height
    return lines
