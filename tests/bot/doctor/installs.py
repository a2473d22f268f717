"""Model files, package records and git checkouts, as installs really hold them."""

import json
import struct
import subprocess

from tests.bot.doctor.machines import make_app, site_of, write

_ATTENTION = "input_blocks.4.1.transformer_blocks.0.attn2.to_k"


def lora(width):
    name = "lora_unet_" + _ATTENTION.replace(".", "_")
    return {f"{name}.alpha": [], f"{name}.lora_down.weight": [4, width], f"{name}.lora_up.weight": [640, 4]}


def checkpoint(width):
    return {
        "first_stage_model.decoder.conv_in.weight": [8, 4, 3, 3],
        f"model.diffusion_model.{_ATTENTION}.weight": [8, width],
    }


VAE = {"decoder.conv_in.weight": [8, 4, 3, 3], "encoder.conv_in.weight": [8, 3, 3, 3]}


def safetensors(shapes, metadata=None):
    header, end = {"__metadata__": metadata} if metadata else {}, 0
    for name, shape in shapes.items():
        size = 2
        for length in shape:
            size *= length
        header[name] = {"dtype": "F16", "shape": shape, "data_offsets": [end, end := end + size]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + bytes(end)


def gguf(architecture="flux"):
    def string(text):
        return struct.pack("<Q", len(text)) + text.encode()

    header = b"GGUF" + struct.pack("<IQQ", 3, 1, 2)
    header += string("general.architecture") + struct.pack("<I", 8) + string(architecture)
    header += string("tokens") + struct.pack("<IIQ", 9, 8, 2) + string("a") + string("b" * 100)
    header += string("weight") + struct.pack("<IQQIQ", 2, 16, 16, 1, 0)
    return header + bytes(-len(header) % 32 + 512)


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def record(site, name, version, *requires):
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
    write(site / f"{name.replace('-', '_')}-{version}.dist-info/METADATA", "\n".join(lines) + "\n\nText")


def addon(app, folder, requirements=""):
    write(app / "custom_nodes" / folder / "__init__.py", "raise SystemExit('it must not be imported')")
    write(app / "custom_nodes" / folder / "requirements.txt", requirements)
    return app / "custom_nodes" / folder


def git(folder, *words):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(
        ["git", *identity, *words], cwd=folder, capture_output=True, text=True
    ).stdout.strip()


def committed(folder, *names):
    git(folder, "init", "-b", "master")
    git(folder, "add", *(names or ["."]))
    git(folder, "commit", "-m", "Change")
    return folder


def healthy_install(folder, **options):
    app = make_app(folder, **options)
    write(app / "requirements.txt", "numpy>=1.25\n")
    write(app / "comfyui_version.py", '__version__ = "0.3.64"\n')
    committed(app, "main.py", "comfy", "requirements.txt")
    record(site_of(app), "numpy", "1.26.4")
    addon(app, "ComfyUI-Fine", "numpy\n")
    put(app / "models/checkpoints/private-base.safetensors", safetensors(checkpoint(768)))
    put(app / "models/loras/private-style.safetensors", safetensors(lora(2048)))
    return app
