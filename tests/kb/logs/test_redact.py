import json
import shutil
import string
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fixbook_kb
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.read import read
from fixbook_kb.logs.redact import redact, redact_here, secrets_in
from tests.support import missing

# Credentials are put together here, so that no scanner takes this file for a leak.
BODY = "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Pg0YaUe"
HEX = "9f3a7c1e5b8d2046" * 2
CREDENTIALS = [
    ("hf_{}", "Hugging Face token"),
    ("hf\\_{}", "Hugging Face token"),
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
    ("npm_{}", "API key"),
    ("sk_live_{}", "API key"),
    ("dckr_pat_{}", "API key"),
    ("newvendor_live_{}", "API key"),
    ("https://hooks.slack.com/services/T01/B02/{}", "Slack webhook"),
    ("Cookie: theme=dark; sid={}", "cookie"),
    ("'Set-Cookie': 'auth={}; Path=/'", "cookie"),
    ("<apiKey>{}</apiKey>", "password or key"),
    ('<add key="ClearTextPassword" value="{}" />', "password or key"),
    ("curl -sS -u jo:{} https://example.com", "password"),
    ("curl --user 'jo:a {}'", "password"),
    ("FAL_KEY={}", "password or key"),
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
        ("on https://abc.gradio.live", "on https://<private>.gradio.live"),
        ("http://192.0.2.1:7860", "http://<address>:7860"),
        ("ssh://maria@box/x", "ssh://<user>@box/x"),
        (
            r"C:\Users\maria\a, D:\Maria\maria_v2.pt on MARIA-PC",
            r"C:\Users\<user>\a, D:\<user>\<user>_v2.pt on <user>-PC",
        ),
        ("/home/ubuntu/a on Ubuntu 22.04", "/home/<user>/a on Ubuntu 22.04"),
        (
            "/home/ein/site-packages/ein/a.py: einops, torch.ein",
            "/home/<user>/site-packages/ein/a.py: einops, torch.ein",
        ),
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
        "usage: train.py [--token TOKEN] [--hub_token HUB_TOKEN] [--gradio-auth GRADIO_AUTH] --api-key API_KEY",
        "set HF_TOKEN=your_token_here",
        "http://127.0.0.1:8188 and http://0.0.0.0:7860",
        "docker run -u 1000:1000 app, python -u C:/sd/main.py",
        "Loading sdxl_juggernautXLv9Rdphoto2Lightning and undefined symbol: _ZN2at4_ops5zeros4callEN3c108ArrayRefINS2_6SymIntEEE",
        "version: f2.0.1v1.10.1-previous-669-gdfdcbab685e57677014f05a3309b48cc87383167",
        "pip install hf_transfer\nModuleNotFoundError: No module named 'x'",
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


@pytest.mark.parametrize("cut", range(1, 37))
@pytest.mark.parametrize("margin", ["", "    "])
def test_a_token_wrapped_over_two_lines_goes_whole(cut, margin):
    token = f"hf_{BODY}"
    text = f"ValueError: bad token {token[:cut]}\n{margin}{token[cut:]} was refused"
    assert redact(text) == f"ValueError: bad token <secret>\n{margin}<secret> was refused"
    assert secrets_in(text) == ("Hugging Face token",)


def test_a_long_key_wrapped_over_three_lines_goes_whole():
    assert redact(f"key sk-proj-{BODY}\n{BODY}\n{BODY}.\nDone") == "key <secret>\n<secret>\n<secret>.\nDone"


@pytest.mark.parametrize(
    "below",
    ["Traceback", "OSError: no", "82a973c04367123ae98bd9abdf80d9eda9b910e2", "2.4.0+cu121", "RTX4090"],
)
@pytest.mark.parametrize("token", [f"hf_{BODY}", f"sk-{BODY}"])
def test_the_line_below_a_whole_token_stays(token, below):
    assert redact(f"using {token}\n{below}") == f"using <secret>\n{below}"


def test_this_machines_own_secrets_and_name_need_no_pattern(monkeypatch):
    monkeypatch.setenv("HOME", "/srv/people/maria")
    monkeypatch.setenv("SHOP_KEY", "plain words only")
    text = "\x1b[31m/srv/people/maria/sd\x1b[0m, /data/maria, plain words only"
    assert redact_here(text) == "~/sd, /data/<user>, <secret>"


def test_the_oldest_python_of_the_doctor_redacts_alike():
    python = shutil.which("python3.8") or missing("Python 3.8")
    text = "\n".join(template.format(BODY) for template, _ in CREDENTIALS) + "\n/home/maria/a maria a@b.org"
    program = (
        "import json, sys; from fixbook_kb.logs import masks, redact;"
        "[m.pattern.compiled for m in masks.CREDENTIALS + masks.PEOPLE], masks.KEY_BLOCK.compiled;"
        "print(json.dumps(redact.redact(sys.stdin.read())))"
    )
    root = Path(fixbook_kb.__file__).parents[1]
    done = subprocess.run(
        [python, "-BS", "-c", program], cwd=root, input=text, capture_output=True, text=True, check=True
    )
    assert json.loads(done.stdout) == redact(text)
