"""What a verdict covers, and what it does not."""

from collections.abc import Iterator, Sequence
from typing import Literal

from frameport_eval.builds.model import Delivery
from frameport_eval.core.wording import count

from .comparison import Comparison
from .model import Coverage, Release


def coverage(comparison: Comparison, release: Release | None, limits: list[str] | None = None) -> Coverage:
    """Describe what a comparison covers. Any `limits` given replace those that it shows."""
    new = comparison.new
    analysed = len(new.recipes.keys() & new.games.keys())
    sketches = len(comparison.after.keys() - new.games.keys())
    downloads = release["downloads"] if release else {}
    found = Coverage(
        recipes=len(new.recipes),
        on_analysis=analysed,
        on_sketch=sketches,
        without_recipe=len(new.games) - analysed,
        analyser=_analyser_state(comparison),
        release=release["tag"] if release and downloads else None,
        waiting=[package for package, download in downloads.items() if download["outcome"] == "refused"],
        limits=limits or list(_limits(comparison, release)),
        text="",
    )
    parts = [f"{count(found['recipes'], 'recipe')}: {analysed:,} on an analysis, {sketches:,} on a sketch"]
    if left_out := found["recipes"] - analysed - sketches:
        parts[0] += f", {left_out:,} not built"
    if found["without_recipe"]:
        parts.append(count(found["without_recipe"], "game with no recipe", "games with no recipe"))
    if release and downloads and not release["limit"]:
        parts.append(f"{count(len(downloads), 'edit')} tried on {release['tag']}")
    if found["waiting"]:
        parts.append(f"{count(len(found['waiting']), 'recipe waits', 'recipes wait')} for the next release")
    found["text"] = "; ".join([*parts, *found["limits"]])
    return found


def _analyser_state(comparison: Comparison) -> Literal["same", "measured", "not measured", "unknown"]:
    replay = comparison.replay
    analyses = comparison.earlier["analyses"]
    if not comparison.earlier["analyser"] or not analyses:
        return "unknown"
    if replay["analyser_differs"] and _differing_analyses(comparison):  # the change may be older than the earlier side
        return "measured"
    if replay["analyser_changed"] and (analyses["origin"] == "dumps" or _differing_analyses(comparison)):
        return "measured"
    return "same" if comparison.earlier["analyser_reach"] == comparison.later["analyser_reach"] else "not measured"


def _differing_analyses(comparison: Comparison) -> int:
    return sum(one["change"] == "different" for one in comparison.replay["analyses"].values())


def _analyser_limits(comparison: Comparison) -> Iterator[str]:
    """Yield what was not measured of the analyser's change. An unchanged row may not have been analysed again."""
    state = _analyser_state(comparison)
    analyses = comparison.later["analyses"]
    renewed = _differing_analyses(comparison)
    is_partly_renewed = renewed < len(comparison.old.games.keys() & comparison.new.games.keys())
    if state == "not measured":
        yield "the analyser's change was not measured"
    elif state == "measured" and analyses and analyses["origin"] != "dumps" and is_partly_renewed:
        differing = count(renewed, "analysis that differs", "analyses that differ")
        yield f"the analyser's change was measured only on the {differing}"


def _delivery_limits(sides: Sequence[Delivery]) -> Iterator[str]:
    calls = {side["settings_call"] for side in sides}
    if "" in calls:
        yield "adapter settings were not compared, as a side has no adapter_settings()"
    elif calls != {"configuration"}:
        yield "most adapter defaults were not compared, as a side has no configuration()"
    if not all(side["install_parts"] for side in sides):
        yield "the install step was not compared, as a side has no install_context()"


def _limits(comparison: Comparison, release: Release | None) -> Iterator[str]:
    """Yield a clause for each thing that was not compared."""
    earlier = comparison.earlier
    if earlier["missing"] or comparison.later["missing"]:
        yield "nothing was compared"
        return
    if not earlier["commit"]:
        yield "there is no earlier commit that runs, so only crashes and lint were checked"
        return
    if earlier["passed_over"]:
        yield f"{count(len(earlier['passed_over']), 'later commit')} cannot run, so an ancestor was compared"
    if not comparison.now:
        yield "no game is scored"
    if not comparison.new.games:
        yield "with no analyses, rule edits are not checked: run frameport-eval init --snapshot FILE"
    yield from _analyser_limits(comparison)
    if raising := sum(bool(build["crash"]) for build in comparison.later["builds"]["sketches"].values()):
        yield f"the engine raises on {count(raising, 'sketch', 'sketches')}, which leaves no build to compare"
    if not earlier["catalog"]:
        yield "the catalog is not in the repository, so recipe edits were not compared"
    if comparison.builds_unknown:
        yield "builds were not compared"
    else:
        yield from _delivery_limits([side["builds"]["delivery"] for side in (earlier, comparison.later)])
    if found := sum(bool(last) for last in earlier["last_builds"].values()):
        yield f"{count(found, 'game')} that the earlier side cannot build compared with an ancestor's build"
    if never := [package for package, last in earlier["last_builds"].items() if not last]:
        yield f"no earlier build to compare for {count(len(never), 'game')} that the earlier side cannot build"
    if release and release["limit"]:
        yield f"{release['tag']} {release['limit']}" if release["tag"] else release["limit"]
    if release and (unseen := sum(download["crashes_anyway"] for download in release["downloads"].values())):
        yield f"{release['tag']} raises for {count(unseen, 'edited game')} whatever the recipe says"
