"""A plan, in lines for people."""

import os
from pathlib import Path

from fixbook.doctor.repair.model import GitPlan, PackageChange, RepairPlan
from fixbook_kb.environment.findings.install.flaw import some_of


def change_lines(changes: RepairPlan, code: Path) -> list[str]:
    def shown(path: Path) -> str:
        return os.path.relpath(path, code)

    lines = [_of_git(changes.git)] if changes.git else []
    lines += map(_of_package, changes.packages.changes if changes.packages else [])
    if len(changes.moves) > 1:  # All that a doubled folder holds.
        first, names = changes.moves[0], some_of([move.source.name for move in changes.moves])
        lines.append(f"Move {names} from {shown(first.source.parent)} to {shown(first.target.parent)}")
    else:
        lines += [f"Move {shown(move.source)} to {shown(move.target)}" for move in changes.moves]
    if edit := changes.edit:
        lines.append(f"In {shown(edit.file)}, change the line\n    {edit.before}\n  to\n    {edit.after}")
    return lines


def _of_git(plan: GitPlan) -> str:
    name, before, after = plan.switch.folder.name, plan.switch.before, plan.switch.after
    if before == after:
        return f"Restore what {name} is missing, from its own git history: {some_of(plan.write)}"
    files = [*plan.write, *plan.remove]
    text = (
        f"Move {name} by {plan.commits} commit{'s' * (plan.commits != 1)}, from {plan.before} to {plan.after}"
    )
    if after.branch != before.branch:
        text += f", on the branch {after.branch}" if after.branch else ", off its branch"
    return f"{text}. That changes {some_of(files) or 'no file'}."


def _of_package(change: PackageChange) -> str:
    if not change.after:
        return f"Remove {change.name} {change.before}"
    if change.before == change.after:
        return f"Install {change.name} {change.after} afresh"
    if change.before:
        return f"Change {change.name} from {change.before} to {change.after}"
    is_torch = change.name == "torch" and "+" not in change.after
    return (
        f"Install {change.name} {change.after}" + " (the usual build, which may not use your card)" * is_torch
    )
