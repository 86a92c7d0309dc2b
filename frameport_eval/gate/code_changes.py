"""What a change to the code of patches reaches, where no build can show it."""

from collections.abc import Iterator, Mapping

from frameport_eval.builds.changes import ALT
from frameport_eval.builds.model import Build, has_patch
from frameport_eval.core.records import Suggestion
from frameport_eval.reach.model import ChangedPiece, CheckoutCode, PatchCode, changed_pieces

from .comparison import Comparison
from .model import CodeChanges, GameToTry, PatchUpdate, UnexercisedEdit
from .rebuilds import why_rebuilt

MOST_TO_TRY = 5


def code_changes(comparison: Comparison) -> CodeChanges:
    found = CodeChanges(
        updates=[], to_try=[], artifacts=[], unexercised=[], analysis_version_kept=False
    )
    before = comparison.earlier.code
    after = comparison.later.code
    if not before or not after or before == after:
        return found
    found["updates"] = list(_updates(before, after, comparison))
    found["to_try"] = games_to_try(found["updates"], comparison)
    found["artifacts"] = sorted(
        _unclaimed_artifacts(before, after) - set(comparison.later.absent_artifacts)
    )
    found["unexercised"] = _unexercised_edits(before, after, comparison)
    is_same_version = (
        bool(after.analyser.version) and before.analyser.version == after.analyser.version
    )
    found["analysis_version_kept"] = (
        is_same_version and before.analyser.reach != after.analyser.reach
    )
    return found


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
        if changed or (old.revision, old.pins) != (new.revision, new.pins):
            yield _update(patch, changed, old, new, comparison)


def _update(
    patch: str, changed: list[ChangedPiece], old: PatchCode, new: PatchCode, comparison: Comparison
) -> PatchUpdate:
    packages = sorted(
        package for package, build in comparison.after.items() if has_patch(build, patch)
    )
    update = PatchUpdate(
        patch=patch,
        changed=changed,
        old_revision=old.revision,
        revision=new.revision,
        packages=packages,
        rebuilt=[],
        reconfigured=[],
        kept=[],
        pinned=[],
    )
    for package in packages:
        steps = comparison.steps(package)
        if not steps or any(was["crash"] for was, _ in steps):  # what its players have is unknown
            continue
        if why_rebuilt(steps, comparison):
            update["rebuilt"].append(package)
        elif any(_is_configured_again(was, now) for was, now in steps):
            update["reconfigured"].append(package)
        elif package in new.pins and old.revision != new.revision:
            update["pinned"].append(package)
        else:
            update["kept"].append(package)
    return update


def _is_configured_again(before: Build, after: Build) -> bool:
    return before.get("configuration_fingerprint") != after.get("configuration_fingerprint")


def games_to_try(updates: list[PatchUpdate], comparison: Comparison) -> list[GameToTry]:
    """Choose a few working games that have the changed patches.

    Those with an analysis come first, since the maintainer owns them. Among equals, each pick
    covers a patch or an engine that the earlier picks lack.
    """
    candidates: dict[str, GameToTry] = {}
    for update in updates:
        for package in update["packages"] if update["changed"] else ():
            recipe = comparison.new.recipes.get(package)
            if recipe and recipe["status"] == "works":
                game = comparison.new.games.get(package)
                engine = game["engine"] if game else recipe["engine"]
                empty = GameToTry(
                    package=package,
                    title=recipe["title"],
                    engine=engine,
                    analysed=bool(game),
                    patches=[],
                )
                candidates.setdefault(package, empty)["patches"].append(update["patch"])

    chosen: list[GameToTry] = []

    def rank(game: GameToTry) -> tuple[bool, int, int, str]:
        covered = {patch for other in chosen for patch in other["patches"]}
        same_engine = sum(other["engine"] == game["engine"] for other in chosen)
        return (
            not game["analysed"],
            -len(set(game["patches"]) - covered),
            same_engine,
            game["package"],
        )

    while candidates and len(chosen) < MOST_TO_TRY:
        best = min(candidates.values(), key=rank)
        chosen.append(candidates.pop(best["package"]))
    return chosen


def _unclaimed_artifacts(before: CheckoutCode, after: CheckoutCode) -> set[str]:
    """Return the changed files below `artifacts/` that no patch's code names."""
    named = {
        piece.file
        for code in (before, after)
        for one in code.patches.values()
        for piece in one.action
    }
    changed = {path for path, _ in before.artifacts.items() ^ after.artifacts.items()}
    return changed - named


def _unexercised_edits(
    before: CheckoutCode, after: CheckoutCode, comparison: Comparison
) -> list[UnexercisedEdit]:
    """List the edits of rules that changed nothing for any analysed game."""
    changed = _changed_rules(before, after)
    differing = _patches_with_other_answers(comparison)
    exercised = [piece for patch in differing for piece in changed.get(patch, ())]
    groups: dict[str, UnexercisedEdit] = {}
    for patch, pieces in changed.items():
        if left := [piece for piece in pieces if piece not in exercised]:
            group = groups.setdefault(
                repr(left), UnexercisedEdit(patches=[], changed=left, fires=0, analyses=0)
            )
            group["patches"].append(patch)
    for group in groups.values():
        group["fires"] = len(
            {game for patch in group["patches"] for game in _fires_on(patch, comparison)}
        )
        group["analyses"] = len(comparison.later.suggestions)
    return list(groups.values())


def _changed_rules(before: CheckoutCode, after: CheckoutCode) -> dict[str, list[ChangedPiece]]:
    known = {piece.digest for code in before.patches.values() for piece in code.rule}
    found = {}
    for patch, code in sorted(after.patches.items()):
        if patch in before.patches:
            found[patch] = changed_pieces(before.patches[patch].rule, code.rule)
        else:
            written = [piece for piece in code.rule if piece.line and piece.digest not in known]
            found[patch] = changed_pieces([], written)
    return found


def _patches_with_other_answers(comparison: Comparison) -> set[str]:
    """Return the patches that the code suggests or builds otherwise for some analysed game."""
    found: set[str] = set()
    now = comparison.later.suggestions | comparison.replay.suggestions  # on the earlier analyses
    for package, old in comparison.earlier.suggestions.items():
        if package in now and old != now[package]:
            before = _picks(old)
            after = _picks(now[package])
            found.update(
                key[1] for key in before.keys() | after.keys() if before.get(key) != after.get(key)
            )
    for package, changes in comparison.builds.items():
        if package in comparison.new.games:
            found.update(
                change.item.removeprefix(ALT) for change in changes if change.is_by("rules")
            )
    return found


def _picks(suggestion: Suggestion) -> Mapping[tuple[str, str], object]:
    got = suggestion["got"]
    picks: dict[tuple[str, str], object] = {("alt", patch): True for patch in got["alt"]}
    picks |= {("got", patch): params for patch, params in got["patches"].items()}
    return picks | {("default", patch): params for patch, params in suggestion["defaults"].items()}


def _fires_on(patch: str, comparison: Comparison) -> Iterator[str]:
    later = comparison.later
    yield from later.firing.get(patch, ())
    yield from (package for package, one in later.suggestions.items() if patch in one["defaults"])
