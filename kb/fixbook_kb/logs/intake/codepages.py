"""Which Windows code page a log is in.

General detectors weigh the whole file, and a log is ASCII but for a user name or one localised
message. So only the non-ASCII runs are scored here, by how much they look like each page's language.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

_SAMPLE_LINES = 200
_SAMPLE_BYTES = 4096

# Characters that are frequent in each language's system messages and folder names.
_SIMPLIFIED = (
    "的一是不了在有个中为到以时要就出会可也能对用无法找指定模块程序文件系统路径错误失败访问拒绝存内部外命令运行或批处理页面太小"
    "操作完成动态链接库初始化例应请安装加载户桌新建夹下型训练数据图片连远主机强迫关闭现由于没正确答复试另使此进效参我这么问题显足"
)
_TRADITIONAL = (
    "的一是不了在有個中為到以時要就出會可也能對用無法找指定模組程式檔案系統路徑錯誤失敗存取被拒內部外命令執行或批次分頁太小"
    "操作完成動態連結庫初始化例應請安裝載入使者桌面新增資料夾下型訓練圖片線遠端主機強制關閉現於沒正確另此序效參我這麼問題顯足"
)
_KOREAN = (
    "이다는을를의에가지정된모듈찾수없습니파일로하한있않았되었스시템경"
    "액세거부사용자오류실행할램내외명령배치바탕화면새폴더"
)
_WESTERN = "äöüßéèàçñáíóúêãõâåøæÄÖÜÉ"
_CENTRAL = "ąćęłńóśźżáéíýčďěňřšťůžőűöüú"
_TURKISH = "çğıöşüİ"
_OTHER_LATIN = dict.fromkeys("\xa0«»„‘…•°©®™×¿¡€·ôîûùìò─", 0.45) | dict.fromkeys("“”’–—", 0.85)
_DRAWING = "█▉▊▋▌▍▎▏─━│┌┐└┘├┤═║╭╮╰╯"
_FULL_WIDTH = "。，、：；！？（）「」“”’—…"

Score = Callable[[str, bool], float]


def decode_legacy(data: bytes) -> str:
    """Decode what is not valid UTF-8. Lines that are stay so: programs mix both in one console."""
    lines = list(islice(_non_ascii_lines(data), 50 * _SAMPLE_LINES))
    legacy = [line for line in lines if not _is_utf8(line)]
    encoding = _best_encoding(b"\n".join(map(_around_non_ascii, legacy[:_SAMPLE_LINES]))[:_SAMPLE_BYTES])
    # A short legacy word is sometimes valid UTF-8 by chance.
    if encoding == "utf-8" or (len(lines) - len(legacy)) * 4 < len(legacy):
        return data.decode(encoding, "replace")

    def recode(line: re.Match[bytes]) -> bytes:
        return line[0] if _is_utf8(line[0]) else line[0].decode(encoding, "replace").encode()

    # In blocks of whole lines, since a substitution holds all its pieces in memory at once.
    return "".join(
        re.sub(rb"(?m)^[\x00-\x09\x0b-\x7f]*+[\x80-\xff].*", recode, block[0]).decode()
        for block in re.finditer(rb"(?s).{1,1000000}[^\n]*\n?", data)
    )


def _non_ascii_lines(data: bytes) -> Iterator[bytes]:
    for tail in re.finditer(rb"[\x80-\xff].*", data):
        yield data[max(tail.start() - 1, 0) : tail.end()]


def _around_non_ascii(line: bytes) -> bytes:
    return re.sub(rb"([\x00-\x7f]{2})[\x00-\x7f]+([\x00-\x7f])", rb"\1 \2", line[: 8 * _SAMPLE_BYTES])


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return True


def _latin(letters: str, weight: float, run: str, in_word: bool) -> float:
    if len(run) > 2 and run[0] in _DRAWING:
        return sum(char in _DRAWING for char in run)
    if len(run) > 3:
        return -len(run)
    letter = weight if in_word else 0.3
    return sum(letter if char in letters else _OTHER_LATIN.get(char, -0.5) for char in run)


def _cyrillic(run: str, in_word: bool) -> float:
    if in_word and len(run) < 3:
        return -len(run)
    score = sum(
        1.0 if char in "оеаинтсрвлкмдпу" else 0.6 if "а" <= char <= "я" or char in "ёіїє" else -0.6
        for char in run[1:]
    )
    return score + (min(0.3 * len(run), 0.7) if "А" <= run[0] <= "я" else -0.6)


def _double_byte(frequent: str, encoding: str, usual: tuple[bytes, bytes], run: str, in_word: bool) -> float:
    score = -1.5 if in_word and len(run) == 1 else 0.0
    for char in run:
        # Kana count on Chinese consoles too: the trainers print Japanese.
        is_kana = "ぁ" <= char <= "ー" and encoding in ("cp932", "gbk")
        if char in frequent or char in _FULL_WIDTH or char in _DRAWING:
            score += 2.4
        elif is_kana:
            score += 2.4 if encoding == "cp932" else 2.0
        else:
            code = char.encode(encoding, "ignore")
            is_usual = len(code) == 2 and usual[0] <= code <= usual[1]
            is_extension = encoding in ("gbk", "cp949") and code[1:] < b"\xa1"
            score += 1.3 if is_usual and not is_extension else -0.6
    return score


def _damaged_utf8(run: str, in_word: bool) -> float:
    # Three-byte letters rarely decode by chance, and two-byte ones often do.
    return sum(-0.4 if char == "\ufffd" else 3.6 if char > "\u07ff" else 0.8 for char in run)


# On a tie the earlier one wins.
_PAGES: dict[str, Score] = {
    "cp1252": partial(_latin, _WESTERN, 1.0),
    "cp850": partial(_latin, _WESTERN, 1.0),
    "cp437": partial(_latin, _WESTERN, 1.0),
    "cp1250": partial(_latin, _CENTRAL, 0.9),
    "cp852": partial(_latin, _CENTRAL, 0.9),
    "cp1254": partial(_latin, _TURKISH, 0.9),
    "cp1251": _cyrillic,
    "cp866": _cyrillic,
    "gbk": partial(_double_byte, _SIMPLIFIED, "gbk", (b"\xb0\xa1", b"\xd7\xf9")),
    "cp932": partial(
        _double_byte, "指定見実行可能内部外操作認識作成失敗", "cp932", (b"\x88\x9f", b"\x98\x72")
    ),
    "cp950": partial(_double_byte, _TRADITIONAL, "cp950", (b"\xa4\x40", b"\xc6\x7e")),
    "cp949": partial(_double_byte, _KOREAN, "cp949", (b"\xb0\xa1", b"\xc8\xfe")),
    "utf-8": _damaged_utf8,
}


def _best_encoding(sample: bytes) -> str:
    def plausibility(encoding: str) -> float:
        text = f" {sample.decode(encoding, 'replace')} "
        return sum(
            _PAGES[encoding](run[0], text[run.start() - 1].isalpha() or text[run.end()].isalpha())
            for run in re.finditer(r"[^\x00-\x7f]+", text)
        )

    return max(_PAGES, key=plausibility)
