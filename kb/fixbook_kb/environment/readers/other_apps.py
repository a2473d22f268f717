"""The start-up lines of apps that say little about the machine."""

from fixbook_kb.environment.readers.reader import Reader, Statement

READER = Reader(
    markers=(),
    statements=(
        Statement("Fooocus version: ", r"\d", {"app": "fooocus"}),
        Statement("[InvokeAI]::", "", {"app": "invokeai"}),
        Statement("GPU device = cuda ", r"<card>", in_use=True),
        Statement("Using torch device: ", r"<card>", in_use=True),
        Statement("=== SwarmUI v", "", {"app": "swarmui"}),
        Statement("Easy Diffusion - v", r"\d", {"app": "easy-diffusion"}),
        Statement("activating venv ", r"[^\n]{0,200}OneTrainer", {"app": "onetrainer"}),
    ),
)
