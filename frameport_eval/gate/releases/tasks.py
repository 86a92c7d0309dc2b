"""What released apps do with each edited recipe. Their players get that within hours, on their older code."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from frameport_eval.builds.model import sketch
from frameport_eval.core.engine.client import in_parallel
from frameport_eval.core.git import revisions
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Fact, Job, Session, TaskDict, needs, task
from frameport_eval.core.graph.facts import GIT_STATE
from frameport_eval.core.graph.past_code import PAST_CODE, CannotRunError, PastCode
from frameport_eval.gate.model import Release
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.references import BASE, LAST_RELEASE, REVISIONS, TIPS, Revision, later_side

from .downloads import Edit, downloads
from .refusals import OlderReleases


def _releases(session: Session) -> dict[str, str]:
    return {} if session.fact(GIT_STATE).unavailable else revisions.releases(session.settings.checkout)


RELEASE_TAGS = Fact("the list of releases", _releases)
_RELEASES = needs(PAST_CODE, RELEASE_TAGS, LAST_RELEASE, TIPS)


def task_releases() -> Iterator[TaskDict]:
    """hand the edited recipes to the releases"""
    for revision in REVISIONS:
        later = later_side(revision)
        inputs = needs(revision.side, later.side, later.frozen, revision.start, _RELEASES)
        work = partial(ask_releases, revision)
        yield task(f"_release:{revision.name}", work, inputs, targets=[revision.release], remembers=["releases"])


def ask_releases(revision: Revision, job: Job) -> None:
    """Ask the newest release. For a `diff` of an edit, find the oldest that accepts each recipe too."""
    edits = _edits(revision, job)
    tags = job.fact(RELEASE_TAGS) if revision is BASE else _released_before(revision, job)
    chosen = job.fact(LAST_RELEASE) if revision is BASE else ""
    found = Release(tag=chosen or next(reversed(tags), ""), limit="", downloads={}, oldest={})
    if edits and not tags:
        found["limit"] = "there is no release tag, so no released app was asked"
    elif edits and revision is BASE and not chosen:
        older = OlderReleases(job, tags, edits, job.load(later_side(revision).side)["dates"])
        newest = partial(_ask_newest, job, tags[found["tag"]], edits, found)
        calls: list[Callable[[], object]] = [newest, *older.likely_questions()]
        list(in_parallel(lambda call: call(), calls, len(calls)))
        found["oldest"] = older.search(found["downloads"])
    elif edits:
        _ask_newest(job, tags[found["tag"]], edits, found)
    job.save(revision.release, found)


def _released_before(revision: Revision, job: Job) -> dict[str, str]:
    """Return the releases, less any on a commit that is judged: players do not have one that goes out with it."""
    start = job.fact(revision.start)
    tags: dict[str, str] = job.fact(RELEASE_TAGS)
    if not (start and tags) or job.fact(TIPS) == [start["commit"]]:
        return tags
    judged = Git(job.settings.checkout).run("rev-list", *job.fact(TIPS), f"^{start['commit']}", "--").decode().split()
    return {tag: commit for tag, commit in tags.items() if commit not in judged}


def _edits(revision: Revision, job: Job) -> dict[str, Edit]:
    earlier = job.load(revision.side)
    new = job.load(later_side(revision).side)["catalog"]
    assert new
    old = earlier["catalog"] or new
    edited = [package for package in edited_packages(earlier, new) if package in new["texts"]]
    analyses = json.loads(job.read(later_side(revision).frozen)) if edited else {}
    return {
        package: Edit(
            old=(old["names"][package], old["texts"][package]) if package in old["texts"] else None,
            new=(new["names"][package], new["texts"][package]),
            analysis=analyses.get(package) or sketch(new["recipes"][package]),
        )
        for package in edited
    }


def _ask_newest(job: Job, commit: str, edits: Mapping[str, Edit], found: Release) -> None:
    try:
        with PastCode(job).at(commit).engine("builds") as engine:
            found["downloads"], found["limit"] = downloads(engine, edits)
    except CannotRunError as failure:
        found["limit"] = f"cannot run, so it was not asked ({failure.reason})"
    except UnavailableError as failure:
        job.transient = True
        found["limit"] = f"was not asked, as {failure.problems[0].cause}"
