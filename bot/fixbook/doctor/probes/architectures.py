"""What a model file is, by the names and shapes of its tensors.

The header is searched as bytes: parsing thousands of them as JSON would take longer than all other checks.
"""

from __future__ import annotations

import re

_SAMPLE = 8192
_LORA = (b'down.weight"', b".lora_A.", b'.hada_w1_a"', b".lokr_w1")
_DENOISERS = (
    b'"model.diffusion_model.',
    b'"double_blocks.',
    b'"joint_blocks.',
    b'"input_blocks.',
    b'"transformer_blocks.',
    b'"blocks.0.cross_attn.',
)
_AUTOENCODERS = (b'"first_stage_model.', b'"vae.')
_TEXT_ENCODERS = (b'"text_model.encoder.', b'"encoder.block.0.', b'"model.embed_tokens.')
_CONTROLNETS = (b'"control_model.', b'"controlnet_', b'"input_hint_block.', b'"lora_controlnet"')
# Stable Diffusion's versions differ in the width of the text that the U-Net attends to.
_TEXT_WIDTH = (
    rb'_blocks[._]\d[\w.]{1,50}attn2[._]to_k(?:\.lora[._]down|\.lora_A)?\.weight": ?'
    rb'\{[^{}]{0,80}?"shape": ?\[\d+, ?(\d+)\]'
)
_WIDTHS = {b"768": "sd1", b"1024": "sd2", b"2048": "sdxl"}
GGUF_ARCHITECTURES = {
    **{name: ("diffusion-model", name) for name in ("sd1", "sdxl", "sd3", "flux", "wan")},
    "qwen_image": ("diffusion-model", "qwen-image"),
    "t5encoder": ("text-encoder", None),
}


def _kind(header: bytes) -> str | None:
    def has(*names: bytes) -> bool:
        return any(name in header for name in names)

    sample = header[:_SAMPLE] + header[-_SAMPLE:]
    if 8 * sum(map(sample.count, _LORA)) > sample.count(b'"dtype"') and re.search(
        rb"lora[._]|hada_|lokr_", sample
    ):
        return "lora"
    if has(*_CONTROLNETS):
        return "controlnet"
    if has(*_DENOISERS):
        return "checkpoint" if has(*_AUTOENCODERS) else "diffusion-model"
    if has(*_TEXT_ENCODERS):
        return None if has(b'"vision_model.', b'"decoder.') else "text-encoder"
    return "vae" if has(b'"decoder.conv_in.', b'"decoder.conv1.') and has(b'"encoder.') else None


def _family(header: bytes) -> str | None:
    width = re.search(_TEXT_WIDTH, header[-4 * _SAMPLE :]) or re.search(_TEXT_WIDTH, header)
    if width and re.search(rb"(?:put|down|up)_blocks", width.string):
        return None if width[1] == b"1024" and b"time_stack" in header else _WIDTHS.get(width[1])
    if b"double_blocks" in header or b"single_transformer_blocks" in header:
        return None if b"fc1" in header else "flux"  # Hunyuan Video has such blocks too.
    if b"joint_blocks" in header:
        return "sd3"
    if b"cross_attn" in header and b"ffn" in header:
        return "wan"
    return "qwen-image" if re.search(rb"img_mlp[._]net", header) else None


def architecture(header: bytes) -> tuple[str | None, str | None]:
    """The kind and the family of a safetensors file, each None in doubt."""
    tensors = header[max(0, header.find(b'"dtype"') - 300) :]  # Training notes may come first.
    kind = _kind(tensors)
    return kind, None if kind in (None, "vae", "text-encoder") else _family(tensors)
