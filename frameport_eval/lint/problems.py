"""What is wrong with a recipe that we read well, going by its trial on FramePort's loader and merge."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from frameport_eval.core.errors import Problem
from frameport_eval.core.records import Recipe, RecipeFile, Registry, Value
from frameport_eval.core.wording import count, nearest

from .doubts import doubts
from .model import Declarations, Trial

_FREE_TEXT = ("tested_version",)  # shown as it is, whatever YAML makes of it
_CLOSED_CHOICES = {"device.foveation": "mode"}  # other patches' CHOICES are only examples


def problems(
    path: str,
    file: RecipeFile,
    trial: Trial,
    declared: Declarations,
    registry: Registry,
    known: Sequence[Problem],
) -> Iterator[Problem]:
    """Yield one recipe's problems. If one of its `known` warnings is about the same key, that one is extended."""
    keys = file["keys"]
    recipe = file["recipe"]
    assert recipe

    def key_at(line: int) -> str:
        return max((key for key in keys if keys[key] <= line), key=keys.__getitem__, default="")

    found: list[Problem] = []
    if not trial["skipped"] and (trial["in_install"] or not trial["crash"]):
        found += _mistyped_keys(trial, keys)
        found += _keys_that_enable_patches(recipe, trial, keys, declared, registry)
        found += (*_bad_values(trial, file, declared), *_conflicts(trial, file))
    found = [problem._replace(file=path) for problem in found]
    if trial["skipped"] or trial["crash"]:
        warnings = [*known, *(problem for problem in found if problem.level == "warning")]
        key = trial["key"]
        if trial["skipped"]:
            effect = "FramePort skips the whole recipe without a word" + (
                f" ({trial['why']})" if trial["why"] else ""
            )
        else:
            step = "installs the game" if trial["in_install"] else "merges the recipe"
            effect = f"FramePort raises when it {step} ({_shortened(trial['crash'])})"
        if explanation := next(
            (problem for problem in warnings if key and key_at(problem.line) == key), None
        ):
            found = [problem for problem in found if problem != explanation]
            yield explanation._replace(consequence=effect)
        elif key or trial["line"]:
            cause = f"because of {key}, {effect}" if key else effect
            line = trial["line"] or keys[key]
            yield Problem("warning", "refused-recipe", cause, _refusal_hint(key, trial), path, line)
        elif not warnings:
            yield Problem(
                "warning", "refused-recipe", effect, "compare it with a recipe that works", path, 1
            )
        yield from (problem for problem in found if problem.line not in {one.line for one in known})
        return

    warned = {problem.line for problem in known}
    faulty = warned | {problem.line for problem in found if problem.level == "warning"}
    doubtful = (
        doubt
        for doubt in doubts(os.path.basename(path), file, trial, declared)
        if doubt["line"] not in faulty
    )
    found += [
        Problem("note", "doubt", doubt["cause"], doubt["hint"], line=doubt["line"])
        for doubt in doubtful
    ]
    unsaid = (problem for problem in found if problem.level == "note" or problem.line not in warned)
    yield from (problem._replace(file=path) for problem in unsaid)


def general_problems(
    folder: str, trials: Mapping[str, Trial], others: Sequence[str]
) -> Iterator[Problem]:
    """Yield what is no one recipe's fault. `others` are the packages that only FramePort finds."""
    failures = Counter(
        (trial["crash"], trial["only_on_sketch"]) for trial in trials.values() if trial["general"]
    )
    for (crash, only_on_sketch), number in failures.items():
        if only_on_sketch:
            cause = f"FramePort raises ({crash}) on the sketch of {count(number, 'recipe')}, whatever the recipe says"
            hint = "let the code cope with an analysis that lacks the fact"
            yield Problem("note", "sketch-crash", cause, hint, folder)
            continue
        effect = f"raises ({crash}) for" if crash else "skips"
        cause = (
            f"FramePort {effect} {count(number, 'recipe')}, even with only a package and a title"
        )
        yield Problem("warning", "refused-recipe", cause, "fix its loader or its merge", folder)
    for package in others:
        cause = f"FramePort loads a recipe for {package} from a hidden file, which is not scored"
        hint = "delete the file whose name starts with a dot, or rename it"
        yield Problem("warning", "file-name", cause, hint, folder)


def _shortened(crash: str) -> str:
    """Cut the middle out of an exception's text that quotes a huge value. Its end has the place."""
    return crash if len(crash) < 160 else f"{crash[:80]}...{crash[-70:]}"


def _refusal_hint(key: str, trial: Trial) -> str:
    if key in trial["mistyped"]:
        return f"make {key} {trial['mistyped'][key][1]}"
    if "\\t" in trial["why"]:
        return "use spaces, not tabs"
    return (
        "put the value in quotes, or correct it" if trial["why"] else f"correct {key}, or delete it"
    )


def _mistyped_keys(trial: Trial, keys: Mapping[str, int]) -> Iterator[Problem]:
    for key, (held, wanted) in trial["mistyped"].items():
        if key in keys and key not in _FREE_TEXT:
            cause = (
                f"FramePort reads {key} as {held} but takes it for {wanted}, so it can raise later"
            )
            hint = "put it in quotes" if wanted == "text" else f"make it {wanted}"
            yield Problem("warning", "bad-value", cause, hint, line=keys[key])


def _keys_that_enable_patches(
    recipe: Recipe,
    trial: Trial,
    keys: Mapping[str, int],
    declared: Declarations,
    registry: Registry,
) -> Iterator[Problem]:
    for key, patch in declared["field_patches"].items():
        if key not in keys or key not in trial["filled"]:
            continue
        if patch not in registry:
            cause = f"{key} switches on the unknown patch {patch}, and FramePort raises when it adds that"
            yield Problem(
                "warning",
                "unknown-patch",
                cause,
                "delete the key, or add the patch",
                line=keys[key],
            )
        elif (registry[patch]["category"] == "pcvr") != recipe["pc"]:
            cause = f"FramePort ignores {key} for a {'PC VR' if recipe['pc'] else 'Quest'} game"
            yield Problem("warning", "wrong-platform", cause, "delete it", line=keys[key])
        elif patch not in recipe["settings"]:
            cause = f"{key} switches on {patch}, which is not scored"
            yield Problem(
                "note", "not-scored", cause, "diff and check still compare it", line=keys[key]
            )


def _bad_values(trial: Trial, file: RecipeFile, declared: Declarations) -> Iterator[Problem]:
    keys = {patch: key for key, patch in declared["field_patches"].items()}
    for patch, params in trial["patches"].items():
        line = file["ids"].get(patch) or file["keys"].get(keys.get(patch, ""), 1)
        for key, (kind, minimum, maximum) in declared["params"].get(patch, {}).items():
            name = patch if key == "value" else f"the {key} of {patch}"
            if key not in params or kind not in ("int", "float"):
                continue
            if fault := _number_fault(params[key], kind, minimum, maximum):
                effect, hint = fault
                yield Problem(
                    "warning",
                    "bad-value",
                    f"{name} is {str(params[key])[:40]}, {effect}",
                    hint,
                    line=line,
                )
        choice = params.get(_CLOSED_CHOICES.get(patch, ""))
        choices = [one for one in declared["choices"].get(patch, ()) if one]
        if choice and choices and choice not in choices:
            hint = nearest(str(choice), choices, f"use one of {', '.join(choices)}")
            cause = f"{patch} has no mode {str(choice)[:40]}"
            yield Problem("warning", "bad-value", cause, hint, line=line)


def _number_fault(
    value: Value, kind: str, minimum: float | None, maximum: float | None
) -> tuple[str, str] | None:
    """Return the effect and a hint, if a value is no good number. The install step puts it through `int` or `float`."""
    try:
        number = int(value) if kind == "int" else float(value)
    except (TypeError, ValueError, OverflowError):
        hint = "write a whole number" if kind == "int" else "write a number"
        return "which is no whole number" if kind == "int" else "which is no number", hint
    if isinstance(value, float) and number != value:
        return f"which FramePort reads as {number}", "write a whole number"
    if minimum is not None and number < minimum:
        return "below the patch's own minimum", f"use {minimum:g} or more"
    if maximum is not None and number > maximum:
        return "above the patch's own maximum", f"use {maximum:g} or less"
    return None


def _conflicts(trial: Trial, file: RecipeFile) -> Iterator[Problem]:
    required_by = trial["required_by"]

    def described(patch: str) -> str:
        return f"{patch}, which {required_by[patch]} requires," if patch in required_by else patch

    for one, other, warning in trial["conflicts"]:
        pair = f"{described(one)} and {described(other)}".removesuffix(",")
        cause = f'FramePort reports a conflict between {pair} ("{warning}")'
        line = file["ids"].get(required_by.get(other, other), 1)
        yield Problem("warning", "conflict", cause, "keep one of them", line=line)
