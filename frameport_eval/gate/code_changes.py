"""What a change to the code of patches reaches, where no build can show it."""

from collections.abc import Iterable, Iterator, Sequence

from frameport_eval.builds.model import has_patch
from frameport_eval.builds.values import differing_keys
from frameport_eval.core.records import Suggestion
from frameport_eval.reach.model import ChangedPiece, CheckoutCode, PatchCode, changed_pieces

from .comparison import Comparison, Step
from .model import CodeChanges, GameToTry, PatchUpdate, UnexercisedEdit
from .rebuilds import why_rebuilt

MOST_TO_TRY = 5


def code_changes(comparison: Comparison) -> CodeChanges:
    """Return the changed actions and artifacts, and the edits that no analysed game exercises."""
    before = comparison.earlier.code
    after = comparison.later.code
    if not before or not after or before == after:
        return CodeChanges(
            updates=[], to_try=[], artifacts=[], unexercised=[], analysis_version_kept=False
        )
    updates = list(_updates(before, after, comparison))
    artifacts = _unclaimed_artifacts(before, after) - set(comparison.later.absent_artifacts)
    return CodeChanges(
        updates=updates,
        to_try=_games_to_try(updates, comparison),
        artifacts=sorted(artifacts),
        unexercised=_unexercised_edits(before, after, comparison),
        analysis_version_kept=_keeps_analysis_version(before, after),
    )


def _keeps_analysis_version(before: CheckoutCode, after: CheckoutCode) -> bool:
    """Whether the analyser has changed, and `ANALYSIS_VERSION` has not."""
    old = before.analyser
    new = after.analyser
    if not new.version:
        return False
    return old.reach != new.reach and old.version == new.version


def _updates(
    before: CheckoutCode, after: CheckoutCode, comparison: Comparison
) -> Iterator[PatchUpdate]:
    """Yield each patch whose action, revision or pins have changed."""
    absent = set(comparison.later.absent_artifacts)
    for patch in sorted(before.patches.keys() & after.patches.keys()):
        old = before.patches[patch]
        new = after.patches[patch]
        present = [piece for piece in old.action if piece.file not in absent]
        changed = changed_pieces(present, new.action)
        if changed or old.revision != new.revision or old.pins != new.pins:
            yield _update(patch, changed, old, new, comparison)


def _update(
    patch: str, changed: list[ChangedPiece], old: PatchCode, new: PatchCode, comparison: Comparison
) -> PatchUpdate:
    """Describe a changed patch, and divide the games that have it by what their players get."""
    packages = [package for package, build in comparison.after.items() if has_patch(build, patch)]
    update = PatchUpdate(
        patch=patch,
        changed=changed,
        old_revision=old.revision,
        revision=new.revision,
        packages=sorted(packages),
        rebuilt=[],
        reconfigured=[],
        kept=[],
        pinned=[],
    )
    # Configuring a game again runs the new code only of a patch that leaves the APK as it is.
    arrives_by_configuring = patch in comparison.later.builds.reconfiguring
    for package in update["packages"]:
        steps = comparison.steps(package)
        if not steps or any(step.before["crash"] for step in steps):
            continue  # what its players have is unknown
        if why_rebuilt(steps, comparison):
            update["rebuilt"].append(package)
        elif arrives_by_configuring and any(_is_configured_again(step) for step in steps):
            update["reconfigured"].append(package)
        elif package in new.pins and old.revision != new.revision:
            update["pinned"].append(package)
        else:
            update["kept"].append(package)
    return update


def _is_configured_again(step: Step) -> bool:
    key = "configuration_fingerprint"
    return step.before.get(key) != step.after.get(key)


def _games_to_try(updates: Iterable[PatchUpdate], comparison: Comparison) -> list[GameToTry]:
    """Choose a few working games that have the patches whose action has changed."""
    candidates = _working_games(updates, comparison)
    chosen: list[GameToTry] = []
    while candidates and len(chosen) < MOST_TO_TRY:
        best = min(candidates, key=lambda game: _rank(game, chosen))
        candidates.remove(best)
        chosen.append(best)
    return chosen


def _working_games(updates: Iterable[PatchUpdate], comparison: Comparison) -> list[GameToTry]:
    """List the games whose status is "works", and whose build has a changed action."""
    patches_by_game: dict[str, list[str]] = {}
    for update in updates:
        if update["changed"]:
            for package in update["packages"]:
                patches_by_game.setdefault(package, []).append(update["patch"])

    games = []
    for package, patches in patches_by_game.items():
        recipe = comparison.new.recipes.get(package)
        if not recipe or recipe["status"] != "works":
            continue
        analysed = comparison.new.games.get(package)
        game = GameToTry(
            package=package,
            title=recipe["title"],
            engine=analysed["engine"] if analysed else recipe["engine"],
            analysed=bool(analysed),
            patches=patches,
        )
        games.append(game)
    return games


def _rank(game: GameToTry, chosen: Sequence[GameToTry]) -> tuple[bool, int, int, str]:
    """Return the key by which the best next game to try sorts first.

    Games with an analysis come first, since the maintainer owns them. Then come those with the most
    patches that no `chosen` game has, and then those whose game engine is rarest among `chosen`.
    """
    untried_patches = set(game["patches"])
    for other in chosen:
        untried_patches.difference_update(other["patches"])
    same_engine = [other for other in chosen if other["engine"] == game["engine"]]
    return not game["analysed"], -len(untried_patches), len(same_engine), game["package"]


def _unclaimed_artifacts(before: CheckoutCode, after: CheckoutCode) -> set[str]:
    """Return the changed files below `artifacts/` that no patch's code names."""
    named: set[str] = set()
    for code in (*before.patches.values(), *after.patches.values()):
        named.update(piece.file for piece in code.action)
    return set(differing_keys(before.artifacts, after.artifacts)) - named


def _unexercised_edits(
    before: CheckoutCode, after: CheckoutCode, comparison: Comparison
) -> list[UnexercisedEdit]:
    """List the edits of rules that changed nothing for any analysed game.

    Patches whose rules share the edited code are listed together.
    """
    changed = _changed_rules(before, after)
    exercised: list[ChangedPiece] = []
    for patch in _patches_with_changed_results(comparison):
        exercised += changed.get(patch, [])

    edits: dict[str, UnexercisedEdit] = {}
    for patch, pieces in changed.items():
        unexercised = [piece for piece in pieces if piece not in exercised]
        if unexercised:
            empty = UnexercisedEdit(patches=[], changed=unexercised, fires=0, analyses=0)
            edits.setdefault(repr(unexercised), empty)["patches"].append(patch)
    for edit in edits.values():
        edit["fires"] = len(_games_that_fire(edit["patches"], comparison))
        edit["analyses"] = len(comparison.later.suggestions)
    return list(edits.values())


def _changed_rules(before: CheckoutCode, after: CheckoutCode) -> dict[str, list[ChangedPiece]]:
    """Map each patch to the pieces of its rule that have changed.

    For a new patch, those are the pieces that no earlier rule has.
    """
    old_digests: set[str] = set()
    for code in before.patches.values():
        old_digests.update(piece.digest for piece in code.rule)
    changed = {}
    for patch, code in sorted(after.patches.items()):
        if patch in before.patches:
            changed[patch] = changed_pieces(before.patches[patch].rule, code.rule)
        else:
            # A piece with no line is a whole file, or a value of the patch's instance.
            statements = [piece for piece in code.rule if piece.line]
            new_statements = [piece for piece in statements if piece.digest not in old_digests]
            changed[patch] = changed_pieces([], new_statements)
    return changed


def _patches_with_changed_results(comparison: Comparison) -> set[str]:
    """Return the patches that the new code suggests or builds differently for an analysed game."""
    patches: set[str] = set()
    on_old_analyses = comparison.later.suggestions | comparison.replay.suggestions
    for package, old in comparison.earlier.suggestions.items():
        new = on_old_analyses.get(package)
        if new and new != old:
            patches |= _differing_picks(old, new)
    for package, changes in comparison.builds.items():
        if package in comparison.new.games:
            patches.update(change.patch for change in changes if change.is_by("rules"))
    return patches


def _differing_picks(old: Suggestion, new: Suggestion) -> set[str]:
    """Return the patches in which two suggestions differ."""
    alternates = set(old["got"]["alt"]) ^ set(new["got"]["alt"])
    picks = differing_keys(old["got"]["patches"], new["got"]["patches"])
    defaults = differing_keys(old["defaults"], new["defaults"])
    return alternates.union(picks, defaults)


def _games_that_fire(patches: Iterable[str], comparison: Comparison) -> set[str]:
    """Return the analysed games for which the rule of any of these patches fires today."""
    later = comparison.later
    packages: set[str] = set()
    for patch in patches:
        packages.update(later.firing.get(patch, ()))
        for package, suggestion in later.suggestions.items():
            if patch in suggestion["defaults"]:
                packages.add(package)
    return packages
