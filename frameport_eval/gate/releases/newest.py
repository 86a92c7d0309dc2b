"""Asking the newest release. Its players get an edited recipe within hours, on their older code."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property

from frameport_eval.builds.model import sketch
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
    tags = list(job.get(RELEASE_TAGS))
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


class NewestRelease:
    """The newest release of a span. Nothing is looked up until it is asked."""

    def __init__(self, job: Job, span: Span, cleanups: ExitStack) -> None:
        self._job = job
        self._span = span
        self._cleanups = cleanups

    def ask(self, edits: Mapping[str, Edit], for_patches: bool = False) -> Release:
        """Hand it the edits. With `for_patches`, ask which patches it has too."""
        if not (edits or for_patches):
            return Release(self._span.release)
        release = Release(self._tag)
        if not release.tag:
            release.limit = "there is no release tag, so no released app was asked"
            if self._job.get(RELEASE_TAGS):
                release.limit = (
                    "no release is older than these commits, so no released app was asked"
                )
            return release
        try:
            if for_patches:
                release.patches = set(rules.registry(self._commit.engine))
            if edits:
                release.downloads, release.limit = downloads(
                    self._commit.engine, self._bundled, edits
                )
        except CannotRunError as failure:
            self._job.transient |= failure.transient
            release.limit = f"cannot run, so it was not asked ({failure.reason})"
        except UnavailableError as failure:
            self._job.transient = True
            release.limit = f"was not asked, as {failure.problems[0].cause}"
        return release

    @cached_property
    def _tag(self) -> str:
        return newest_tag(self._job, self._span)

    @cached_property
    def _commit(self) -> PastCommit:
        commit = self._job.get(RELEASE_TAGS)[self._tag]
        return self._cleanups.enter_context(self._job.get(COMMITS).at(commit, Folder.RELEASE))

    @cached_property
    def _bundled(self) -> Texts:
        return find_recipes(
            self._job, self._commit, [self._job.settings.checkout / CATALOG_FOLDER]
        ).texts
