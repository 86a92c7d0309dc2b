"""The one definition of worse, for `diff`, `check` and `accept`."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, get_args

from ..schema.changes import Cause, Finding, FindingKind
from ..schema.records import Build, Recipe
from .builds import BuildChange
from .comparison import Comparison
from .dated import is_inherited
from .evaluation import Inputs
from .verdicts import verdict_label

STILL = "as before"  # the detail of a crash that the reference had too
RECIPE_GONE = "its recipe is gone"  # why a game is no longer scored
NEVER_ALLOWED = ("crash", "unknown")


class Harm(NamedTuple):
    """One way in which one game is worse off."""

    package: str
    kind: FindingKind
    item: str
    detail: str = ""
    cause: Cause | None = None
    patches: tuple[str, ...] = ()  # allowing any of these excuses it


def harms(comparison: Comparison, today: str) -> Iterator[Harm]:
    yield from crashes(comparison.before, comparison.after)
    yield from _warnings(comparison)
    yield from _without_builds(comparison) if comparison.builds_unknown else ()
    for package, changed in comparison.builds.items():
        for change in changed:
            if is_harmful(package, change, comparison, today):
                yield Harm(package, change.change, change.item, change.detail, change.cause, (change.patch,))
    for package, decisions in comparison.decisions.items():
        for was, now in ((one["before"], one["after"]) for one in decisions if one["effect"] == "broken"):
            if was and was["outcome"] == "right":
                yield Harm(package, "right", verdict_label(was), "", "rules", (was["patch"],))
            elif now:
                yield Harm(package, "disagreement", verdict_label(now), now["outcome"], "rules", (now["patch"],))
    yield from _unscored(comparison, today)


def is_harmful(package: str, change: BuildChange, comparison: Comparison, today: str) -> bool:
    """Only a recipe vouches for a build. The rules are free to change their guess for any other game."""
    old, new = comparison.old.recipes.get(package), comparison.new.recipes.get(package)
    if not (old and new):
        return False
    by_rules = change.cause != "recipe" and new["status"] != "unsupported"
    by_recipe = change.cause != "rules" and change.change != "gained" and not is_dated(old, new, today)
    return by_rules or by_recipe


def is_dated(old: Recipe, new: Recipe, today: str) -> bool:
    """Whether a date marks the edit as meant. One that was absent must be later than the other was."""
    return (
        today in (new["updated"], new["verified"])
        or new["updated"] > (old["updated"] or old["verified"])
        or new["verified"] > (old["verified"] or old["updated"])
    )


def crashes(before: Mapping[str, Build], after: Mapping[str, Build]) -> Iterator[Harm]:
    for package, build in after.items():
        if build["crash"]:
            yield Harm(
                package, "crash", build["crash"], STILL if package in before and before[package]["crash"] else ""
            )


def why_unscored(package: str, inputs: Inputs) -> str:
    if package not in inputs.recipes:
        return RECIPE_GONE
    return "it is now unsupported" if package in inputs.games else "its analysis is gone"


def _warnings(comparison: Comparison) -> Iterator[Harm]:
    for package, build in comparison.after.items():
        was = comparison.before.get(package)
        for warning in build["warnings"] if was and not was["crash"] else ():
            if was and warning not in was["warnings"]:
                yield Harm(package, "warning", warning, patches=_named(warning, comparison.titles))


def _without_builds(comparison: Comparison) -> Iterator[Harm]:
    """An edit must not switch the gate off. And a pick that no decision covers can still be seen to vanish."""
    old, new = comparison.old, comparison.new
    if not comparison.after:
        yield from (Harm(package, "unknown", comparison.builds_unknown) for package in comparison.before)
    registry = old.rules["registry"]
    for package in (package for package, game in comparison.between.items() if game["status"] != "unsupported"):
        recipe = new.recipes[package]
        was, now = (side.rules["suggestions"][package]["got"]["patches"] for side in (old, new))
        for patch in (patch for patch in was if patch in registry and was[patch] != now.get(patch)):
            if is_inherited(patch, recipe, registry) or (
                registry[patch]["default_on"] and patch not in recipe["remove"]
            ):
                yield Harm(package, "unsuggested", patch, cause="rules", patches=(patch,))


def _named(warning: str, titles: Mapping[str, str]) -> tuple[str, ...]:
    def says(name: str) -> bool:
        return bool(name and name in warning and re.search(rf"(?<![\w.]){re.escape(name)}(?!\w)", warning))

    return tuple(patch for patch, title in titles.items() if says(patch) or says(title))


def _unscored(comparison: Comparison, today: str) -> Iterator[Harm]:
    new, analysed = comparison.new, comparison.old.rules["suggestions"]
    for package, was in comparison.old.recipes.items():
        now, scored = new.recipes.get(package), package in analysed and was["status"] != "unsupported"
        if not now and not scored:
            yield Harm(package, "deleted", "", cause="recipe")
        elif scored and (not now or package not in new.games):
            yield Harm(package, "unscored", why_unscored(package, new), cause=None if now else "recipe")
        elif scored and now and now["status"] == "unsupported" and not is_dated(was, now, today):
            yield Harm(package, "unscored", why_unscored(package, new), cause="recipe")


def findings(found: Iterable[Harm], allow: Collection[str]) -> list[Finding]:
    """The same harm to several games is one finding. The gravest come first, and those that are allowed last."""
    groups: dict[tuple[FindingKind, str, str, Cause | None, bool], set[str]] = {}
    for harm in found:
        allowed = harm.kind not in NEVER_ALLOWED and any(name in allow for name in (harm.package, *harm.patches))
        groups.setdefault((harm.kind, harm.item, harm.detail, harm.cause, allowed), set()).add(harm.package)
    rows = [
        Finding(kind=kind, item=item, detail=detail, cause=cause, allowed=allowed, games=len(p), packages=sorted(p))
        for (kind, item, detail, cause, allowed), p in groups.items()
    ]
    order = get_args(FindingKind)
    return sorted(rows, key=lambda f: (f["allowed"], order.index(f["kind"]), -f["games"], f["item"], f["packages"]))


def without(found: Iterable[Finding], unnamed: Collection[str]) -> list[Finding]:
    """Leaves these games unnamed. One that is no longer scored is in no split, and its name gives nothing away."""
    return [
        finding
        if finding["kind"] in ("unscored", "deleted")
        else {**finding, "packages": [package for package in finding["packages"] if package not in unnamed]}
        for finding in found
    ]
