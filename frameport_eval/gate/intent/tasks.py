"""What the commits that are compared say is meant."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

from frameport_eval.core.errors import Problem
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import CHECKOUT, HEAD, REPOSITORY, TODAY
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.gate.sides.model import Intent, SideCatalog
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.references import REVERTING, REVISIONS, TIPS, WORK_SIDE, Revision, later_side

_COMMITS = needs(CHECKOUT, REPOSITORY, TIPS, REVERTING, "file")


def task_intents() -> Iterator[TaskDict]:
    for revision in REVISIONS:
        later = later_side(revision)
        uncommitted = [HEAD, TODAY] if later is WORK_SIDE else []
        yield {
            "basename": f"_intent:{revision.name}",
            "doc": "read the commits' trailers, and the days of their recipe edits",
            "actions": [action(partial(read_intent, revision))],
            **uses(revision.side, later.side, _COMMITS, *uncommitted, targets=[revision.intent]),
        }


def read_intent(revision: Revision, job: Job) -> None:
    from . import commits

    later = later_side(revision)
    earlier = job.load(revision.side)
    found = Intent(trailers=[], reverts=[], edits={})
    if not earlier["commit"]:
        job.save(revision.intent, found)
        return
    git = Git(Path(job.fact(REPOSITORY).top))
    new = job.load(later.side)["catalog"]
    assert new
    old = earlier["catalog"] or new
    folders = {folder for folder in (old["folder"], new["folder"]) if folder}
    file = job.settings.file
    places = commits.Places(
        folders, file.relative_to(git.folder).as_posix() if file.is_relative_to(git.folder) else None
    )
    changed = [
        package for package in edited_packages(earlier, new) if package in old["texts"] and package in new["texts"]
    ]
    names = {side["names"][package]: package for package in changed for side in (old, new)}
    tips = job.fact(TIPS)
    has_commits = tips != [earlier["commit"]["commit"]]
    if has_commits:
        span = [*tips, f"^{earlier['commit']['commit']}"]
        allowed = commits.allowances(git, span, places)
        found["trailers"] = allowed.trailers
        found["reverts"] = allowed.reverts
        for commit in allowed.misplaced:
            hint = "put it in the message's last paragraph, with no blank line between it and other trailers"
            job.problems.append(
                Problem("note", "misplaced-trailer", f"a trailer of {commit[:8]} is not where git reads trailers", hint)
            )
        found["edits"] = commits.committed_edits(git, span, folders, names) if names else {}
    if reverted := job.fact(REVERTING):
        found["reverts"] += commits.allowed_by_reverting(git, reverted, places)
    if changed and later is WORK_SIDE and (job.fact(HEAD)["dirty"] or not has_commits):
        committed = _committed_texts(git, tips, folders, names) if has_commits else {}
        for package in changed:
            parents = committed.get(package) or [_bytes(old, package)]
            if _bytes(new, package) not in parents:
                found["edits"].setdefault(package, []).append(
                    commits.edit(job.fact(TODAY), parents, _bytes(new, package))
                )
    job.save(revision.intent, found)


def _bytes(catalog: SideCatalog, package: str) -> bytes:
    return catalog["texts"][package].encode("latin-1")


def _committed_texts(
    git: Git, commits: Sequence[str], folders: Collection[str], names: Mapping[str, str]
) -> dict[str, list[bytes]]:
    """Return each package's recipe in each of these commits. `names` gives the package of a file."""
    entries = (item for commit in commits for item in git.tree(commit, *folders).items())
    blobs = [
        (names[PurePosixPath(path).name], entry.id) for path, entry in entries if PurePosixPath(path).name in names
    ]
    contents = dict(git.contents(blob for _, blob in blobs))
    found: dict[str, list[bytes]] = {}
    for package, blob in blobs:
        found.setdefault(package, []).append(contents[blob].replace(b"\r\n", b"\n"))
    return found
