"""What a workflow needs and an examined install lacks."""

from collections.abc import Iterator

from fixbook_kb.diagnosis.addons import known_addon, stem
from fixbook_kb.environment.findings.install.addons import addon_key
from fixbook_kb.environment.findings.install.flaw import Flaw, some_of
from fixbook_kb.environment.install import Install, InstalledAddon
from fixbook_kb.environment.model_files import folder_role
from fixbook_kb.logs.documents import NeededModel, NeededPack, Workflow


def installed_as(pack: NeededPack, install: Install) -> InstalledAddon | None:
    """An active copy, if there is one. The Manager, git and a ZIP each give the folder another name."""
    repositories = [each.lower() for each in (pack.repository, *pack.rivals) if each]
    names = {stem(name.rpartition("/")[2]) for name in (pack.id, *repositories) if name}

    def is_it(addon: InstalledAddon) -> bool:
        origin = (addon.origin or "").removesuffix(".git").rpartition("/")[2]
        folder = addon_key(addon.folder.removesuffix(".disabled").partition("@")[0])
        return any(stem(name) in names for name in (folder, addon.id, origin) if name)

    return min(filter(is_it, install.addons), key=lambda addon: addon.disabled, default=None)


def pack_name(pack: NeededPack, install: Install | None) -> str:
    """As the user will find it: their folder, or else its usual name."""
    if install and (addon := installed_as(pack, install)):
        return addon.folder.removesuffix(".disabled").partition("@")[0] if addon.disabled else addon.folder
    known = known_addon(pack.name, "comfyui")
    return known.name if known else pack.name


def workflow_flaws(workflow: Workflow, install: Install) -> Iterator[Flaw]:
    for pack in workflow.packs:
        addon, name = installed_as(pack, install), pack_name(pack, install)
        source = "the Manager's map" if pack.from_map else "the workflow"
        values = {"addon": name, "nodes": some_of(pack.nodes), "source": source}
        if addon and addon.disabled:
            yield Flaw("workflow-pack-off", name, values, addons=[name], words=pack.nodes)
        elif not addon and not install.left_out.get("addons"):
            yield Flaw("workflow-pack", name, values, addons=[name], words=pack.nodes)
    if install.lists_all_models:
        yield from (flaw for model in workflow.models for flaw in _model_flaws(model, install))


def _model_flaws(model: NeededModel, install: Install) -> Iterator[Flaw]:
    name, role, found = model.name, folder_role(model.folder or ""), install.model_files(model.name)
    values = {
        "name": name,
        "folder": f"models/{model.folder}" if model.folder else "the folder that its node reads",
        "source": f"It is at {model.address}"
        if model.address
        else "The workflow's own page says where to get it.",
    }
    is_named = any(bad.path.lower().endswith(f"/{name.lower()}") for bad in install.bad_models)
    if not found:
        # A name that was redacted cannot be looked up.
        if "<" not in name:
            yield Flaw("workflow-model", name, values, words=[name])
    elif role and not is_named and all(file.folder not in (role, "") for file in found):
        yield Flaw("workflow-model-folder", name, values, words=[name])
