import pytest

from fixbook_kb.logs.redact import redact_here


@pytest.mark.parametrize(
    ("text", "private"),
    [
        (r"C:\Users\Jane Doe\sd\x.py", "Doe"),
        ("\x1b[31mC:\\\\Users\\\\Иван\\\\x", "Иван"),
        ("/home/jane/x /Users/jane /mnt/c/Users/jane/x", "jane"),
        ("hf_" + "aB1" * 12, "aB1"),
        ("--gradio-auth jane:hunter2", "hunter2"),
        ("['--wandb_api_key', '0123abcd']", "0123abcd"),
        ("https://jane:hunter2@example.com/x", "hunter2"),
        ("https://example.com/x?token=0123abcd&a=1", "0123abcd"),
        ('"huggingface_token": "0123abcd"', "0123abcd"),
        ("mail jane@example.com", "jane"),
        ("https://0123abcd.gradio.live", "0123abcd"),
    ],
)
def test_private_things_are_removed(text, private):
    assert private not in redact_here(text)


def test_what_explains_an_error_is_kept():
    text = (
        "hf_hub_download_with_retries --keep_tokens 1 token=None http://127.0.0.1:7860 opencv 4.10.0.84 a@b"
    )
    assert redact_here(text) == text
