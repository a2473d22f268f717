import shutil

import pytest

from fixbook.doctor.repair.model import NotDoable, RepairRefused
from tests.bot.doctor.installs import addon, committed, git
from tests.bot.doctor.machines import write
from tests.bot.doctor.repair.bench import contents, git_state, step

UPDATE = step("update-addon", "Pottery")
FIRST = {"__init__.py": "old", "notes.md": "notes", "gone/ö x.py": "old", ".gitignore": "*.json"}
SECOND = {"__init__.py": "new", "gone/ö x.py": None, "nodes/new.py": "new"}


@pytest.fixture
def pack(bench):
    folder = bench.clone("Pottery", FIRST)
    bench.publish("Pottery", SECOND)
    return folder


def test_planning_an_update_writes_nothing_even_in_git(bench, pack):
    before = contents(pack / ".git")
    plan = bench.plan(UPDATE).git
    assert (plan.commits, plan.write, plan.remove) == (1, ["__init__.py", "nodes/new.py"], ["gone/ö x.py"])
    assert contents(pack / ".git") == before


def test_an_update_keeps_edits_to_other_files_and_is_undone_without_the_remote(bench, pack):
    write(pack / "notes.md", "mine")
    git(pack, "add", "notes.md")
    before = contents(pack), git_state(pack)
    bench.repair(UPDATE)
    assert git(pack, "rev-parse", "master") == git(bench.folder / "Pottery", "rev-parse", "HEAD")
    assert git(pack, "status", "--short", "--branch").split("\n") == [
        "## master...origin/master",
        "M  notes.md",
    ]
    with pytest.raises(NotDoable, match="up to date"):
        bench.plan(UPDATE)
    (bench.folder / "Pottery").rename(bench.folder / "elsewhere")
    bench.undo()
    assert (contents(pack), git_state(pack)) == before


def test_an_update_brings_its_new_requirements_or_is_refused_whole_if_they_replace_torch(bench, pack):
    bench.install("torch", "2.5.1")
    bench.offer("kiln", "1.0")
    bench.offer("torch", "2.9.0")
    bench.publish("Pottery", {"requirements.txt": "kiln\ntorch"})
    bench.repair(UPDATE)
    assert bench.version("kiln") == "1.0"
    bench.publish("Pottery", {"requirements.txt": "kiln\ntorch>=2.9"})
    with pytest.raises(RepairRefused, match="replace torch"):
        bench.plan(UPDATE)
    bench.undo()
    assert (bench.version("kiln"), (pack / "__init__.py").read_text()) == (None, "old")


@pytest.mark.parametrize("name", ["__init__.py", "gone/ö x.py", "nodes/new.py", "settings.json"])
def test_an_edited_or_own_or_ignored_file_in_the_way_is_refused(bench, pack, name):
    write(bench.folder / "Pottery/settings.json", "theirs")
    git(bench.folder / "Pottery", "add", "--force", "settings.json")
    committed(bench.folder / "Pottery")
    write(pack / name, "mine")
    with pytest.raises(RepairRefused, match=f"local edits to {name}"):
        bench.plan(UPDATE)


def test_an_edit_made_while_the_question_waits_is_refused_too(bench, pack):
    changes = bench.plan(UPDATE)
    write(pack / "__init__.py", "mine")
    with pytest.raises(Exception, match="local edits"):
        bench.apply(changes)
    assert (pack / "__init__.py").read_text() == "mine"


def test_commits_of_the_users_own_are_refused(bench, pack):
    write(pack / "mine.py", "mine")
    committed(pack)
    with pytest.raises(RepairRefused, match="commits of its own"):
        bench.plan(UPDATE)


def test_a_roll_back_goes_to_where_it_stood_and_an_update_returns_to_the_branch(bench, pack):
    with pytest.raises(NotDoable, match="which version"):
        bench.plan(step("roll-back-addon", "Pottery"))
    git(pack, "pull")
    updated = contents(pack), git_state(pack)
    bench.repair(step("roll-back-addon", "Pottery"))
    assert ((pack / "__init__.py").read_text(), git(pack, "status", "--short")) == ("old", "")
    bench.publish("Pottery", {"__init__.py": "newest"})
    bench.repair(UPDATE)
    assert ((pack / "__init__.py").read_text(), git(pack, "branch", "--show-current")) == ("newest", "master")
    assert bench.undo() and bench.undo() and not bench.undo()
    assert (contents(pack), git_state(pack)) == updated


def test_the_app_rolls_back_to_a_tag_that_only_the_remote_has(bench):
    remote = bench.publish("app", {"nodes.py": "old"})
    git(remote, "tag", "-m", "Release", "v0.3.30")
    bench.publish("app", {"nodes.py": "new"})
    git(bench.folder, "clone", "--no-tags", "app", "copy")
    for name in (".git", "nodes.py"):
        shutil.move(bench.folder / "copy" / name, bench.app / name)
    with pytest.raises(NotDoable, match="no version 9"):
        bench.plan(step("roll-back-app", version="9"))
    with pytest.raises(NotDoable, match="not the name"):
        bench.plan(step("roll-back-app", version="--orphan"))
    bench.repair(step("roll-back-app", version="0.3.30"))
    assert (bench.app / "nodes.py").read_text() == "old"


def test_a_half_copied_addon_gets_its_missing_files_and_keeps_its_edits(bench, pack):
    shutil.rmtree(pack / "gone")
    write(pack / "notes.md", "mine")
    bench.repair(step("reinstall-addon", "Pottery"))
    assert git(pack, "status", "--short") == "M notes.md"


def test_an_addon_without_git_is_not_updated_through_the_apps_repository(bench):
    addon(bench.app, "Pottery")
    committed(bench.app, "main.py")
    with pytest.raises(NotDoable, match="not installed with git"):
        bench.plan(UPDATE)


def test_undo_refuses_once_the_checkout_has_moved_on(bench, pack):
    bench.repair(UPDATE)
    write(pack / "mine.py", "mine")
    before = git_state(committed(pack))
    with pytest.raises(RepairRefused, match="another commit"):
        bench.undo()
    assert git_state(pack) == before
