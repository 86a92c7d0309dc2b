"""Gathering all that is allowed in a comparison: by the setting, by trailers and by reverts."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from frameport_eval.builds.changes import FLAGS, build_changes, received
from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.errors import Problem
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph.common_inputs import GIT_STATE, REPOSITORY
from frameport_eval.core.graph.declare import ComputedInput, Job, Session, needs
from frameport_eval.core.system.files import read_optional
from frameport_eval.core.wording import nearest
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.sides.earlier import side_at
from frameport_eval.gate.sides.model import Side
from frameport_eval.gate.sides.sources import COMMAND_LINE_SETTINGS
from frameport_eval.gate.sides.spans import Span
from frameport_eval.gate.verdict.excuses import Allowed
from frameport_eval.gate.verdict.findings import Finding

from . import commits
from .commits import Messages, Revert


def _drafted_revert(session: Session) -> str:
    """Return the message that git has drafted for an unfinished revert, if there is one."""
    state = session.computed(GIT_STATE)
    if state.unavailable or not Git(session.settings.checkout).resolve("REVERT_HEAD"):
        return ""
    message = read_optional(Path(state.git_dir, "MERGE_MSG"), megabytes=1)
    return message.decode("utf-8", "replace") if message else ""


DRAFTED_REVERT = ComputedInput("the unfinished revert", _drafted_revert)
# What `find_allowed` needs. For a work tree, it needs `DRAFTED_REVERT` too.
ALLOWING = needs(REPOSITORY, COMMAND_LINE_SETTINGS, "file")


class _Differences(NamedTuple):
    """How one game differs between two sides."""

    patches: set[str]  # the parts of its build that differ
    has_other_differences: bool  # in its suggestion, its warnings or a crash

    @property
    def is_same(self) -> bool:
        return not self.patches and not self.has_other_differences


def find_allowed(job: Job, span: Span, comparison: Comparison, findings: list[Finding]) -> Allowed:
    """Return the patches and games that the setting `allow`, trailers and reverts excuse.

    Add a note to the job for each name that is unknown, or that the setting lists needlessly.
    """
    earlier = comparison.earlier
    later = comparison.later
    job.problems += _unknown_names("allow", later.allow, comparison)
    if "allow" not in job.get(COMMAND_LINE_SETTINGS):
        job.problems += _unused_names(job, comparison, findings)
    if not earlier.commit:
        return Allowed(set(later.allow))

    git = Git(Path(job.get(REPOSITORY).top))
    messages = _compared_messages(job, git, span, earlier.commit["commit"])
    job.problems += _unknown_names("a trailer", sorted(messages.trailers), comparison)
    reverted: set[str] = set()
    for revert in messages.reverts:
        reverted |= commits.allowed_by_reverting(git, revert, _places(job, git, comparison))
        reverted |= _restored_by(job, revert, later)
    by_game = _trailers_since_last_builds(git, span, earlier)
    return Allowed({*later.allow, *messages.trailers}, reverted, by_game)


def _trailers_since_last_builds(git: Git, span: Span, earlier: Side) -> dict[str, set[str]]:
    """Map each game that is compared with an ancestor's build to the names allowed since then."""
    by_game = {}
    for package, last in earlier.last_builds.items():
        if last:
            by_game[package] = commits.read_messages(git, [*span.tips, f"^{last.commit}"]).trailers
    return by_game


def _compared_messages(job: Job, git: Git, span: Span, start: str) -> Messages:
    """Return the trailers and reverts of the commits after `start`.

    For a work tree, an unfinished revert counts too, if it undoes `start` or an ancestor of it.
    """
    messages = Messages(trailers=set(), reverts=[])
    if span.tips != [start]:
        messages = commits.read_messages(git, [*span.tips, f"^{start}"])
    if not span.head:
        for revert in commits.reverts_in(git, job.get(DRAFTED_REVERT)):
            if git.is_ancestor(revert.undone, start):
                messages.reverts.append(revert)
    return messages


def _places(job: Job, git: Git, comparison: Comparison) -> commits.Places:
    """Return where the repository has both sides' catalogs and the settings file."""
    folders = (comparison.earlier.catalog.folder, comparison.later.catalog.folder)
    file = job.settings.file
    settings = None
    if file.is_relative_to(git.folder):
        settings = file.relative_to(git.folder).as_posix()
    return commits.Places({folder for folder in folders if folder}, settings)


def _restored_by(job: Job, revert: Revert, later: Side) -> set[str]:
    """Return the `restored_names` of a revert. There are none if a side of it cannot be made."""
    if not revert.parent:
        return set()
    try:
        before = side_at(job, revert.parent)
        undone = side_at(job, revert.undone)
    except (CannotRunError, UnavailableError):
        return set()
    return restored_names(before, undone, later)


def restored_names(before: Side, undone: Side, later: Side) -> set[str]:
    """Name what the commit `undone` changed, and the `later` side has as it was `before`.

    A game that is wholly restored is named by its package, and a single part as "package patch".
    """
    changed = _differences(before, undone)
    remaining = _differences(before, later)
    names = set()
    for package in changed.keys() & remaining.keys():
        if not changed[package].is_same and remaining[package].is_same:
            names.add(package)
        for patch in changed[package].patches - remaining[package].patches:
            names.add(f"{package} {patch}")
    return names


def _differences(one: Side, other: Side) -> dict[str, _Differences]:
    """Return the differences of each game that both sides build."""
    builds = one.builds.by_package()
    others = other.builds.by_package()
    differences = {}
    for package in builds.keys() & others.keys():
        before = builds[package]
        after = others[package]
        is_alike = (
            before["crash"] == after["crash"]
            and before["warnings"] == after["warnings"]
            and one.suggestions.get(package) == other.suggestions.get(package)
        )
        patches = {change.patch for change in build_changes(before, after)}
        differences[package] = _Differences(patches, has_other_differences=not is_alike)
    return differences


def _known_names(comparison: Comparison) -> set[str]:
    """Return every name that can be allowed: packages, patch ids and the other parts of a build."""
    known = set(FLAGS)
    for side in (comparison.earlier, comparison.later):
        known.update(side.registry, side.analyses.games, side.catalog.recipes)
    for build in (*comparison.before.values(), *comparison.after.values()):
        known.update(build.get("install", ()))
    for builds in (comparison.before, comparison.after):
        if builds:
            any_build = next(iter(builds.values()))  # all have the same settings
            known.update(received(any_build))
    return known


def _unknown_names(where: str, names: Collection[str], comparison: Comparison) -> Iterator[Problem]:
    """Yield a note for each name that is no patch and no game. `where` says who gave them."""
    if not names:
        return
    known = _known_names(comparison)
    for name in names:
        if name not in known:
            cause = f"{where} names {name}, which is no patch and no game"
            hint = nearest(name, known, "take it out, or give a whole patch id or package")
            yield Problem("note", "unknown-allow", cause, hint)


def _unused_names(job: Job, comparison: Comparison, findings: list[Finding]) -> Iterator[Problem]:
    """Yield a note for each name in the setting allow that excuses no finding."""
    for name in comparison.later.allow:
        is_used = any(name in (finding.package, *finding.patches) for finding in findings)
        if not is_used and name in _known_names(comparison):
            cause = f"allow names {name}, which excuses nothing here"
            hint = "take it out, or it will excuse a later change"
            yield Problem("note", "unused-allow", cause, hint, str(job.settings.file))
