"""Model files, by their headers."""

import io
import pickle
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook.doctor.probes.headers import read_header
from tests.bot.doctor.installs import VAE, checkpoint, gguf, lora, safetensors

WHOLE = {".safetensors": safetensors(lora(768)), ".gguf": gguf()}
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def header(data, suffix=".safetensors"):
    return read_header(io.BytesIO(data), suffix)


def zipped():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("archive/data.pkl", "x" * 999)
    return file.getvalue()


@pytest.mark.parametrize(
    ("shapes", "kind", "family"),
    [
        (lora(768), "lora", "sd1"),
        (lora(2048), "lora", "sdxl"),
        ({"lora_unet_double_blocks_0_img_attn_proj.lora_down.weight": [4, 8]}, "lora", "flux"),
        ({"diffusion_model.double_blocks.0.img_mlp.fc1.lora_A.weight": [4, 8]}, "lora", None),
        (checkpoint(2048), "checkpoint", "sdxl"),
        ({"double_blocks.0.img_attn.proj.weight": [8, 8]}, "diffusion-model", "flux"),
        (VAE, "vae", None),
        ({"encoder.block.0.layer.0.SelfAttention.k.weight": [8, 8]}, "text-encoder", None),
        ({"conv_first.weight": [8, 8]}, None, None),
    ],
)
def test_what_a_file_is_whatever_its_notes_say(shapes, kind, family):
    data = safetensors(shapes, {"notes": 'merged with "x.lora_down.weight" of joint_blocks'})
    assert header(data)[:3] == (None, kind, family)


@pytest.mark.parametrize(
    ("data", "suffix", "problem"),
    [
        (b"", ".ckpt", "empty"),
        (POINTER, ".pth", "pointer"),
        (b"\n<!DOCTYPE html><html>" + b" " * 999, ".safetensors", "web-page"),
        (b"Invalid username or password.", ".safetensors", "web-page"),
        (bytes(999), ".safetensors", "damaged"),
        (WHOLE[".safetensors"] + b"more", ".safetensors", "damaged"),
        (zipped(), ".safetensors", "other-format"),
        (zipped()[:900], ".ckpt", "cut-off"),
        (zipped(), ".ckpt", None),
        (pickle.dumps({"old": "format"}, 2), ".ckpt", None),
        (gguf(), ".gguf", None),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_is_wrong_with_a_file(data, suffix, problem):
    assert header(data, suffix).problem == problem


@pytest.mark.parametrize("suffix", WHOLE)
def test_a_download_that_stops_anywhere_is_cut_off(suffix):
    lengths = range(1, len(WHOLE[suffix]) - 32, 7)  # GGUF's padding is not counted.
    assert {header(WHOLE[suffix][:length], suffix).problem for length in lengths} == {"cut-off"}


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(list(WHOLE)), st.integers(0, 300), st.binary(min_size=1, max_size=12))
def test_any_damage_gets_a_verdict_that_fits_in_a_report(suffix, place, noise):
    data = WHOLE[suffix][:place] + noise + WHOLE[suffix][place + len(noise) :]
    found = header(data, suffix)
    assert found.expected is None or (found.problem == "cut-off" and len(data) < found.expected < 2**50)
