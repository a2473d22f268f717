"""The paths and the data that a trainer's config names."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator

from fixbook.doctor.probes.configs import read_config
from fixbook.doctor.probes.files import Facts, exists, home_folder, words
from fixbook.doctor.probes.survey import Survey
from fixbook_kb.environment.config_text import Table

# These hold folders such as `10_name`, whose number says how often each image is repeated.
_PARENT_KEYS = words("train_data_dir reg_data_dir")
_DATA_KEYS = (
    *_PARENT_KEYS,
    *words("image_dir image_directory video_directory folder_path instance_data_dir"),
)
_CONFIG_KEYS = words("dataset_config concept_file_name data_backend_config")
_FILE_KEYS = words("""
    pretrained_model_name_or_path name_or_path base_model_name vae ae clip_l clip_g t5xxl dit text_encoder
    network_weights lora_network_weights resume in_json metadata_file
""")
_OTHER_CAPTIONS = words("""
    class_tokens default_caption trigger_word instance_prompt in_json metadata_file caption_strategy
    prompt_source
""")
_MEDIA = words(".png .jpg .jpeg .webp .bmp .avif .jxl .tif .tiff .gif .mp4 .mkv .mov .webm .avi .npz")


class _Training:
    def __init__(self, config: Path, code: Path, survey: Survey) -> None:
        self.bases, self.survey = (code, config.parent, Path()), survey
        self.tables = read_config(config)
        self.settings = {key: value for table in self.tables for key, value in table.items() if value}

    def found(self, value: str) -> Path | None:
        value = re.sub(r"^~(?=[\\/])", lambda _: str(home_folder()), value)
        return next((base / value for base in self.bases if exists(base / value)), None)

    def problems(self) -> Iterator[Facts]:
        # A dataset's own file replaces the folders of the main one, and OneTrainer's `concepts` their file.
        replaced = _PARENT_KEYS if "dataset_config" in self.settings else ()
        if any("path" in table and "enabled" in table for table in self.tables):
            replaced += ("concept_file_name",)
        for key in _CONFIG_KEYS:
            path = self.found(self.settings[key]) if key in self.settings and key not in replaced else None
            try:
                self.tables += read_config(path) if path else []
            except ValueError:
                self.survey.skip(path or Path(), "unreadable")
        self.settings = {key: value for table in self.tables for key, value in table.items() if value}
        for table in self.tables:
            for key, value in table.items():
                if key not in replaced and value not in ("", "null", "None", "false", "False"):
                    yield from ({"key": key, **each} for each in self.of_setting(key, value, table))

    def of_setting(self, key: str, value: str, table: Table) -> Iterator[Facts]:
        is_data = key in _DATA_KEYS or (key == "path" and "enabled" in table)
        if not (is_data or key in _FILE_KEYS or key in _CONFIG_KEYS) or "://" in value:
            return
        path = self.found(value)
        if path is None:
            # A model may be named as on Hugging Face, and is then downloaded.
            is_path = re.search(r"^[./~]|[\\:]|/.*/|\.(?:safetensors|sft|ckpt|pth?|gguf|json)$", value)
            if key not in _FILE_KEYS or is_path:
                yield {"problem": "missing", "path": value}
        elif key in _PARENT_KEYS and "in_json" not in self.settings:
            yield from self.of_parent(path, value, {**table, **({"is_reg": "true"} if key[0] == "r" else {})})
        elif is_data:
            yield from self.of_folder(path, value, table)

    def of_parent(self, path: Path, shown: str, table: Table) -> Iterator[Facts]:
        entries = [each for each in self.survey.entries(path) if not each.name.startswith(".")]
        folders = [each.name for each in entries if self.survey.is_folder(each)]
        counted = [name for name in folders if re.match(r"0*[1-9]\d*(?:_|$)", name)]
        for name in folders:
            if name in counted:
                yield from self.of_folder(path / name, f"{shown}/{name}", table)
            elif any(each.suffix.lower() in _MEDIA for each in self.survey.files(path / name)):
                counted.append(name)
                yield {"problem": "no-repeats", "path": f"{shown}/{name}"}
        if not counted and (entries or "is_reg" not in table):
            loose = any(each.name.lower().endswith(_MEDIA) for each in entries)
            yield {"problem": "not-parent" if loose else "no-images", "path": shown}

    def of_folder(self, path: Path, shown: str, table: Table) -> Iterator[Facts]:
        self.survey.progress(f"Training data: {path.name}")
        skipped = len(self.survey.skipped)
        files = set(self.survey.files(path))
        images = [each for each in files if each.suffix.lower() in _MEDIA]
        if not images and len(self.survey.skipped) == skipped:
            yield {"problem": "no-images", "path": shown}
        settings = {**self.settings, **table}
        named = settings.get("caption_extension") or settings.get("caption_ext")
        endings = {"." + named.lstrip(".")} if named else {".txt", ".caption"}
        has_other = any(settings.get(key, "") not in ("", "sample", "textfile") for key in _OTHER_CAPTIONS)
        needed = images and not has_other and table.get("is_reg", "").lower() != "true"
        if needed and not any(each.name.lower().endswith(tuple(endings)) for each in files):
            yield {"problem": "no-captions", "path": shown, "extension": max(endings)}


def training_problems(config: Path, code: Path, survey: Survey) -> list[Facts]:
    """Raises ValueError, with the reason, for a config that cannot be read."""
    try:
        training = _Training(config, code, survey)
    except ValueError as error:
        raise ValueError(f"cannot read the config {config}: {error}") from None
    return list({tuple(each.values()): each for each in training.problems()}.values())
