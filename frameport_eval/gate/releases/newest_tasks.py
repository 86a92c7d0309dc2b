"""What the newest release does with each edited recipe. Its players get that within hours, on its older code."""

import json
from collections.abc import Iterator
from functools import partial

from frameport_eval.builds.model import sketch
from frameport_eval.core.git import revisions
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import GIT_STATE
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.past_code import PAST_CODE, CannotRunError, PastCode
from frameport_eval.core.graph.session import Fact, Session
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.references import REVISIONS, Revision, later_side

from . import downloads
from .model import Release


def _releases(session: Session) -> dict[str, str]:
    return {} if session.fact(GIT_STATE).unavailable else revisions.releases(session.settings.checkout)


RELEASE_TAGS = Fact("the list of releases", _releases)


def release_answers(revision: Revision) -> Artifact[Release]:
    """Return the artifact with the newest release's answers on the recipes edited since that revision."""
    return Artifact[Release](f"release-{revision.name}.json")


def task_newest_release() -> Iterator[TaskDict]:
    for revision in REVISIONS:
        later = later_side(revision)
        sides = needs(revision.side, later.side, later.frozen)
        yield {
            "basename": f"_release:{revision.name}",
            "doc": "hand the edited recipes to the newest release",
            "actions": [action(partial(ask_newest, revision))],
            **uses(sides, PAST_CODE, RELEASE_TAGS, targets=[release_answers(revision)]),
        }


def ask_newest(revision: Revision, job: Job) -> None:
    later = later_side(revision)
    earlier = job.load(revision.side)
    new = job.load(later.side)["catalog"]
    assert new
    edited = [package for package in edited_packages(earlier, new) if package in new["texts"]]
    tags = job.fact(RELEASE_TAGS)
    found = Release(tag=next(reversed(tags), ""), limit="", downloads={})
    if edited and not tags:
        found["limit"] = "there is no release tag, so no released app was asked"
    elif edited:
        old = earlier["catalog"] or new
        analyses = json.loads(job.read(later.frozen))
        edits = {
            package: downloads.Edit(
                old=(old["names"][package], old["texts"][package]) if package in old["texts"] else None,
                new=(new["names"][package], new["texts"][package]),
                analysis=analyses.get(package) or sketch(new["recipes"][package]),
            )
            for package in edited
        }
        past = PastCode(job).at(tags[found["tag"]])
        try:
            with past.engine("builds") as engine:
                found["downloads"], found["limit"] = downloads.downloads(engine, edits)
        except CannotRunError as failure:
            found["limit"] = f"cannot run, so it was not asked ({failure.reason})"
        except UnavailableError as failure:
            job.transient = True
            found["limit"] = f"was not asked, as {failure.problems[0].cause}"
    job.save(release_answers(revision), found)
