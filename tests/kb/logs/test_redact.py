import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.read import read
from fixbook_kb.logs.redact import redact, secrets_in

# Credentials are put together here, so that no scanner takes this file for a leak.
BODY = "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Pg0YaUe"
HEX = "9f3a7c1e5b8d2046" * 2
CREDENTIALS = [
    ("hf_{}", "Hugging Face token"),
    ("ghp_{}", "GitHub token"),
    ("github_pat_11AB_{}", "GitHub token"),
    ("ghs_123456_eyJhbGciOiJSUzI1NiJ9.eyJpc3MiOiJ4In0.{}", "GitHub token"),
    ("sk-{}", "API key"),
    ("sk-proj-a_b-{}", "API key"),
    ("MTA5ODc2NTQzMjEwOTg3NjU0Mw.GaBcDe.{}", "Discord token"),
    ("https://discord.com/api/webhooks/1234/{}", "Discord webhook"),
    ("wandb_v1_{}", "Weights & Biases key"),
    ("Authorization: Bearer {}", "access token"),
    ("'authorization': 'Basic {}'", "access token"),
    ("https://jo:{}@example.com/repo.git", "password"),
    ("https://civitai.com/api/download/models/1?type=Model&token={}", "password or key"),
    ("--wandb_api_key {}", "password or key"),
    ("'--huggingface_token', '{}'", "password or key"),
    ("--gradio-auth jo:{}", "password or key"),
    ('"wandb_api_key": "{}"', "password or key"),
    ("AWS_SECRET_ACCESS_KEY={}", "password or key"),
    ("password: {}", "password or key"),
]


@pytest.mark.parametrize(("template", "kind"), CREDENTIALS)
def test_a_credential_is_masked_and_named(template, kind):
    text = f"using {template.format(BODY)} now"
    assert BODY[-12:] not in redact(text)
    assert redact(text).endswith(" now")
    assert kind in secrets_in(text)
    assert secrets_in(redact(text)) == ()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"C:\Users\maria\venv", r"C:\Users\<user>\venv"),
        (r'File "c:\users\Maria de la Cruz\a.py"', r'File "c:\users\<user>\a.py"'),
        (r"'C:\\Users\\O'Neil\\x'", r"'C:\\Users\\<user>\\x'"),
        (r"PS C:\Users\Maria Cruz> python", r"PS C:\Users\<user>> python"),
        (r"it is in C:\Users\maria and it fails", r"it is in C:\Users\<user> and it fails"),
        (r"C:\Users\MARIAC~1\AppData", r"C:\Users\<user>\AppData"),
        ("file:///C:/Users/Maria%20Cruz/x", "file:///C:/Users/<user>/x"),
        (r"D:\Users\Иван Петров\sd", r"D:\Users\<user>\sd"),
        (r"C:\Users\张伟\sd", r"C:\Users\<user>\sd"),
        ("/mnt/c/Users/maria/sd", "/mnt/c/Users/<user>/sd"),
        (r"\\wsl$\Ubuntu\home\maria\sd", r"\\wsl$\Ubuntu\home\<user>\sd"),
        ("PATH=/home/maria/bin:/home/jo:/usr/bin", "PATH=/home/<user>/bin:/home/<user>:/usr/bin"),
        ("/Users/maria.cruz/sd", "/Users/<user>/sd"),
        ("/run/media/maria/disk", "/run/media/<user>/disk"),
        ("/tmp/torchinductor_maria/a.py", "/tmp/torchinductor_<user>/a.py"),
        ("(venv) maria@box:~/sd$ ls", "(venv) <user>:~/sd$ ls"),
        ("[maria@box sd]$ ls", "[<user> sd]$ ls"),
        ("maria@Marias-MacBook-Pro sd % ls", "<user> sd % ls"),
        ("maria@BOX MINGW64 /d/sd", "<user> MINGW64 /d/sd"),
        ("write to maria.cruz+sd@mail.example.org.", "write to <email>."),
        (f"wandb login {HEX}12345678", "wandb login <secret>"),
        ("AKIA" + "IOSFODNN7EXAMPLE", "<secret>"),
        ('password = "two words"', 'password = "<secret>"'),
    ],
)
def test_what_names_a_person_is_masked(text, expected):
    assert redact(text) == expected
    assert redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "torch==2.3.1+cu118, driver 31.0.15.5222, ROCm 6.2.41133-dd7f95766",
        "`fa3F@0.0.0` is not supported, nor `flshattF@v2.5.7` or fa2F@2.5.7-pt",
        "Commit hash: 82a973c04367123ae98bd9abdf80d9eda9b910e2",
        "git+https://github.com/huggingface/diffusers.git@8600b4c and git@github.com:a/b.git",
        "hf_hub_download(repo, token=hf_token, use_auth_token=True)",
        "--max_token_length 225 --tokenizer_cache_dir cache --keep_tokens 1 --class_token person",
        "update token length: 225, pad_token: <|endoftext|>, eos_token_id=49407",
        "KeyError: 'model.diffusion_model.input_blocks.0.0.weight'",
        "Invalid username or password. Token is required (`token=True`)",
        "Password:",
        r"C:\Users\Public\models and /Users/Shared/models",
        "https://api.github.com/users/octocat and https://example.com/home/page",
        "The procedure entry point ?dtype@TensorOptions@c10@@QEBA could not be located",
        "icon@2x.png, python@3.10, task-specific-adapter-weights-for-everything",
    ],
)
def test_what_a_diagnosis_needs_survives(text):
    assert redact(text) == text


def test_a_private_key_goes_and_its_lines_stay():
    label = "OPENSSH PRIVATE KEY-----"
    text = f"-----BEGIN {label}\n{BODY}{BODY}\n{BODY}\nab==\n-----END {label}\nValueError: x\n"
    assert (
        redact(text) == f"-----BEGIN {label}\n<secret>\n<secret>\n<secret>\n-----END {label}\nValueError: x\n"
    )
    assert secrets_in(text) == ("private key",)


def test_names_and_addresses_are_no_credentials():
    assert secrets_in("/home/maria/x maria@example.org") == ()


PIECES = st.sampled_from(
    [
        *(template.format(BODY) for template, _ in CREDENTIALS),
        *["C:\\Users\\", "/home/", "jo", "a@b.org", "@", "token=", "password=", "--token ", "://", ":~$ "],
        *" \n\r\"'\\/:İ",
    ]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PIECES, max_size=8).map("".join))
def test_redacting_again_changes_nothing_and_lines_stay(text):
    once = redact(text)
    assert redact(once) == once
    assert once.count("\n") == text.count("\n")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    secret=st.text(string.ascii_letters + string.digits, min_size=30, max_size=40).map("7Q{}".format),
    template=st.sampled_from([template for template, _ in CREDENTIALS]),
    setting=st.sampled_from(
        [
            "{}",
            "I ran it with {} and it broke",
            "[rank0]: ValueError: bad {}",
            "\x1b[31m{}\x1b[0m",
            '  File "a.py", line 1, in f\n    login({})\nOSError: no',
            "12:00:00-000000 ERROR    Refused\n                         {}",
            "x " * 845 + "{} " + "y " * 900,
            "50%|██ | 1/2 [00:01<00:01, 1it/s]\r{}",
        ]
    ),
)
def test_a_planted_secret_never_reaches_a_reading(secret, template, setting):
    reading = read(collect(text=setting.format(template.format(secret))))
    assert secret[:16] not in repr(reading)
    assert secret[-16:] not in repr(reading)
    assert reading.secrets
