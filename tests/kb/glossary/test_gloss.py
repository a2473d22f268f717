import random
from typing import get_args

import pytest

from fixbook_kb.glossary import in_english
from fixbook_kb.glossary.gloss import GLOSSARY
from fixbook_kb.glossary.languages import Language, language_of


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("RTX3060显存不足", "rtx3060 out of memory"),
        ("顯存不夠", "out of memory"),
        ("ＬｏＲＡが見つかりません", "lora not found"),
        ("Чёрные картинки после обновления", "black images after update"),
        ("La instalación de torch falla", "install torch fails"),
        ("O treino não inicia", "training will not start"),
        ("Der Zertifikatsfehler kommt beim Herunterladen", "certificate error when download"),
        ("No encuentro el archivo modelo_final.safetensors", "not found file modelo_final.safetensors"),
    ],
)
def test_words_become_english_and_names_stay(text, english):
    assert in_english(text) == english


@pytest.mark.parametrize(
    "text",
    [
        "No error, so do as I say",
        "The café of El Paso has no GPU",
        "RuntimeError: no kernel image is available",
        "Le modèle ne charge pas",
        "",
    ],
)
def test_english_and_unknown_languages_stay_as_they_are(text):
    assert in_english(text) == text


def test_each_line_has_its_own_language():
    assert in_english("安装失败\nERROR: Failed") == "install fails\nERROR: Failed"


def test_each_row_has_a_cell_for_each_language_in_its_script():
    rows = [line.split("|") for line in GLOSSARY.read_text("utf-8").splitlines() if line[:1] not in ("", "#")]
    assert {len(row) for row in rows} == {1 + len(get_args(Language))}
    assert {language_of(row[3]) for row in rows if row[3].strip()} == {"ru"}
    assert {language_of(row[1]) for row in rows if row[1].strip()} == {"zh"}


def test_any_text_keeps_its_number_of_lines():
    dice = random.Random(1)
    pieces = [*"显存ロードнеß\u0301\ud800\u2028\x85İ㍿ \n.", " der ", " und ", " não ", " que ", "a" * 500]
    for _ in range(300):
        text = "".join(dice.choices(pieces, k=30))
        assert in_english(text).count("\n") == text.count("\n")
