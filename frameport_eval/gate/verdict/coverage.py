"""What a verdict covers, and what it does not."""

from collections.abc import Iterator

from frameport_eval.core.wording import count, join_limited
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.model import AnalyserState, Coverage
from frameport_eval.gate.releases.model import Release

_MOST_WAITING_NAMED = 10


def coverage(comparison: Comparison, release: Release) -> Coverage:
    """Return what was compared and what was not, in numbers and as one line."""
    new = comparison.new
    analysed = len(new.recipes.keys() & new.games.keys())
    downloads = release.downloads
    result = Coverage(
        recipes=len(new.recipes),
        on_analysis=analysed,
        on_sketch=len(comparison.later.builds.sketches),
        without_recipe=len(new.games) - analysed,
        analyser=_analyser_state(comparison),
        release=release.tag if downloads else None,
        waiting=[package for package in downloads if downloads[package].fate == "refused"],
        limits=list(_limits(comparison, release)),
        text="",
    )
    result["text"] = "; ".join([*_covered(result, comparison, release), *result["limits"]])
    return result


def _covered(counts: Coverage, comparison: Comparison, release: Release) -> Iterator[str]:
    """Yield a clause for each thing that was compared."""
    text = f"{count(counts['recipes'], 'recipe')}: "
    text += f"{counts['on_analysis']:,} on an analysis, {counts['on_sketch']:,} on a sketch"
    not_built = counts["recipes"] - counts["on_analysis"] - counts["on_sketch"]
    if not_built:
        text += f", {not_built:,} not built"
    yield text
    if counts["without_recipe"]:
        yield count(counts["without_recipe"], "game with no recipe", "games with no recipe")
    if comparison.later.analyses.are_public:
        yield "the analyses are FramePort's public ones"
    if release.downloads and not release.limit:
        yield f"{count(len(release.downloads), 'edit')} tried on {release.tag}"
    waiting = counts["waiting"]
    if waiting:
        wait = count(len(waiting), "recipe waits", "recipes wait")
        yield f"{wait} for the next release ({join_limited(waiting, _MOST_WAITING_NAMED)})"


def _analyser_state(comparison: Comparison) -> AnalyserState:
    """Return whether the analyser has changed, and whether the analyses show what that did."""
    replay = comparison.replay
    earlier = comparison.earlier
    later = comparison.later
    if not (earlier.code and later.code):
        return "unknown"
    if replay.reanalysed_by_new_code:  # the change may be older than the earlier side
        return "measured"
    if replay.analyser_edited and (earlier.analyses.origin == "dumps" or replay.suggestions):
        return "measured"
    return "same" if earlier.code.analyser.reach == later.code.analyser.reach else "not measured"


def _analyser_limits(comparison: Comparison) -> Iterator[str]:
    """Yield what was not measured of the analyser's change."""
    state = _analyser_state(comparison)
    if state == "not measured":
        yield "the analyser's change was not measured"
    elif state == "measured" and comparison.later.analyses.origin != "dumps":
        # The replay has a suggestion for each analysis that differs. The other games may not have
        # been analysed again.
        reanalysed = len(comparison.replay.suggestions)
        if reanalysed < len(comparison.old.games.keys() & comparison.new.games.keys()):
            differing = count(reanalysed, "analysis that differs", "analyses that differ")
            yield f"the analyser's change was measured only on the {differing}"


def _build_limits(comparison: Comparison) -> Iterator[str]:
    """Yield what was not compared of the builds."""
    raising = [build for build in comparison.later.builds.sketches.values() if build["crash"]]
    if raising:
        sketches = count(len(raising), "sketch", "sketches")
        yield f"the engine raises on {sketches}, which leaves no build to compare"
    if not comparison.earlier.has_own_catalog:
        yield "git does not hold the catalog, so recipe edits were not compared"
    if comparison.builds_unknown:
        yield "builds were not compared"
        return
    yield from _delivery_limits(comparison)
    yield from _last_build_limits(comparison)


def _delivery_limits(comparison: Comparison) -> Iterator[str]:
    """Yield what was not compared of the settings and the install step, as a side cannot say."""
    deliveries = (comparison.earlier.builds.delivery, comparison.later.builds.delivery)
    calls = {delivery["settings_call"] for delivery in deliveries}
    if "" in calls:
        yield "adapter settings were not compared, as a side has no adapter_settings()"
    elif calls != {"configuration"}:
        yield "most adapter defaults were not compared, as a side has no configuration()"
    if not all(delivery["install_parts"] for delivery in deliveries):
        yield "the install step was not compared, as a side has no install_context()"
    elif any(delivery["install_call"] != "configuration_args" for delivery in deliveries):
        yield "the install step was compared only in part, as a side has no configuration_args()"


def _last_build_limits(comparison: Comparison) -> Iterator[str]:
    """Yield how the games that the earlier side cannot build were compared."""
    last_builds = list(comparison.earlier.last_builds.values())
    never_built = last_builds.count(None)
    built_before = len(last_builds) - never_built
    unbuilt = "that the earlier side cannot build"
    if built_before:
        yield f"{count(built_before, 'game')} {unbuilt} compared with an ancestor's build"
    if never_built:
        yield f"no earlier build to compare for {count(never_built, 'game')} {unbuilt}"


def _limits(comparison: Comparison, release: Release) -> Iterator[str]:
    """Yield a clause for each thing that was not compared."""
    earlier = comparison.earlier
    if earlier.missing or comparison.later.missing:
        yield "nothing was compared"
        return
    if not earlier.commit:
        yield "there is no earlier commit that runs, so only crashes and lint were checked"
        return
    if earlier.passed_over:
        commits = count(len(earlier.passed_over), "later commit")
        yield f"{commits} cannot run, so an ancestor was compared"
    if not comparison.now:
        yield "no game is scored"
    if not comparison.new.games:
        advice = "run frameport-eval init --snapshot FILE"
        yield f"with no analyses, rule edits are not checked: {advice}"
    absent = comparison.later.absent_artifacts
    if absent:
        yield f"the sparse checkout leaves out {count(len(absent), 'file')} of artifacts/"
    yield from _analyser_limits(comparison)
    yield from _build_limits(comparison)
    if release.limit:
        yield f"{release.tag} {release.limit}".strip()
    raising = [download for download in release.downloads.values() if download.crashes_anyway]
    if raising:
        games = count(len(raising), "edited game")
        yield f"{release.tag} raises for {games} whatever the recipe says"
