"""Reports without an error line. All are model-written."""

import pytest

from tests.library import ids, own_book, write_case


@pytest.mark.parametrize(
    ("text", "case"),
    [
        ("启动的时候说显卡驱动太旧了，是NVIDIA的卡", "nvidia-driver-too-old"),
        ("两个训练不能同时跑，第二个说端口被占用29500", "rendezvous-port-in-use"),
        ("ディスクの空き容量がなくてモデルを保存できません", "disk-full"),
        ("В контейнере докер не видно видеокарту, а на хосте она работает", "container-gpu-not-exposed"),
        ("Durante el entrenamiento la pérdida se vuelve nan", "nan-loss"),
        ("O Windows diz que o arquivo de paginação é muito pequeno", "windows-paging-file-too-small"),
        ("Die Oberfläche öffnet sich nicht, wenn mein Proxy oder VPN an ist", "proxy-blocks-localhost"),
    ],
)
def test_a_description_in_another_language_finds_its_case(book, text, case):
    assert ids(book.ask(text))[:1] == [case]


def test_a_gloss_is_never_sure_and_never_quoted(book):
    answer = book.ask("跑图的时候提示 CUDA 显存不足")
    assert (answer.verdict, ids(answer)[0]) == ("possible", "cuda-out-of-memory")
    assert not any(
        "out of memory" in each for each in answer.matches[0].model_dump_json(include={"evidence"}).split('"')
    )


@pytest.mark.parametrize(
    "text",
    [
        "The GGUF loader node has an ugly colour and its title is in lower case",
        "With my GGUF model the people in the video walk backwards",
        "FluxGym sorts my pictures by name rather than by date",
    ],
)
def test_a_name_alone_is_no_reason_to_guess(book, text):
    assert ids(book.ask(text)) == []


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("It worked last week and now I get this, what can I do?", "match"),
        ("The seed box jumps back whenever I type a number into it", "possible"),
    ],
)
def test_a_warning_is_the_subject_only_where_the_writer_points_at_it(book, words, verdict):
    warning = (
        "WARNING[XFORMERS]: xFormers can't load C++/CUDA extensions. xFormers was built for:\n"
        "    PyTorch 2.1.2+cu121 with CUDA 1201 (you have 2.4.0+cu121)"
    )
    assert book.ask(f"{words}\n{warning}").verdict == verdict


def test_an_own_case_in_another_language_is_found_in_that_language(tmp_path):
    write_case(tmp_path, symptoms=["La tetera se apaga sola y el agua nunca se calienta"])
    assert ids(own_book(tmp_path).ask("Mi tetera se apaga sola y el agua no se calienta")) == ["kettle-empty"]
