"""A workflow in each of its forms, and trainers' configs."""

import json
import struct
import zlib

PROMPT = "a portrait of aunt Marta, embedding:marta.pt"
SUBGRAPH = "d8492a46-9e6c-4917-b5ea-4273aabf5f51"
ADDRESS = "https://huggingface.co/Comfy-Org/demo/resolve/main/vae/loom_vae.safetensors"


def node(id, type, *values, mode=0, inputs=(), **properties):
    fields = {"mode": mode, "inputs": list(inputs), "properties": properties, "widgets_values": list(values)}
    return {"id": id, "type": type, **fields}


def core(id, type, *values, **more):
    return node(id, type, *values, cnr_id="comfy-core", **more)


def editor(*nodes, **more):
    return {"last_node_id": 99, "nodes": list(nodes), "links": [], "version": 0.4, **more}


_LISTED = [
    {"name": "loom_vae.safetensors", "url": ADDRESS, "directory": "vae"},
    {"name": "not-picked.safetensors", "url": ADDRESS, "directory": "vae"},
]
WORKFLOW = editor(
    core(1, "CheckpointLoaderSimple", "Marta\\private-base.safetensors"),
    core(2, "CLIPTextEncode", PROMPT),
    node(3, "Note", "Get other.safetensors"),
    node(4, "LoomWeaver", 512, cnr_id="comfyui-loom", aux_id="weaver/ComfyUI-Loom"),
    node(5, "FineTuner", cnr_id="comfyui-fine"),
    node(6, "UnusedLoader", "unused.safetensors", mode=4, cnr_id="unused"),
    node(7, SUBGRAPH),
    node(8, "KilnFire"),
    definitions={
        "subgraphs": [
            {"id": SUBGRAPH, "nodes": [core(1, "VAELoader", "loom_vae.safetensors", models=_LISTED), node(2, SUBGRAPH)]},
            {"id": "never-placed", "nodes": [node(1, "Idle", cnr_id="idle")]},
        ]
    },
)  # fmt: skip
AS_RUN = {
    "1": {"class_type": "UNETLoader", "inputs": {"unet_name": "private-base.safetensors"}},
    "2": {"class_type": "CLIPTextEncode", "inputs": {"text": PROMPT, "clip": ["1", 1]}},
    "3": {"class_type": "KilnFire", "inputs": {}},
    "4": {
        "class_type": "Power Lora Loader (potter)",
        "inputs": {"a": {"on": False, "lora": "off.safetensors"}},
    },
}
NODE_MAP = {
    "https://github.com/comfyanonymous/ComfyUI": [["UNETLoader", "CLIPTextEncode"], {}],
    "https://github.com/copier/Everything": [["KilnFire", "UNETLoader"], {}],
    "https://github.com/potter/ComfyUI-Kiln": [["KilnFire"], {"nodename_pattern": " \\(potter\\)$"}],
}
KOHYA = """# Marta's run
pretrained_model_name_or_path = "C:/Users/marta/base.safetensors"
train_data_dir = "C:/Users/marta/img"
sample_prompts = '''
a portrait of aunt Marta
'''
network_dim = 32
optimizer_args = [
  "weight_decay=0.1",
]
mixed_precision = "fp16"
cache_latents = true
"""
AI_TOOLKIT = """---
job: extension
config:
  process:
    - type: 'sd_trainer'
      training_folder: "output"
      datasets:
        - folder_path: "/data/marta"
      train:
        batch_size: 1  # more needs memory
      sample:
        prompts:
          - "Error: a portrait of aunt Marta"
"""


def as_json(value, **options):
    return json.dumps(value, **options).encode()


def png(*chunks):
    """A picture of one pixel, with these `(kind, content)` chunks."""
    header = (b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    every = [header, (b"IDAT", zlib.compress(b"\0\0")), *chunks, (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in every
    )
