"""Going through the model folders."""

import os

import pytest

from fixbook.doctor.probes.models import model_files
from fixbook.doctor.probes.survey import Survey
from tests.bot.doctor.installs import VAE, lora, put, safetensors
from tests.bot.doctor.machines import posix_only, write


def problems(folder, survey=None):
    return {
        each["path"]: each["problem"] for each in model_files(folder, survey or Survey(folder))["bad_models"]
    }


def test_a_lora_among_checkpoints_is_misplaced_and_a_checkpoints_own_vae_is_not(tmp_path):
    put(tmp_path / "models/Stable-diffusion/a/style.safetensors", safetensors(lora(768)))
    put(tmp_path / "models/Stable-diffusion/base.vae.safetensors", safetensors(VAE))
    put(tmp_path / "models/Stable-diffusion/._base.safetensors", b"\0\5\26\7")
    assert problems(tmp_path) == {"models/Stable-diffusion/a/style.safetensors": "misplaced"}


def test_the_folders_in_extra_model_paths(tmp_path):
    text = "#off:\n#  base_path: x\nother:\n    base_path: shared/ # here\n    loras: |\n        Lora\n        More\n"
    write(tmp_path / "extra_model_paths.yaml", text)
    put(tmp_path / "shared/More/a.safetensors", b"")
    assert problems(tmp_path) == {"shared/More/a.safetensors": "empty"}


@posix_only
def test_link_loops_are_noted_and_the_rest_goes_on(tmp_path):
    loras = put(tmp_path / "models/loras/z.safetensors", b"").parent
    (loras / "back").symlink_to(tmp_path / "models")
    (loras / "itself").symlink_to(loras / "itself")
    (loras / "gone.safetensors").symlink_to(tmp_path / "gone")
    os.mkfifo(loras / "pipe.safetensors")
    survey = Survey(tmp_path)
    assert problems(tmp_path, survey) == {
        "models/loras/gone.safetensors": "dead-link",
        "models/loras/z.safetensors": "empty",
    }
    assert {(each["path"], each["why"]) for each in survey.skipped} == {
        ("models/loras/back", "loop"),
        ("models/loras/itself", "loop"),
    }


def test_an_unreadable_folder_is_noted(tmp_path):
    # Permissions do not stop root, whom containers run tests as.
    def scandir(path, real=os.scandir):
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return real(path)

    put(tmp_path / "models/locked/a.ckpt", b"")
    put(tmp_path / "models/vae/b.ckpt", b"")
    survey = Survey(tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "scandir", scandir)
        assert problems(tmp_path, survey) == {"models/vae/b.ckpt": "empty"}
    assert survey.skipped == [{"path": "models/locked", "why": "unreadable"}]
