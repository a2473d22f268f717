"""Text to vectors, by one of two back ends."""

from fixbook_index.encoders.base import DEFAULT_MODEL, Encoder, ModelUnavailable

__all__ = ["DEFAULT_MODEL", "Encoder", "ModelUnavailable", "load_encoder"]


def load_encoder(model: str = DEFAULT_MODEL) -> Encoder:
    """The default model runs on onnxruntime; any other name or folder needs the extra `models`."""
    if model == DEFAULT_MODEL:
        from fixbook_index.encoders.onnx import OnnxEncoder

        return OnnxEncoder()
    from fixbook_index.encoders.sentence import SentenceEncoder

    return SentenceEncoder(model)
