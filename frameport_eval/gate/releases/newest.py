"""Asking the newest release. Its players get an edited recipe within hours, on their older code."""

from collections.abc import Mapping

from frameport_eval.builds.model import sketch
from frameport_eval.core.engine import rules
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.past_code import CannotRunError, PastCode
from frameport_eval.gate.sides.model import Side
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.spans import RELEASE_TAGS, Span

from .downloads import Edit, File, downloads
from .model import Release


def edits_between(earlier: Side, later: Side) -> dict[str, Edit]:
    """Return the recipes that a release would download anew, by package."""
    old = earlier.catalog
    new = later.catalog
    found = {}
    for package in edited_packages(earlier, later):
        if package in new.recipes:
            before = File(old.names[package], old.text(package)) if package in old.names else None
            after = File(new.names[package], new.text(package))
            analysis = later.analyses.by_package.get(package) or sketch(new.recipes[package])
            found[package] = Edit(before, after, analysis)
    return found


def newest_tag(job: Job, span: Span) -> str:
    """Return the highest release that holds none of the commits under judgement, or ""."""
    if span.release:
        return span.release
    tags = list(job.fact(RELEASE_TAGS))
    if tags and span.judged_since and span.tips != [span.judged_since]:
        git = Git(job.settings.checkout)
        listed = git.run("rev-list", "--parents", *span.tips, f"^{span.judged_since}", "--")
        parents = {line.split()[0]: line.split()[1:] for line in listed.decode().splitlines()}
        # A tag that holds any of these commits holds one of the first among them.
        first = [commit for commit in parents if parents.keys().isdisjoint(parents[commit])]
        options = [f"--no-contains={commit}" for commit in first]
        earlier = git.run("for-each-ref", "--format=%(refname:strip=2)", *options, "refs/tags/v*")
        names = earlier.decode(errors="replace").split()
        tags = [tag for tag in tags if tag in names]
    return tags[-1] if tags else ""


def ask_release(job: Job, span: Span, edits: Mapping[str, Edit], for_patches: bool) -> Release:
    """Hand the edits to the newest release. With `for_patches`, ask which patches it has too."""
    if not (edits or for_patches):
        return Release(span.release)
    release = Release(newest_tag(job, span))
    if not release.tag:
        release.limit = "there is no release tag, so no released app was asked"
        if job.fact(RELEASE_TAGS):
            release.limit = "no release is older than these commits, so no released app was asked"
        return release
    try:
        past = PastCode(job).at(job.fact(RELEASE_TAGS)[release.tag])
        if for_patches:
            with past.engine("rules") as engine:
                release.patches = set(rules.registry(engine))
        if edits:
            with past.engine("builds") as engine:
                release.downloads, release.limit = downloads(engine, edits)
    except CannotRunError as failure:
        release.limit = f"cannot run, so it was not asked ({failure.reason})"
    except UnavailableError as failure:
        job.transient = True
        release.limit = f"was not asked, as {failure.problems[0].cause}"
    return release
