import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput

FILLER = "INFO loading the model from disk\n" * 40
MIXED_SCRIPTS = f"{FILLER}OSError: 上传失败 déjà Ошибка 🙂\n"


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", [MIXED_SCRIPTS, "Killed", "训练的时候报错了，请问怎么办\nOSError: no\n"])
def test_every_unicode_form_gives_the_same_text(text, encoding, newline, mark):
    assert decode((mark + text.replace("\n", newline)).encode(encoding)) == text


@pytest.mark.parametrize(
    ("encodings", "words"),
    [
        ("cp1252 cp850 cp437", "C:\\Users\\Jürgen\\model"),
        ("cp1252 cp850 cp437", "Le module spécifié est introuvable"),
        ("cp1252 cp850", "Não foi possível encontrar o módulo especificado"),
        ("cp1252 cp850", "ungültig, zu groß für den Datenträger"),
        ("cp1252", "The operation couldn’t be completed"),
        ("cp1250 cp852", "Nie można odnaleźć określonego modułu"),
        ("cp437", "100%|██████████| 4/4"),
        ("cp1251 cp866", "Не найден указанный модуль"),
        ("cp1251 cp866", "C:\\Users\\Иван\\model"),
        ("cp1251 cp866", "D:\\Новая папка\\lora"),
        ("gbk", "找不到指定的模块。"),
        ("gbk", "拒绝访问。"),
        ("gbk", "C:\\Users\\张伟\\model"),
        ("cp950", "找不到指定的模組。"),
        ("cp950", "存取被拒。"),
        ("cp932", "指定されたモジュールが見つかりません。"),
        ("cp932", "C:\\Users\\田中\\デスクトップ"),
        ("cp949", "지정된 모듈을 찾을 수 없습니다"),
        ("cp949", "D:\\바탕 화면\\lora"),
    ],
)
def test_a_few_words_in_a_code_page_leave_the_error_and_its_line(encodings, words):
    text = f"{FILLER}OSError: [WinError 126] {words}\n{FILLER}"
    for encoding in encodings.split():
        lines = decode(text.encode(encoding)).splitlines(keepends=True)
        assert lines.pop(40).startswith("OSError: [WinError 126] "), encoding
        assert "".join(lines) == FILLER * 2


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gbk", "'accelerate' 不是内部或外部命令，也不是可运行的程序\n或批处理文件。"),
        ("cp866", '"accelerate" не является внутренней или внешней\nкомандой, исполняемой программой.'),
        ("cp1251", "ImportError: DLL load failed: Файл подкачки слишком мал для завершения операции."),
        (
            "cp932",
            "'accelerate' は、内部コマンドまたは外部コマンド、\n操作可能なプログラムまたはバッチ ファイル",
        ),
        ("cp1252", "OSError: [WinError 126] Le module spécifié est introuvable"),
    ],
)
def test_a_translated_message_is_read_in_its_code_page(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text",
    [
        "FileNotFoundError: [WinError 2] \ufffd\ufffd\ufffd\ufffd\n",
        "│   ├── blobs",
        "\x1b[31mé\x1b[0m \x1b(B\x1b$B",
        "a~{b~}c +AGE-",
        "# coding: latin-1\né",
        "\b" * 50 + "1/2 é",
        FILLER * 300 + "Ошибка",
    ],
    ids=range(7),
)
def test_valid_utf8_is_never_refused_or_misread(text):
    assert decode(text.encode()) == text


def test_utf16_that_powershell_appended_to():
    assert decode(MIXED_SCRIPTS.encode("utf-16") * 2) == MIXED_SCRIPTS * 2


def test_a_damaged_byte_leaves_the_error():
    data = "训练开始 █████\n".encode() + b"ValueError: bad \xe8\xae value\n" + "找不到模块\n".encode()
    assert decode(data).splitlines()[1].startswith("ValueError: bad ")


def test_utf16_cut_in_mid_character():
    assert decode(MIXED_SCRIPTS.encode("utf-16")[:-1]).startswith(MIXED_SCRIPTS[:-1])


def test_the_zeros_that_a_crash_leaves_are_dropped():
    assert decode(FILLER.encode() + bytes(5000) + b"Killed\n") == f"{FILLER}Killed\n"


@pytest.mark.parametrize(
    "data",
    [
        random.Random(1).randbytes(4096),
        random.Random(2).randbytes(200),
        bytes(range(256)) * 8,
        b"%PDF-1.7\n",
        b"MZ\x90\0\3\0\0\0\4\0\0\0\xff\xff\0\0\xb8" + bytes(40) + b"\x0e\x1f\xba\x0e\0\xb4\x09\xcd",
    ],
    ids=range(5),
)
def test_binary_is_refused(data):
    with pytest.raises(BadInput, match="not text"):
        decode(data)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.binary(max_size=200))
def test_any_bytes_give_clean_text_or_a_refusal(data):
    try:
        text = decode(data)
    except BadInput:
        return
    assert b"\0" not in text.encode()
