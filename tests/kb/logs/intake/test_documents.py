"""Workflows and configs in a report."""

import json
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixbook_kb.environment.findings.install import flaws
from fixbook_kb.environment.model import Gpu
from fixbook_kb.environment.readers.documents import read_documents
from fixbook_kb.limits import MAX_CONFIG_BYTES, MAX_WORKFLOW_BYTES
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.problems import BadInput, LimitExceeded
from tests.workflows import (
    ADDRESS,
    AI_TOOLKIT,
    AS_RUN,
    KOHYA,
    NODE_MAP,
    SUBGRAPH,
    WORKFLOW,
    as_json,
    core,
    editor,
    node,
    png,
)

SAVED = as_json(WORKFLOW)
SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(*contents):
    report = collect(files=[("file", each.encode() if isinstance(each, str) else each) for each in contents])
    assert not any(part.text for part in report.parts), "none of it is left to be read as a log"
    return read_documents(report)


def test_a_workflow_gives_what_its_active_nodes_need_and_no_prompt():
    found = read(SAVED)
    workflow = found.workflow
    assert found.app == "comfyui"
    assert [(pack.name, pack.nodes) for pack in workflow.packs] == [
        ("ComfyUI-Loom", ["LoomWeaver"]),
        ("comfyui-fine", ["FineTuner"]),
    ]
    assert [(model.name, model.folder, model.address) for model in workflow.models] == [
        ("private-base.safetensors", "checkpoints", None),
        ("loom_vae.safetensors", "vae", ADDRESS),
    ]
    assert workflow.unplaced == ["KilnFire"]
    assert "marta" not in found.model_dump_json().lower()


@pytest.mark.parametrize(
    "content",
    [
        as_json(WORKFLOW, indent=2).replace(b"\n", b"\r\n"),
        as_json(WORKFLOW, sort_keys=True),
        SAVED.decode().encode("utf-16"),
        png((b"tEXt", b"prompt\0" + as_json(AS_RUN)), (b"tEXt", b"workflow\0" + SAVED)),
        png((b"iTXt", b"workflow\0\0\0en\0\0" + SAVED)),
        png((b"iTXt", b"workflow\0\1\0\0\0" + zlib.compress(SAVED))),
        png((b"zTXt", b"workflow\0\0" + zlib.compress(SAVED))),
        png((b"comf", b"workflow\0" + SAVED)),
        b"RIFF\0\0\0\0WEBPEXIF\0\0workflow:" + SAVED + b"\0",
    ],
    ids=range(9),
)
def test_every_form_gives_the_same(content):
    assert read(content) == read(SAVED)


def test_the_managers_map_names_the_packs_of_a_workflow_as_it_was_run():
    assert read(as_json(AS_RUN)).workflow.packs == []
    workflow = read(as_json(NODE_MAP), as_json({"prompt": AS_RUN})).workflow
    [pack] = workflow.packs
    assert (pack.repository, pack.nodes) == (
        "potter/ComfyUI-Kiln",
        ["KilnFire", "Power Lora Loader (potter)"],
    )
    assert workflow.unplaced == []
    assert [model.name for model in workflow.models] == ["private-base.safetensors"]


def test_a_file_that_is_set_on_a_subgraph_replaces_the_one_inside():
    wired = [{"name": "vae_name", "widget": {}, "link": 1}]
    inside = {"subgraphs": [{"id": SUBGRAPH, "nodes": [core(1, "VAELoader", "old.pt", inputs=wired)]}]}
    for values, expected in ((["new.pt"], "new.pt"), ([], "old.pt")):
        workflow = read(as_json(editor(node(1, SUBGRAPH, *values), definitions=inside))).workflow
        assert [model.name for model in workflow.models] == [expected]


def test_a_strangers_address_and_a_pack_name_that_is_no_name_are_dropped():
    listed = [{"name": "a.pt", "url": "https://files.example.net/a.pt"}]
    workflow = read(as_json(editor(node(1, "ALoader", "a.pt", cnr_id="x; echo", models=listed)))).workflow
    assert (workflow.packs, workflow.models[0].address) == ([], None)


@pytest.mark.parametrize("graph", [SAVED.decode(), SAVED.decode()[:900]], ids=["whole", "cut"])
def test_the_workflow_in_comfyuis_error_report_is_taken_out_of_the_log(graph):
    [part] = collect(text=f"RuntimeError: no\n## Attached Workflow\n```\n{graph}\n```\nPlease help").parts
    assert part.text == "RuntimeError: no\n## Attached Workflow\n```\n\n```\nPlease help"
    assert bool(part.documents) == (len(graph) > 900)


def test_a_damaged_workflow_is_named_and_does_not_spoil_the_log():
    with pytest.raises(BadInput, match=r"flow\.json: The workflow is damaged"):
        collect(files=[("flow.json", SAVED[:-9])])
    assert "damaged" in collect(text="KeyError: 1", files=[("flow.json", SAVED[:-9])]).notices[0]


def test_past_a_limit_comes_a_refusal():
    padded = SAVED + b" " * MAX_WORKFLOW_BYTES
    long_config = (KOHYA + "seed = 1\n" * (MAX_CONFIG_BYTES // 9)).encode()
    for content in (padded, png((b"zTXt", b"workflow\0\0" + zlib.compress(padded))), long_config):
        with pytest.raises(LimitExceeded, match=r"limit of \d MB"):
            collect(files=[("file", content)])


def test_what_is_kept_of_a_huge_workflow_is_small_and_says_so():
    nodes = [
        node(n, f"Loader{n}", f"{n}.pt", **({"cnr_id": f"pack{n}"} if n % 2 else {})) for n in range(2000)
    ]
    workflow = read(as_json(editor(*nodes))).workflow
    assert workflow.is_partial
    assert len(workflow.model_dump_json()) < 15_000


@pytest.mark.parametrize(
    ("text", "app", "settings"),
    [
        (KOHYA, "kohya_ss", {"network_dim": "32", "mixed_precision": "fp16", "cache_latents": "true"}),
        (f"```yaml\n{AI_TOOLKIT}```".replace(": ", ":\xa0"), "ai-toolkit", {"batch_size": "1"}),
        (AI_TOOLKIT, "ai-toolkit", {"batch_size": "1"}),
        (
            '{"training_method": "LORA", "base_model_name": "marta/base"}',
            "onetrainer",
            {"training_method": "lora"},
        ),
        (
            '{"--model_family": "flux", "--data_backend_config": "marta.json"}',
            "simpletuner",
            {"model_family": "flux"},
        ),
        ("[[datasets]]\nimage_directory = 'marta'\nnum_repeats = 2", "musubi-tuner", {}),
    ],
)
def test_a_config_gives_its_app_and_settings_and_nothing_private(text, app, settings):
    found = read(text)
    assert (found.app, found.config.settings, flaws(found)) == (app, settings, [])
    assert "marta" not in found.model_dump_json().lower()


@pytest.mark.parametrize(
    "text",
    [
        KOHYA + "ValueError: no images",
        KOHYA + "it stops after one step",
        "batch_size: 1\nenable_bucket: True\nnum_repeats: 10\nimage_dir: img",
        '{"error": "bad", "node_errors": {"4": {"class_type": "KSampler", "errors": []}}}',
        '{"name": "kiln", "version": "1.0"}',
    ],
)
def test_other_text_stays_as_it_is(text):
    [part] = collect(text=text).parts
    assert (part.text, part.documents) == (text, ())


def test_a_config_that_is_quoted_in_a_message_gives_its_facts():
    assert read_documents(collect(text=f"It stops.\n```toml\n{KOHYA}```")).config == read(KOHYA).config


@pytest.mark.parametrize(
    ("lines", "flaw"),
    [
        ("random_crop = true", "config-cached-latents"),
        ("cache_text_encoder_outputs = true\nshuffle_caption = true", "config-cached-captions"),
        ("full_bf16 = true", "config-precision"),
        ("full_fp16 = true", None),
        ("lr_scheduler = 'constant'\nlr_warmup_steps = 100", "config-warmup"),
        ("lr_scheduler = 'constant'\nlr_warmup_steps = 0", None),
        ("persistent_data_loader_workers = true\nmax_data_loader_n_workers = 0", "config-workers"),
        ("fused_backward_pass = true\noptimizer_type = 'AdamW'", "config-fused"),
        ("enable_bucket = true\nresolution = [1024, 1536]\nmax_bucket_reso = 1024", "config-bucket"),
        ("enable_bucket = true\nresolution = 1024\nmax_bucket_reso = 1000", None),
        (r'output_dir = "D:\new"', "config-backslashes"),
        (r'output_dir = "D:\\new"' + "\n" + r"logging_dir = 'D:\logs'", None),
        ("output_dir = '/path/to/output'", "config-placeholder"),
    ],
)
def test_a_configs_flaws_need_no_disk(lines, flaw):
    assert [each.name for each in flaws(read(KOHYA + lines))] == ([flaw] if flaw else [])


def test_two_files_make_one_config_and_broken_json_is_still_one():
    [flaw] = flaws(read(KOHYA, "[[datasets.subsets]]\nimage_dir = 'a'\nnum_repeats = 2\ncolor_aug = true"))
    assert flaw.subject == "color_aug"
    [flaw] = flaws(read('{\n"train_data_dir": "a",\n"network_dim": 4,\n}'))
    assert (flaw.name, flaw.values) in [
        ("config-syntax", {"line": line}) for line in "34"
    ]  # By Python's version.


def test_bf16_is_a_flaw_only_on_an_older_card():
    found = read(KOHYA.replace("fp16", "bf16"))
    counts = [len(flaws(found.model_copy(update={"gpus": [Gpu(arch=arch)]}))) for arch in ("sm_75", "sm_86")]
    assert counts == [1, 0]


_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.just("\ud800.pt"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)


def _places(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        yield from _places(each) if isinstance(each, dict | list) else ()


def _is_read_or_refused(*contents):
    try:
        found = read_documents(collect(files=[("file", each) for each in contents]))
    except BadInput:
        return
    assert type(found).model_validate_json(found.model_dump_json()) == found
    assert all(flaw.check for flaw in flaws(found))


@SEEDED
@given(st.sampled_from([WORKFLOW, AS_RUN, NODE_MAP]), st.integers(0, 999), _JSON)
def test_any_value_in_any_place(original, place, value):
    changed = json.loads(json.dumps(original))
    places = list(_places(changed))
    owner, key = places[place % len(places)]
    owner[key] = value
    _is_read_or_refused(as_json(AS_RUN), as_json(changed))


@SEEDED
@given(
    st.sampled_from([SAVED, KOHYA.encode(), AI_TOOLKIT.encode()]),
    st.integers(0, 2000),
    st.binary(max_size=4),
    st.integers(0, 40),
)
def test_any_damage(original, start, put, cut):
    start %= len(original)
    damaged = original[:start] + put + original[start + cut :]
    _is_read_or_refused(damaged)
