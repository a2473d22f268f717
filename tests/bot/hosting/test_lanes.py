import io
import threading
from contextlib import closing
from importlib.util import find_spec

import pytest

from fixbook.hosting.lanes import Lanes
from tests.support import missing


@pytest.mark.parametrize("format", ["PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF"])
async def test_a_small_screenshot_of_any_format_takes_the_slow_lane(format):
    if not find_spec("PIL"):
        missing("the extra ocr")
    from PIL import Image

    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), format)
    with closing(Lanes(queue_length=1)) as lanes:
        lane = await lanes.run(threading.current_thread, characters=0, files=[("shot", picture.getvalue())])
    assert lane.name.startswith("large-reports")
