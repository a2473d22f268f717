"""Moving a checkout to another commit. Planning reads it and its remote, and writes to neither."""

import contextlib
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from fixbook.doctor.probes.checkout import checkout
from fixbook.doctor.probes.files import exists
from fixbook.doctor.repair.model import AlreadySo, GitPlan, Head, NotDoable, RepairRefused, Switch
from fixbook.doctor.repair.programs import ProgramFailed, output_of
from fixbook.doctor.repair.swap import Staged, new_files
from fixbook_kb.environment.findings.install.flaw import some_of

_SUBMODULE = "160000"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-recurse-submodules")


@dataclass(frozen=True)
class Git:
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *arguments: str, given: str = "") -> str:
        # Without optional locks, `git status` leaves the index as it is.
        variables = {"GIT_OPTIONAL_LOCKS": "0", **self.variables}
        command = [shutil.which("git") or "git", *arguments]
        return output_of("git", command, self.folder, variables=variables, given=given).rstrip("\n")

    def maybe(self, *arguments: str) -> str | None:
        """For questions to which git says no by failing."""
        try:
            return self(*arguments)
        except ProgramFailed:
            return None

    def names(self, *arguments: str) -> list[str]:
        return self(*arguments, "-z").split("\0")[:-1]

    @property
    def own_folder(self) -> Path:
        return Path(self("rev-parse", "--absolute-git-dir"))

    @property
    def head(self) -> Head:
        branch = self.maybe("symbolic-ref", "--quiet", "HEAD")
        return Head(commit=self("rev-parse", "HEAD"), branch=branch and branch.removeprefix("refs/heads/"))

    def commit(self, name: str) -> str | None:
        return self.maybe("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")

    def leads_to(self, older: str, newer: str) -> bool:
        return self.maybe("merge-base", "--is-ancestor", older, newer) is not None


@contextlib.contextmanager
def looking_at(folder: Path) -> Iterator[Git]:
    """What this git fetches goes to a temporary folder."""
    if not exists(folder / ".git"):
        raise NotDoable(f"{folder.name} was not installed with git")
    if not shutil.which("git"):
        raise NotDoable("git is not installed")
    if operation := checkout(folder).get("unfinished"):
        raise RepairRefused(f"git is in the middle of a {operation} in {folder}; finish or abort that first")
    if (lock := Git(folder).own_folder / "index.lock").exists():
        raise RepairRefused(f"another git is at work in {folder}, or one that crashed has left {lock}")
    objects = folder / Git(folder)("rev-parse", "--git-path", "objects")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        (info := Path(scratch, "info")).mkdir()
        (info / "alternates").write_bytes(bytes(objects) + b"\n")
        yield Git(folder, {"GIT_OBJECT_DIRECTORY": scratch})


def plan_update(git: Git) -> GitPlan:
    """To the newest commit of its branch. A checkout on no branch goes to the remote's main one."""
    head = git.head
    remote = head.branch and git.maybe("config", f"branch.{head.branch}.remote")
    ref = head.branch and git.maybe("config", f"branch.{head.branch}.merge")
    if head.branch and not (remote and ref):
        raise NotDoable(f"the branch {head.branch} of {git.folder.name} follows no remote branch")
    remote = remote or _only_remote(git)
    listing = git("ls-remote", "--symref", "--", remote, ref or "HEAD")
    if not ref and (default := re.search(r"(?m)^ref: (refs/heads/\S+)\tHEAD$", listing)):
        ref, listed = default[1], "HEAD"
    else:
        listed = ref = ref or "HEAD"
    if not (found := re.search(rf"(?m)^([0-9a-f]+)\t{re.escape(listed)}$", listing)):
        raise NotDoable(f"the remote of {git.folder.name} no longer has {ref}")
    commit = _fetched(git, remote, ref, found[1])
    if git.leads_to(commit, head.commit):
        raise AlreadySo(f"{git.folder.name} is up to date already")
    is_release = not head.branch and git("for-each-ref", "--contains=HEAD", "refs/tags", "refs/remotes")
    if not is_release and not git.leads_to(head.commit, commit):
        raise RepairRefused(f"{git.folder.name} has commits of its own, which an update would have to merge")
    branch = head.branch or ref.removeprefix("refs/heads/")
    tip = git.commit(f"refs/heads/{branch}")
    after = Head(commit=commit, branch=branch if tip and git.leads_to(tip, commit) else None)
    plan = _plan(git, Switch(folder=git.folder, before=head, after=after, tip=tip))
    return plan.model_copy(update={"remote": remote, "ref": ref})


def plan_roll_back(git: Git, version: str | None) -> GitPlan:
    """To a release, or else to where it stood before its last update. Its branch stays where it is."""
    head, source = git.head, {}
    if not version:
        earlier = dict.fromkeys(git("log", "--walk-reflogs", "--format=%H", "--max-count=50").split())
        commit = next((e for e in earlier if e != head.commit and git.leads_to(e, head.commit)), None)
        if not commit:
            raise NotDoable(f"git does not know which version of {git.folder.name} you had before")
    elif not re.fullmatch(r"\w[\w.+-]{0,60}", version, re.ASCII):
        raise NotDoable(f"{version} is not the name of one version")
    else:
        tags = [f"refs/tags/v{version}", f"refs/tags/{version}"]
        names = [*tags, *([version] if re.fullmatch("[0-9a-f]{7,}", version) else [])]
        if not (commit := next(filter(None, map(git.commit, names)), None)):
            remote = _only_remote(git)
            if not (listed := git("ls-remote", "--refs", "--", remote, *tags).split()):
                raise NotDoable(f"{git.folder.name} has no version {version} in git")
            commit, source = _fetched(git, remote, listed[1], listed[0]), {"remote": remote, "ref": listed[1]}
    if git.leads_to(head.commit, commit):
        raise AlreadySo(f"{git.folder.name} is not newer than {version}")
    switch = Switch(folder=git.folder, before=head, after=Head(commit=commit, branch=None), tip=None)
    return _plan(git, switch).model_copy(update=source)


def plan_restore(git: Git) -> GitPlan:
    """Only files that are missing. One that is there may hold somebody's work."""
    head = git.head
    if not (missing := git.names("diff-index", "--name-only", "--diff-filter=D", "HEAD")):
        raise NotDoable(f"no file of {git.folder.name} is missing")
    name = _described(git, head.commit)
    switch = Switch(folder=git.folder, before=head, after=head, tip=head.commit)
    write = [path for path in missing if not exists(git.folder / path)]
    return GitPlan(switch=switch, before=name, after=name, commits=0, remove=[], write=write)


def _only_remote(git: Git) -> str:
    if not (remotes := git("remote").split()):
        raise NotDoable(f"git does not know where {git.folder.name} came from")
    return "origin" if "origin" in remotes else remotes[0]


def _fetched(git: Git, remote: str, ref: str, name: str) -> str:
    if not git.commit(name):
        git(*_FETCH, "--no-write-fetch-head", "--refmap=", "--", remote, ref)
    return git("rev-parse", "--verify", f"{name}^{{commit}}")


def _described(git: Git, commit: str) -> str:
    return git("log", "--max-count=1", "--date=short", "--format=%h of %cd (%s)", commit)


def _plan(git: Git, switch: Switch) -> GitPlan:
    old, new = switch.before.commit, switch.after.commit
    fields = git.names("diff-tree", "-r", "--no-renames", old, new)
    changed = dict(zip(fields[1::2], fields[::2], strict=True))
    if any(_SUBMODULE in line[1:].split()[:2] for line in changed.values()):
        raise NotDoable(f"that would also move a submodule of {git.folder.name}")
    plan = GitPlan(
        switch=switch,
        before=_described(git, old),
        after=_described(git, new),
        commits=int(git("rev-list", "--count", f"{old}...{new}")),
        remove=[path for path, line in changed.items() if line.endswith("D")],
        write=[path for path, line in changed.items() if not line.endswith("D")],
    )
    _refuse_over_edits(git, plan)
    return plan


def _refuse_over_edits(git: Git, plan: GitPlan) -> None:
    touched = {*plan.remove, *plan.write}
    edited = {line[3:] for line in git.names("status", "--porcelain", "--no-renames", "--untracked-files=no")}
    listed = git.names("ls-files", "-v")
    # git was told not to look at those with another letter, and would overwrite an ignored file unasked.
    watched = {line[2:] for line in listed if line[0] == "H"}
    known = {path.lower() for path in watched} if git.maybe("config", "core.ignorecase") == "true" else set()
    at_risk = sorted(
        name
        for name in touched
        if (path := git.folder / name).is_file() or path.is_symlink()
        if name in edited or (name not in watched and name.lower() not in known)
    )
    if at_risk:
        raise RepairRefused(
            f"that would overwrite your local edits to {some_of(at_risk)} in {git.folder}; "
            "if you do not need them, set them aside there with git stash --include-untracked"
        )


def stage_checkout(plan: GitPlan, store: Path) -> Staged:
    git = Git(plan.switch.folder)
    if plan.remote and plan.ref:
        git(*_FETCH, "--", plan.remote, f"{plan.ref}:{plan.ref}" if "/tags/" in plan.ref else plan.ref)
    if git.head != plan.switch.before:
        raise RepairRefused(f"{git.folder} was moved to another commit meanwhile")
    _refuse_over_edits(git, plan)
    apart = replace(git, variables={"GIT_INDEX_FILE": str(store / "index")})
    apart("read-tree", plan.switch.after.commit)
    prefix = f"--prefix={new_files(store).as_posix()}/"
    apart("checkout-index", prefix, "-z", "--stdin", given="".join(f"{path}\0" for path in plan.write))
    return Staged(git.folder, store, [git.folder / path for path in plan.remove])


def move_head(switch: Switch, *, back: bool = False) -> None:
    """The index and the references. Each command may be repeated, so this can resume."""
    git, (old, new) = (
        Git(switch.folder),
        (switch.after, switch.before) if back else (switch.before, switch.after),
    )
    if old == new:
        return
    git("read-tree", "-m", "-i", old.commit, new.commit)
    reason = ("-m", "fixbook fix --undo" if back else "fixbook fix")
    if switch.after.branch and switch.tip:
        git("update-ref", *reason, f"refs/heads/{switch.after.branch}", switch.tip if back else new.commit)
    if not new.branch:
        git("update-ref", *reason, "--no-deref", "HEAD", new.commit)
    elif new.branch != old.branch:
        git("symbolic-ref", *reason, "HEAD", f"refs/heads/{new.branch}")
    git.maybe("update-index", "-q", "--refresh")


def check_head(switch: Switch) -> None:
    if switch.before == switch.after:
        return
    git = Git(switch.folder)
    tip = switch.after.branch and git.commit(f"refs/heads/{switch.after.branch}")
    if git.head not in (switch.before, switch.after) or tip not in (None, switch.tip, switch.after.commit):
        raise RepairRefused(f"{switch.folder} was moved to another commit after the repair")


def remove_locks(switch: Switch) -> None:
    """Those that a git of ours leaves when it is killed."""
    folder = Git(switch.folder).own_folder
    for name in ("index", "HEAD", f"refs/heads/{switch.after.branch}"):
        (folder / f"{name}.lock").unlink(missing_ok=True)
