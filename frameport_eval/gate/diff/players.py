"""The parts of `diff`'s report that say what players get."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping

from frameport_eval.builds.changes import FLAGS, BuildChange, value_text
from frameport_eval.core.records import Recipe
from frameport_eval.gate.comparison import Comparison
from frameport_eval.gate.rebuilds import shared_fingerprint, why_rebuilt
from frameport_eval.gate.releases.model import Release
from frameport_eval.gate.sides.model import listed
from frameport_eval.gate.verdict.findings import Finding, FindingType
from frameport_eval.gate.verdict.undo import is_share
from frameport_eval.score.truth import mentions

from .model import BuildChangeGroup, BuildCounts, ChangedAnalysis, Contradiction, EditedRecipe

NO_RECIPE = "no recipe"
UNSUPPORTED = "unsupported"
NO_ANALYSIS = "no analysis"
_IN_BUILDS = (FindingType.BUILD_BY_CODE, FindingType.RECIPE_EDIT)


def change_groups(comparison: Comparison, failing: Iterable[Finding]) -> list[BuildChangeGroup]:
    flagged = {(one.package, one.item): one for one in failing if one.type in _IN_BUILDS}
    groups: dict[str, BuildChangeGroup] = {}
    for package, changed in comparison.builds.items():
        for one in changed:
            finding = flagged.get((package, one.item))
            group = BuildChangeGroup(
                patch=one.item,
                change=f"changed {one.detail}".strip() if one.change == "changed" else one.change,
                kind=_kind_of_change(package, one, comparison),
                flagged=finding is not None,
                certain=not finding or finding.certain,
                cause=one.cause,
                value=one.value
                or (one.detail if one.change == "gained" else ""),  # a patch may gain a parameter
                removal=one.removal,
                games=0,
                packages=[],
            )
            group = groups.setdefault(repr(group), group)
            group["games"] += 1
            group["packages"].append(package)
    return sorted(
        groups.values(),
        key=lambda g: (not g["flagged"], -g["games"], g["patch"], g["change"], g["kind"]),
    )


def _kind_of_change(package: str, change: BuildChange, comparison: Comparison) -> str:
    """Return what sort of game it is or, for a supported one, what sort of pick."""
    new = comparison.new
    old = comparison.old
    if package not in new.games:
        return NO_ANALYSIS
    if package not in new.recipes:
        return NO_RECIPE
    if new.recipes[package]["status"] == "unsupported":
        return UNSUPPORTED
    patch = new.rules["registry"].get(change.item) or old.rules["registry"].get(change.item)
    if change.implied:
        return "default"
    if not patch or any(
        mentions(side.recipes[package], change.item)
        for side in (old, new)
        if package in side.recipes
    ):
        return "listed"
    if patch["default_on"]:
        return "default"
    return "PC VR" if patch["category"] == "pcvr" else "inherited"


def build_counts(comparison: Comparison, found: Collection[Finding]) -> BuildCounts:
    steps = {package: pairs for package in comparison.after if (pairs := comparison.steps(package))}
    whole = [
        (was, now)
        for pairs in steps.values()
        for was, now in pairs
        if not was["crash"] and not now["crash"]
    ]
    crashing = {
        package
        for package, pairs in steps.items()
        if any(was["crash"] or now["crash"] for was, now in pairs)
    }
    sketches = steps.keys() - comparison.new.games.keys() - crashing
    games = Counter(
        how for changed in comparison.builds.values() for how in {one.change for one in changed}
    )
    has_fingerprints = bool(steps) and all(shared_fingerprint(was, now) for was, now in whole)
    rebuilt = {package for package in steps if why_rebuilt(steps[package], comparison)}
    mended = [
        package
        for package, pairs in steps.items()
        if any(
            not now["crash"] and (was["crash"] or set(was["warnings"]) - set(now["warnings"]))
            for was, now in pairs
        )
    ]
    return {
        "unknown": comparison.builds_unknown,
        "games": len(steps.keys() & comparison.new.games.keys()),
        "sketches": len(sketches),
        "lost": games["lost"],
        "changed": games["changed"],
        "gained": games["gained"],
        "crashes": sum(
            finding.type in (FindingType.CRASH, FindingType.SKETCH_CRASH) for finding in found
        ),
        "new_warnings": len(
            {finding.package for finding in found if finding.type is FindingType.NEW_WARNING}
        ),
        "mended": len({*mended, *comparison.earlier.last_builds.keys() & comparison.after.keys()}),
        "rebuilds": len(rebuilt & comparison.new.games.keys()) if has_fingerprints else None,
        "sketch_rebuilds": len(rebuilt - comparison.new.games.keys()) if has_fingerprints else None,
    }


def edited_recipes(comparison: Comparison, release: Release) -> list[EditedRecipe]:
    old = comparison.earlier.catalog
    new = comparison.later.catalog
    found = []
    for package in comparison.replay.edited:
        download = release.downloads.get(package)
        edited = EditedRecipe(
            package=package,
            change="changed",
            analysed=package in comparison.new.games,
            releases=release.acceptance.get(package),
            newest=download.fate if download else None,
            lists=[],
            share=False,
            vanished=[],
        )
        if package not in new.recipes:
            edited["change"] = "deleted"
        elif package not in old.recipes:
            edited["change"] = "added"
            edited["lists"] = list(_contents(new.recipes[package], comparison))
        else:
            edited["share"] = is_share(old.recipes[package], new.recipes[package])
            edited["vanished"] = [key for key in old.keys[package] if key not in new.keys[package]]
        found.append(edited)
    return found


def _contents(recipe: Recipe, comparison: Comparison) -> Iterator[str]:
    """Yield what a recipe lists, sets and removes. For a key that we do not score, its build has the value."""
    package = recipe["package"]
    built = comparison.after[package]["patches"] if package in comparison.after else {}
    keys = comparison.later.catalog.keys[package]
    by_key = (patch for key, patch in comparison.later.builds.field_patches.items() if key in keys)
    yield f"status {recipe['status']}"
    for item, params in (
        {patch: built[patch] for patch in by_key if patch in built} | listed(recipe)
    ).items():
        yield f"{item} = {value_text(params)}" if params else item
    flags: Mapping[str, object] = recipe
    yield from (flag for flag in FLAGS if flags.get(flag) is True)
    yield from (f"removes {patch}" for patch in recipe["remove"])


def changed_analyses(comparison: Comparison) -> list[ChangedAnalysis]:
    """List the analyses that differ. Those that are gone come first, and then those that changed a build."""
    found: list[ChangedAnalysis] = [
        {"package": package, **how, "build": list(_effects_of_analysis(package, comparison))}
        for package, how in comparison.replay.analyses.items()
    ]
    return sorted(
        found, key=lambda row: (row["change"] != "gone", not row["build"], row["package"])
    )


def _effects_of_analysis(package: str, comparison: Comparison) -> Iterator[str]:
    """Yield what a changed analysis did to the build that today's code makes of the earlier recipe."""
    yield from (
        f"{one.item} {one.change}"
        for one in comparison.builds.get(package, ())
        if one.is_by("analyses")
    )
    replay = comparison.replay
    if replay.analyses[package]["change"] != "different" or package not in replay.on_old_recipe:
        return
    was = replay.on_old_inputs[package]
    now = replay.on_old_recipe[package]
    if now["crash"]:
        yield "the engine still raises" if was["crash"] else "the engine now raises"
    elif was["crash"]:
        yield "the engine no longer raises"
    elif was["warnings"] != now["warnings"]:
        yield "its warnings change"


def contradictions(comparison: Comparison) -> list[Contradiction]:
    """List the recipes that a changed rule now defies, though they and their sketches are as they were."""
    then = comparison.earlier.builds
    groups: dict[tuple[str, str], list[str]] = {}
    for package, found in comparison.later.builds.contradictions.items():
        if package not in then.sketches or package in comparison.replay.on_old_recipe:
            continue
        recipe = comparison.old.recipes[package]
        for patch, how in found.items():
            said_so = patch in (recipe["remove"] if how == "fires" else listed(recipe))
            if said_so and then.contradictions.get(package, {}).get(patch) != how:
                groups.setdefault((patch, how), []).append(package)
    return [
        Contradiction(patch=patch, how=how, packages=games)
        for (patch, how), games in sorted(groups.items())
    ]
