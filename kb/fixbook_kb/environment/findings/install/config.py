"""Flaws of a trainer's config that show without its disk."""

import re
from collections.abc import Iterator, Mapping

from fixbook_kb.environment.cards import main_card
from fixbook_kb.environment.findings.install.flaw import Flaw
from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.documents import TrainerConfig

# In sd-scripts: a cache, and the options that it rules out.
_CACHES = {
    "config-cached-latents": (("cache_latents", "cache_latents_to_disk"), ("color_aug", "random_crop")),
    "config-cached-captions": (
        ("cache_text_encoder_outputs", "cache_text_encoder_outputs_to_disk"),
        ("shuffle_caption",),
    ),
}
_PRECISIONS = {"full_fp16": ["fp16"], "full_bf16": ["bf16"], "fp8_base": ["fp16", "bf16"]}


def config_flaws(config: TrainerConfig, environment: Environment) -> Iterator[Flaw]:
    if config.backslashes:
        yield _flaw("config-backslashes", config.backslashes)
    if config.broken_line:
        yield Flaw("config-syntax", "the config", {"line": str(config.broken_line)})
    if config.placeholder:
        yield _flaw("config-placeholder", config.placeholder)
    if config.app == "kohya_ss":
        yield from _of_sd_scripts(config.settings)
        yield from _of_buckets(config.settings)
    card = main_card(environment.gpus)
    if card and re.fullmatch(r"sm_[3-7]\d", card.arch or ""):
        keys = (key for key in ("mixed_precision", "train_dtype") if "bf" in config.settings.get(key, ""))
        yield from (_flaw("config-bf16", key) for key in keys)


def _flaw(name: str, key: str, **values: str) -> Flaw:
    return Flaw(name, key, {"key": key, **values}, words=[key])


def _of_sd_scripts(settings: Mapping[str, str]) -> Iterator[Flaw]:
    on = {key for key, value in settings.items() if value == "true"}
    for name, (caches, options) in _CACHES.items():
        if cache := next((key for key in caches if key in on), None):
            yield from (_flaw(name, key, other=cache) for key in options if key in on)
    precision = settings.get("mixed_precision")
    for key, allowed in _PRECISIONS.items():
        if key in on and precision and precision not in allowed:
            yield _flaw("config-precision", key, wanted=" or ".join(allowed), value=precision)
    if settings.get("lr_scheduler") == "constant" and "schedulefree" not in _optimizer(settings):
        warmups = (key for key in ("lr_warmup_steps", "lr_warmup") if settings.get(key, "0") != "0")
        yield from (_flaw("config-warmup", key) for key in warmups)
    if "persistent_data_loader_workers" in on and settings.get("max_data_loader_n_workers") == "0":
        yield _flaw("config-workers", "persistent_data_loader_workers")
    is_accumulating = settings.get("gradient_accumulation_steps", "1") != "1"
    if "fused_backward_pass" in on and (is_accumulating or _optimizer(settings) not in ("", "adafactor")):
        yield _flaw("config-fused", "fused_backward_pass")


def _optimizer(settings: Mapping[str, str]) -> str:
    return settings.get("optimizer_type") or settings.get("optimizer", "")


def _of_buckets(settings: Mapping[str, str]) -> Iterator[Flaw]:
    resolution = settings.get("resolution") or settings.get("max_resolution", "")
    if settings.get("enable_bucket") != "true" or not re.fullmatch(r"\d+(?:,\d+)?", resolution):
        return
    sides = [int(side) for side in resolution.split(",")]
    low, high = settings.get("min_bucket_reso", ""), settings.get("max_bucket_reso", "")
    # sd-scripts first rounds both outwards to a multiple of the bucket step, which is 64 unless set.
    if low.isdigit() and int(low) // 64 * 64 > min(sides):
        yield _flaw("config-bucket", "min_bucket_reso", value=low, wanted=f"{min(sides)} or less")
    if high.isdigit() and -(-int(high) // 64) * 64 < max(sides):
        yield _flaw("config-bucket", "max_bucket_reso", value=high, wanted=f"{max(sides)} or more")
