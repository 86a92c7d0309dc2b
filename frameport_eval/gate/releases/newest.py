"""Asking the newest release. Its players get an edited recipe within hours, on their older code."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from functools import cached_property

from frameport_eval.core.engine import rules
from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.past import COMMITS, PastCommit
from frameport_eval.core.records import Texts
from frameport_eval.core.settings.project import CATALOG_FOLDER
from frameport_eval.core.stages.past_recipes import find_recipes
from frameport_eval.gate.sides.model import Side
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.spans import RELEASE_TAGS, Folder, Span

from .downloads import Edit, File, downloads
from .model import Release


def edits_between(earlier: Side, later: Side) -> dict[str, Edit]:
    """Return the recipes that a release would download anew, by package."""
    old = earlier.catalog
    new = later.catalog
    edits = {}
    for package in edited_packages(earlier, later):
        if package not in new.recipes:
            continue
        before = File(old.names[package], old.text(package)) if package in old.names else None
        after = File(new.names[package], new.text(package))
        edits[package] = Edit(before, after, later.analysis_or_sketch(package))
    return edits


def newest_tag(git: Git, tags: Collection[str], span: Span) -> str:
    """Return the last of the releases' `tags` that holds no commit under judgement, or ""."""
    if span.release:
        return span.release
    candidates = list(tags)
    judges_commits = span.judged_since and span.tips != [span.judged_since]
    if candidates and judges_commits:
        unjudged = _tags_without_judged_commits(git, span)
        candidates = [tag for tag in candidates if tag in unjudged]
    return candidates[-1] if candidates else ""


def _tags_without_judged_commits(git: Git, span: Span) -> list[str]:
    """List the tags `v*` that hold none of the commits under judgement."""
    listed = git.run("rev-list", "--parents", *span.tips, f"^{span.judged_since}", "--")
    parents = {}
    for line in listed.decode().splitlines():
        commit, *its_parents = line.split()
        parents[commit] = its_parents
    # A tag that holds any of these commits holds one whose parents are not among them.
    first_commits = [commit for commit in parents if parents.keys().isdisjoint(parents[commit])]
    options = [f"--no-contains={commit}" for commit in first_commits]
    tags = git.run("for-each-ref", "--format=%(refname:strip=2)", *options, "refs/tags/v*")
    return tags.decode(errors="replace").split()


class NewestRelease:
    """The newest release of a span. Nothing is looked up until it is asked."""

    def __init__(self, job: Job, span: Span, cleanups: ExitStack) -> None:
        self._job = job
        self._span = span
        self._cleanups = cleanups

    def ask(self, edits: Mapping[str, Edit], for_patches: bool = False) -> Release:
        """Ask the release what it does with the edits and, if `for_patches`, which patches it has.

        If it cannot be asked, the result's `limit` says why.
        """
        if not edits and not for_patches:
            return Release(self._span.release)
        if not self._tag:
            if self._job.get(RELEASE_TAGS):
                cause = "no release is older than these commits"
            else:
                cause = "there is no release tag"
            return Release(limit=f"{cause}, so no released app was asked")
        release = Release(self._tag)
        try:
            engine = self._commit.engine
            if for_patches:
                release.patches = set(rules.registry(engine))
            if edits:
                release.downloads, release.limit = downloads(engine, self._bundled, edits)
        except CannotRunError as failure:
            self._job.transient |= failure.transient
            release.limit = f"cannot run, so it was not asked ({failure.reason})"
        except UnavailableError as failure:
            self._job.transient = True
            release.limit = f"was not asked, as {failure.problems[0].cause}"
        return release

    @cached_property
    def _tag(self) -> str:
        git = Git(self._job.settings.checkout)
        return newest_tag(git, self._job.get(RELEASE_TAGS), self._span)

    @cached_property
    def _commit(self) -> PastCommit:
        commit = self._job.get(RELEASE_TAGS)[self._tag]
        return self._cleanups.enter_context(self._job.get(COMMITS).at(commit, Folder.RELEASE))

    @cached_property
    def _bundled(self) -> Texts:
        """Return the recipes that the release ships with."""
        folder = self._job.settings.checkout / CATALOG_FOLDER
        return find_recipes(self._job, self._commit, [folder]).texts
