import pytest

from fixbook_kb.logs.model import Role
from tests.kb.logs.test_read import NO_CV2, reading, texts

CODE = [
    'raise RuntimeError("CUDA out of memory")',
    'raise RuntimeError(\n    "No module named cv2; "\n    f"install {name} and try again"\n)',
    'if not ready: raise ValueError("invalid device ordinal")',
    "except torch.cuda.OutOfMemoryError as failure:",
    'assert has_gpu(), "Torch not compiled with CUDA enabled"',
    'logger.error(f"CUDA error: {failure}")',
    '-    raise OSError("No space left on device")',
    ">>> fail('DLL load failed')",
    "if (err == hipErrorOutOfMemory)",
    'if (status != hipSuccess) {\n    std::cerr << "HIP error: " << status;\n}',
    "case cudaErrorMemoryAllocation:",
    '```\nmove(tensor)\n# CUDA error: happens on the next line\nprint("done")\n```',
]


@pytest.mark.parametrize("code", CODE)
def test_code_is_neither_an_error_nor_prose(code):
    result = reading("I found this in the source", code)
    assert (result.errors, result.prose) == ((), "I found this in the source")
    assert {line.role for line in result.lines[1:]} == {Role.FRAME}


@pytest.mark.parametrize("code", CODE)
def test_the_error_below_code_is_the_root(code):
    assert [error.text for error in reading(code, NO_CV2).errors] == [NO_CV2]


@pytest.mark.parametrize("code", [CODE[0], "`if (err == hipErrorOutOfMemory)`"])
def test_code_in_a_sentence_is_no_quoted_error(code):
    assert reading(f"Why does the loader have {code} in it?").errors == ()


@pytest.mark.parametrize(
    "line",
    [
        "MIOpen(HIP): Error [Init] Not found (1)",
        "what():  HIP error: invalid device function (98)",
        "OutOfMemoryError('CUDA out of memory.')",
        "forward() got an unexpected keyword argument 'mask' (line 3)",
        "if (like me) you have an old card it stops (sometimes)",
        "for example (on Windows):",
        "raise the batch size (to 4)",
        "import failed",
    ],
)
def test_messages_and_sentences_that_start_like_code_are_none(line):
    assert texts(reading(line), Role.FRAME) == []
