"""What examining a large install adds to the doctor, beside its trial of torch.

    python -m benchmarks.doctor

It needs torch. The install is made up: 100 add-ons, each a git checkout, and 2,000 model files whose headers
have the sizes of real ones. Their data is a hole in the file, so they take about 700 MB of disk.
"""

import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from fixbook.doctor.probes.install import install_facts, shortened
from fixbook.doctor.probes.processes import Tools
from fixbook.doctor.probes.survey import Survey
from fixbook.doctor.probes.trial import try_torch
from fixbook.doctor.script.examine import inspect_python
from fixbook.doctor.script.privacy import tidy

ADDONS, ROUNDS = 100, 5
_LORA = "lora_unet_{}_1_transformer_blocks_0_attn2_to_k.lora_down.weight"
# Folder, files, tensors, a tensor's name and its width.
MODELS = (
    ("loras", 900, 2958, _LORA.format("input_blocks_{}"), 2048),
    ("loras", 500, 792, _LORA.format("down_blocks_{}"), 768),
    ("loras", 400, 912, "lora_unet_double_blocks_{}_img_attn_proj.lora_down.weight", 3072),
    (
        "checkpoints",
        150,
        2515,
        "model.diffusion_model.input_blocks.{}.1.transformer_blocks.0.attn2.to_k.weight",
        2048,
    ),
    ("upscale_models", 50, 702, "body.{}.rdb1.conv1.weight", 64),
)


def write_models(app: Path) -> None:
    for group, (folder, count, tensors, name, width) in enumerate(MODELS):
        size = 8 * width
        entries = {
            name.format(n): {"dtype": "F16", "shape": [4, width], "data_offsets": [n * size, (n + 1) * size]}
            for n in range(tensors)
        }
        notes = {"__metadata__": {"ss_tag_frequency": "a tag, " * 5000}}
        header = json.dumps(notes | entries, separators=(",", ":")).encode()
        (app / "models" / folder).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            with (app / "models" / folder / f"{group}-{number}.safetensors").open("wb") as file:
                file.write(struct.pack("<Q", len(header)) + header)
                file.truncate(8 + len(header) + tensors * size)


def write_checkout(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *words], cwd=folder, check=True, capture_output=True)


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    python = Path(sys.executable)
    *_, packages = inspect_python(python, 60, os.environ, trial=False)
    if try_torch(python, 120, os.environ, directml=False)["status"] == "absent":
        sys.exit("This benchmark needs torch.")
    with tempfile.TemporaryDirectory() as name:
        app = Path(name)
        write_checkout(app, {f"comfy/{n}.py": "pass\n" * 2000 for n in range(800)})
        for number in range(ADDONS):
            requirements = (
                f"numpy>=1.{number}\npillow\ntorch\nscipy\ntransformers>=4.{number}\nabsent-{number}\n"
            )
            write_checkout(
                app / f"custom_nodes/pack-{number}", {"__init__.py": "", "requirements.txt": requirements}
            )
        write_models(app)

        def examine() -> None:
            facts = install_facts("comfyui", app, packages, "", Survey(app), Tools(15))
            assert (len(facts["addons"]), facts["model_count"], facts.pop("models") != {}) == (
                100,
                2000,
                True,
            )
            tidy(shortened(facts))

        print(f"Examining the install: {median_seconds(examine):.2f} s")
    trial = median_seconds(lambda: try_torch(python, 120, os.environ, directml=False))
    print(f"The trial of torch: {trial:.2f} s")


if __name__ == "__main__":
    main()
