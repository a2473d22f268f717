"""The facts in a report's workflow and in its trainer's configs."""

from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.documents import TrainerConfig, Workflow
from fixbook_kb.logs.model import Report


def read_documents(report: Report) -> Environment:
    """Of several workflows the last counts. A run's config and its dataset's make one."""
    documents = [each for part in report.parts for each in part.documents]
    workflow = next((each for each in reversed(documents) if isinstance(each, Workflow)), None)
    config = None
    for each in documents:
        if isinstance(each, TrainerConfig):
            config = _joined(config, each) if config else each
    app = config.app if config else "comfyui" if workflow else None
    facts = {"app": app, "workflow": workflow, "config": config}
    origins = {name: "log" for name, value in facts.items() if value}
    return Environment.model_validate({**facts, "origins": origins})


def _joined(one: TrainerConfig, other: TrainerConfig) -> TrainerConfig:
    settings = one.settings | other.settings
    agreed = {key: value for key, value in settings.items() if one.settings.get(key, value) == value}
    return one.model_copy(update={**other.model_dump(exclude_none=True), "settings": agreed})
