"""A function's parameters as a table holds them: `def self text mode= * strict= **`."""

from fixbook_kb.history.model import Missing


def accepts(shape: str, call: Missing) -> bool:
    """Whether a function of this shape would not have raised this error."""
    parameters = shape.split()[1:]
    if call.kind == "too-few":
        return call.name not in parameters
    if call.kind == "keyword":
        return "**" in parameters or declares(shape, call.name)
    positional = next((place for place, name in enumerate(parameters) if name[0] == "*"), len(parameters))
    return "*args" in parameters or int(call.name) <= positional


def declares(shape: str, name: str) -> bool:
    parameters = shape.split()[1:]
    return name in parameters or f"{name}=" in parameters
