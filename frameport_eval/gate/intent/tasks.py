"""What the commits that are compared say is meant."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from frameport_eval.builds.changes import build_changes
from frameport_eval.builds.model import every_build
from frameport_eval.core.errors import Problem
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Job, TaskDict, needs, task
from frameport_eval.core.graph.facts import HEAD, REPOSITORY, TODAY
from frameport_eval.core.graph.past_code import CannotRunError, PastCode
from frameport_eval.gate.sides.model import Intent, Side, SideCatalog
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.references import REVERTING, REVISIONS, TIPS, WORK_SIDE, Revision, later_side
from frameport_eval.gate.sides.sources import CommitSource
from frameport_eval.gate.sides.tasks import commit_inputs, commit_side


def task_intents() -> Iterator[TaskDict]:
    """read the commits' trailers, and the days of their recipe edits"""
    for revision in REVISIONS:
        later = later_side(revision)
        uncommitted = [HEAD, TODAY] if later is WORK_SIDE else []
        inputs = needs(revision.side, later.side, commit_inputs(), TIPS, REVERTING, *uncommitted)
        yield task(f"_intent:{revision.name}", partial(read_intent, revision), inputs, targets=[revision.intent])


def read_intent(revision: Revision, job: Job) -> None:
    from . import commits

    later = later_side(revision)
    earlier = job.load(revision.side)
    found = Intent(trailers=[], reverts=[], since_last_build={}, edits={})
    if not earlier["commit"]:
        job.save(revision.intent, found)
        return
    git = Git(Path(job.fact(REPOSITORY).top))
    new = job.load(later.side)["catalog"]
    assert new
    old = earlier["catalog"] or new
    folders = {folder for folder in (old["folder"], new["folder"]) if folder}
    file = job.settings.file
    settings = file.relative_to(git.folder).as_posix() if file.is_relative_to(git.folder) else None
    places = commits.Places(folders, settings)
    changed = sorted(old["texts"].keys() & new["texts"].keys() & set(edited_packages(earlier, new)))
    names = {side["names"][package]: package for package in changed for side in (old, new)}
    tips = job.fact(TIPS)
    start = earlier["commit"]["commit"]
    unfinished = commits.reverted_by(git, job.fact(REVERTING))
    reverted = [(undone, parent) for undone, parent in unfinished if git.query("merge-base", undone, start) == undone]
    found["reverts"] = [name for pair in reverted for name in commits.allowed_by_reverting(git, *pair, places)]
    for package, last in earlier["last_builds"].items():
        if last:
            found["since_last_build"][package] = commits.allowances(git, [*tips, f"^{last['commit']}"], places).trailers
    has_commits = tips != [start]
    if has_commits:
        span = [*tips, f"^{start}"]
        allowed = commits.allowances(git, span, places)
        found["trailers"] = allowed.trailers
        found["reverts"] += allowed.reverts
        reverted += allowed.reverted
        for commit in allowed.misplaced:
            hint = "put it in the message's last paragraph, with no blank line between it and other trailers"
            cause = f"a trailer of {commit[:8]} is not where git reads trailers"
            job.problems.append(Problem("note", "misplaced-trailer", cause, hint))
        found["edits"] = commits.committed_edits(git, span, folders, names) if names else {}
    for commit, parent in reverted:
        found["reverts"] += _what_returns(job, commit, parent, job.load(later.side)) if parent else []
    if changed and later is WORK_SIDE and (job.fact(HEAD)["dirty"] or not has_commits):
        committed = _committed_texts(git, tips, folders, names) if has_commits else {}
        for package in changed:
            parents = committed.get(package) or [_bytes(old, package)]
            if _bytes(new, package) not in parents:
                edit = commits.edit(job.fact(TODAY), parents, _bytes(new, package))
                found["edits"].setdefault(package, []).append(edit)
    job.save(revision.intent, found)


def _what_returns(job: Job, reverted: str, parent: str, later: Side) -> list[str]:
    """List what a reverted commit changed, and is now as it was before it: games, and pairs of a game and a patch."""
    try:
        before, after = (commit_side(job, CommitSource(job, PastCode(job).at(one)))[0] for one in (parent, reverted))
    except (CannotRunError, UnavailableError):
        return []
    then = _differing_patches(before, after)
    now = _differing_patches(before, later)
    games = [package for package in then.keys() & now.keys() if then[package] and not now[package]]
    return sorted([*games, *(f"{p} {patch}" for p in then.keys() & now.keys() for patch in then[p] - now[p])])


def _differing_patches(one: Side, other: Side) -> dict[str, set[str]]:
    """Map each game that two sides build to the parts of its build that differ, with "" for any other difference."""
    builds, others = (every_build(side["builds"]) for side in (one, other))
    found = {}
    for package in builds.keys() & others.keys():
        found[package] = {change.patch for change in build_changes(builds[package], others[package])}
        is_alike = all(builds[package].get(part) == others[package].get(part) for part in ("crash", "warnings"))
        if not is_alike or one["rules"]["suggestions"].get(package) != other["rules"]["suggestions"].get(package):
            found[package].add("")
    return found


def _bytes(catalog: SideCatalog, package: str) -> bytes:
    return catalog["texts"][package].encode("latin-1")


def _committed_texts(
    git: Git, commits: Sequence[str], folders: Collection[str], names: Mapping[str, str]
) -> dict[str, list[bytes]]:
    """Return each package's recipe in each of these commits. `names` gives the package of a file."""
    entries = (item for commit in commits for item in git.tree(commit, *folders).items())
    blobs = [(names[name], entry.id) for path, entry in entries if (name := PurePosixPath(path).name) in names]
    contents = dict(git.contents(blob for _, blob in blobs))
    found: dict[str, list[bytes]] = {}
    for package, blob in blobs:
        found.setdefault(package, []).append(contents[blob].replace(b"\r\n", b"\n"))
    return found
