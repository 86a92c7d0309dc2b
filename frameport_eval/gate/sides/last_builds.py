"""A game that the earlier side cannot build is compared with its last build, so that its fix hides no harm."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from frameport_eval.builds.model import every_build
from frameport_eval.core.git.client import Git
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.facts import REPOSITORY
from frameport_eval.core.graph.past_code import CannotRunError, PastCode

from .model import Side
from .side import make_side
from .sources import CommitSource

ANCESTORS = 20  # that are tried in place of an earlier side that cannot run, or for a game that it cannot build


def broken_games(side: Side) -> list[str]:
    """List the games whose build crashes, or whose recipe cannot be loaded."""
    catalog = side["catalog"]
    recipes = catalog["recipes"] if catalog else {}
    builds = side["builds"]["games"] | side["builds"]["sketches"]
    found = {p for p, build in builds.items() if build["crash"] or (p in recipes and not build["has_recipe"])}
    return sorted(found.union(name.removesuffix(".yaml") for name in (catalog["unreadable"] if catalog else ())))


def use_last_builds(job: Job, side: Side, commit: str, still_broken: Collection[str]) -> None:
    """Give each broken game of the side at this commit its last build and recipe, unless it is `still_broken`."""
    wanted = set(broken_games(side)).difference(still_broken)
    side["last_builds"] = dict.fromkeys(sorted(wanted))
    if not wanted:
        return
    catalog = side["catalog"]
    paths = [str(job.settings.checkout / "src")]
    if catalog and catalog["folder"]:
        paths += (f"{catalog['folder']}/{catalog['names'].get(package, f'{package}.yaml')}" for package in wanted)
    git = Git(Path(job.fact(REPOSITORY).top))
    for change in git.commits("--first-parent", f"-{ANCESTORS}", commit, "--", *paths):
        if not wanted or not (parent := git.resolve(f"{change['commit']}^")):
            return
        past = PastCode(job).at(parent)
        try:
            then = make_side(job, CommitSource(job, past), only=wanted)
        except (CannotRunError, UnavailableError):
            continue
        finally:
            past.close_workers()
        for package in wanted.difference(broken_games(then)):
            wanted.remove(package)
            _take_over(package, then, parent, side)


def _take_over(package: str, then: Side, commit: str, side: Side) -> None:
    """Put a game's build and recipe at an ancestor in place of the side's own, if it was built on the same basis."""
    build = every_build(then["builds"]).get(package)
    is_analysed = package in side["builds"]["games"]
    if not build or is_analysed != (package in then["builds"]["games"]):
        return
    side["builds"]["games" if is_analysed else "sketches"][package] = build
    old: Any = then["catalog"]
    new: Any = side["catalog"] or old
    other_recipe = old["texts"].get(package) != new["texts"].get(package)
    side["last_builds"][package] = {"commit": commit, "other_recipe": other_recipe}
    for part in ("recipes", "texts", "names", "keys"):
        if package in old[part]:
            new[part][package] = old[part][package]
        else:
            new[part].pop(package, None)
