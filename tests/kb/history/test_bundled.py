"""The shipped tables, against changes that are known from the projects' own notes and from real reports."""

import pytest

from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.history import History, Scene, missing_name
from tools.history.projects import PROJECTS, read_projects

HISTORY = History()


def judge(message, **scene):
    return HISTORY.judge(missing_name(message), Scene(**scene))


@pytest.mark.parametrize(
    ("message", "project", "below"),
    [
        ("cannot import name 'cached_download' from 'huggingface_hub'", "huggingface-hub", "0.26"),
        ("cannot import name 'HfFolder' from 'huggingface_hub'", "huggingface-hub", "1.0"),
        ("No module named 'torchvision.transforms.functional_tensor'", "torchvision", "0.17"),
        ("No module named 'torch._six'", "torch", "2.0"),
        ("module 'numpy' has no attribute 'float'.", "numpy", "1.24"),
        ("module 'numpy' has no attribute 'float_'", "numpy", "2.0"),
        ("module 'PIL.Image' has no attribute 'ANTIALIAS'", "pillow", "10.0"),
        ("'FreeTypeFont' object has no attribute 'getsize'", "pillow", "10.0"),
        ("'ImageDraw' object has no attribute 'textsize'", "pillow", "10.0"),
        ("No module named 'moviepy.editor'", "moviepy", "2.0.0"),
        ("Client.__init__() got an unexpected keyword argument 'proxies'", "httpx", "0.28"),
        ("No module named 'pytorch_lightning.utilities.distributed'", "pytorch-lightning", "2.0"),
        ("cannot import name 'Undefined' from 'pydantic.fields'", "pydantic", "2.0"),
        ("No module named 'diffusers.models.unet_2d_condition'", "diffusers", "0.29"),
        ("cannot import name 'shard_checkpoint' from 'transformers.modeling_utils'", "transformers", "4.47"),
        ("cannot import name 'AdamW' from 'transformers'", "transformers", "4.50"),
        ("module 'torchaudio' has no attribute 'list_audio_backends'", "torchaudio", "2.9"),
        ("cannot import name 'simps' from 'scipy.integrate'", "scipy", "1.14"),
        ("Image.__init__() got an unexpected keyword argument 'source'", "gradio", "3.51"),
    ],
)
def test_a_name_that_left(message, project, below):
    skew = judge(message, involved=(project,))
    assert (skew.project, skew.verdict, skew.below) == (project, "gone", below)


@pytest.mark.parametrize(
    ("message", "project", "series"),
    [
        ("cannot import name 'EncoderDecoderCache' from 'transformers'", "transformers", "4.43"),
        (
            "cannot import name 'Qwen2_5_VLForConditionalGeneration' from 'transformers'",
            "transformers",
            "4.49",
        ),
        ("cannot import name 'FluxPipeline' from 'diffusers'", "diffusers", "0.30"),
        ("LoraConfig.__init__() got an unexpected keyword argument 'use_dora'", "peft", "0.9"),
        ("module 'torch' has no attribute 'float8_e4m3fn'", "torch", "2.1"),
        ("module 'torch.nn' has no attribute 'RMSNorm'", "torch", "2.4"),
        ("module 'torch.library' has no attribute 'custom_op'", "torch", "2.4"),
        ("No module named 'numpy.exceptions'", "numpy", "1.25"),
        ("module 'PIL.Image' has no attribute 'Resampling'", "pillow", "9.1"),
        ("cannot import name 'field_validator' from 'pydantic'", "pydantic", "2.0"),
        ("cannot import name 'builder' from 'google.protobuf.internal'", "protobuf", "3.20"),
    ],
)
def test_a_name_that_came(message, project, series):
    skew = judge(message)
    assert (skew.project, skew.verdict) == (project, "too-old")
    assert skew.sentence.endswith(f" {series}.")


def test_comfyui_passes_a_keyword_to_an_add_ons_old_copy():
    message = "forward_orig() got an unexpected keyword argument 'attn_mask'"
    assert judge(message, app="comfyui", caller="comfyui").verdict == "stale-copy"


def test_a_bare_function_is_looked_for_beyond_the_frames_only_if_its_name_is_telling():
    message = "MessageToDict() got an unexpected keyword argument 'including_default_value_fields'"
    assert judge(message, app="comfyui").project == "protobuf"
    assert judge("load_model() got an unexpected keyword argument 'device'", app="a1111") is None


def test_without_an_app_a_common_module_name_is_nobodys():
    assert judge("No module named 'dataset'") is None
    assert judge("No module named 'comfy_api'").project == "comfyui"


def test_another_package_under_google_is_not_protobufs():
    assert judge("No module named 'google.generativeai'") is None


def test_every_table_can_be_rebuilt_and_every_app_is_known():
    assert HISTORY.tables.keys() == read_projects(PROJECTS).keys()
    assert {name for name, table in HISTORY.tables.items() if table.heading.is_app} <= {
        profile.id for profile in bundled_apps()
    }


def test_a_leftover_folder_of_a_later_module_does_not_hide_that_the_app_is_old():
    message = "cannot import name 'io' from 'comfy_api.latest' (unknown location)"
    skew = judge(message, app="comfyui", installed={"comfyui": "0.3.18"})
    assert (skew.verdict, skew.at_least) == ("too-old", "0.3.48")


def test_a_function_that_the_app_never_had_refuses_its_own_call():
    message = "timed_run() takes 9 positional arguments but 10 were given"
    assert judge(message, app="comfyui", caller="comfyui").verdict == "stale-copy"
    assert judge(message, app="comfyui") is None


def test_a_strangers_version_of_the_apps_class_is_behind():
    def verdict(owner):
        skew = judge(f"'{owner}' object has no attribute 'hook_mode'", app="comfyui", caller="comfyui")
        return skew and skew.verdict

    assert (verdict("TideModelPatcher"), verdict("TideTable")) == ("stale-copy", None)


def test_a_name_that_an_addon_misses_in_utils_is_not_held_against_the_app():
    assert judge("cannot import name 'tide_table' from 'utils'", app="comfyui") is None
