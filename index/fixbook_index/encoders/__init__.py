"""Text to vectors, by one of two back ends."""

from fixbook_index.encoders.base import DEFAULT_MODEL, Encoder, ModelUnavailable

__all__ = ["DEFAULT_MODEL", "Encoder", "ModelUnavailable", "find_encoder", "load_encoder"]


def find_encoder(model: str = DEFAULT_MODEL) -> Encoder:
    """The default model runs on onnxruntime; any other name or folder needs the extra `models`."""
    if model == DEFAULT_MODEL:
        from fixbook_index.encoders.default import DefaultEncoder

        return DefaultEncoder()
    from fixbook_index.encoders.sentence import SentenceEncoder

    return SentenceEncoder(model)


def load_encoder(model: str = DEFAULT_MODEL) -> Encoder:
    """An encoder that is started, and so known to work."""
    encoder = find_encoder(model)
    encoder.start()
    return encoder
