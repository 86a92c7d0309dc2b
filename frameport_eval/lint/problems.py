"""Turning a recipe's trial on FramePort's loader and merge into warnings and notes."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.errors import Problem
from frameport_eval.core.records import Params, RecipeFile, Registry, Value
from frameport_eval.core.wording import count, nearest

from .doubts import doubts
from .model import Declarations, Trial

_FREE_TEXT = ("tested_version",)  # shown as it is, whatever YAML makes of it
# A patch -> its parameter that must be one of its CHOICES. Other patches' CHOICES are examples.
_CLOSED_CHOICES = {"device.foveation": "mode"}


class _Fault(NamedTuple):
    """What is wrong with a parameter's value."""

    cause: str
    hint: str


def recipe_problems(
    path: str,
    file: RecipeFile,
    trial: Trial,
    declared: Declarations,
    registry: Registry,
    known: Sequence[Problem],
) -> list[Problem]:
    """List one recipe's problems, beyond the `known` warnings that other checks have given it.

    If a known warning explains why FramePort refuses the recipe, it is returned with that added.
    """
    found: list[Problem] = []
    if _was_merged(trial):
        found += _mistyped_keys(trial, file)
        found += _keys_that_enable_patches(trial, file, declared, registry)
        found += _bad_values(trial, file, declared)
        found += _conflicts(trial, file)
    found = [problem._replace(file=path) for problem in found]
    if trial["skipped"] or trial["crash"]:
        return _with_refusal(path, file, trial, found, known)

    # A line with a `known` warning gets no second one, and a line with any warning gets no doubt.
    known_lines = {problem.line for problem in known}
    warned_lines = known_lines | {problem.line for problem in found if problem.level == "warning"}
    problems = [one for one in found if one.level == "note" or one.line not in known_lines]
    for doubt in doubts(os.path.basename(path), file, trial, declared):
        line = doubt["line"]
        if line not in warned_lines:
            problems.append(Problem("note", "doubt", doubt["cause"], doubt["hint"], path, line))
    return problems


def general_problems(
    folder: str, trials: Mapping[str, Trial], others: Sequence[str]
) -> Iterator[Problem]:
    """Yield the problems of the catalog as a whole.

    Those are the failures that do not depend on what a recipe says, and the `others`: packages
    whose recipe FramePort loads from a hidden file.
    """
    blameless = [trial for trial in trials.values() if trial["general"]]
    failures = Counter((trial["crash"], trial["only_on_sketch"]) for trial in blameless)
    for (crash, only_on_sketch), number in failures.items():
        recipes = count(number, "recipe")
        if only_on_sketch:
            effect = f"raises ({crash}) on the sketch of {recipes}"
            cause = f"FramePort {effect}, whatever the recipe says"
            hint = "let the code cope with an analysis that lacks the fact"
            yield Problem("note", "sketch-crash", cause, hint, folder)
        else:
            effect = f"raises ({crash}) for {recipes}" if crash else f"skips {recipes}"
            cause = f"FramePort {effect}, even with only a package and a title"
            yield Problem("warning", "refused-recipe", cause, "fix its loader or its merge", folder)
    for package in others:
        cause = f"FramePort loads a recipe for {package} from a hidden file, which is not scored"
        hint = "delete the file whose name starts with a dot, or rename it"
        yield Problem("warning", "file-name", cause, hint, folder)


def _was_merged(trial: Trial) -> bool:
    """Whether the recipe got through the loader and the merge, so that its values are known."""
    if trial["skipped"]:
        return False
    return trial["in_install"] or not trial["crash"]


# A recipe that FramePort skips, or raises on.


def _with_refusal(
    path: str, file: RecipeFile, trial: Trial, found: Sequence[Problem], known: Sequence[Problem]
) -> list[Problem]:
    """Return a warning that FramePort refuses the recipe, and then the other new problems.

    If the key at fault has a warning already, the refusal is added to that one. A refusal with no
    known key or line is reported only if the recipe has no warning at all.
    """
    warnings = [*known, *(problem for problem in found if problem.level == "warning")]
    key = trial["key"]
    effect = _refusal_effect(trial)
    problems = []
    explanation = _warning_about(key, warnings, file)
    if explanation:
        problems.append(explanation._replace(consequence=effect))
    elif key or trial["line"]:
        cause = f"because of {key}, {effect}" if key else effect
        line = trial["line"] or file["keys"][key]
        hint = _refusal_hint(trial)
        problems.append(Problem("warning", "refused-recipe", cause, hint, path, line))
    elif not warnings:
        hint = "compare it with a recipe that works"
        problems.append(Problem("warning", "refused-recipe", effect, hint, path, 1))

    known_lines = {problem.line for problem in known}
    for problem in found:
        if problem != explanation and problem.line not in known_lines:
            problems.append(problem)
    return problems


def _warning_about(key: str, warnings: Sequence[Problem], file: RecipeFile) -> Problem | None:
    """Return the first warning on any of the lines of a key."""
    if not key:
        return None
    for warning in warnings:
        if _key_at(warning.line, file["keys"]) == key:
            return warning
    return None


def _key_at(line: int, key_lines: Mapping[str, int]) -> str:
    """Return the key that a line belongs to, or "" if it comes before all keys."""
    above = [key for key in key_lines if key_lines[key] <= line]
    return max(above, key=lambda key: key_lines[key], default="")


def _refusal_effect(trial: Trial) -> str:
    """Say how FramePort refuses the recipe: it skips it, or raises in one of two steps."""
    if trial["skipped"]:
        effect = "FramePort skips the whole recipe without a word"
        return f"{effect} ({trial['why']})" if trial["why"] else effect
    step = "installs the game" if trial["in_install"] else "merges the recipe"
    return f"FramePort raises when it {step} ({_shortened(trial['crash'])})"


def _shortened(crash: str) -> str:
    """Cut the middle out of an exception's text that quotes a huge value. Its end has the place."""
    return crash if len(crash) < 160 else f"{crash[:80]}...{crash[-70:]}"


def _refusal_hint(trial: Trial) -> str:
    key = trial["key"]
    if key in trial["mistyped"]:
        _, wanted = trial["mistyped"][key]
        return f"make {key} {wanted}"
    if "\\t" in trial["why"]:  # PyYAML quotes a tab as an escape
        return "use spaces, not tabs"
    if trial["why"]:
        return "put the value in quotes, or correct it"
    return f"correct {key}, or delete it"


# What is wrong with a recipe that FramePort merges. `recipe_problems` adds the file's path.


def _mistyped_keys(trial: Trial, file: RecipeFile) -> Iterator[Problem]:
    """Warn of each key whose value is not of the type that FramePort declares for it."""
    for key, (held, wanted) in trial["mistyped"].items():
        if key not in file["keys"] or key in _FREE_TEXT:
            continue
        cause = f"FramePort reads {key} as {held} but takes it for {wanted}, so it can raise later"
        hint = "put it in quotes" if wanted == "text" else f"make it {wanted}"
        yield Problem("warning", "bad-value", cause, hint, line=file["keys"][key])


def _keys_that_enable_patches(
    trial: Trial, file: RecipeFile, declared: Declarations, registry: Registry
) -> Iterator[Problem]:
    """Report each key whose patch is unknown, is for the other platform, or is not scored."""
    recipe = file["recipe"]
    assert recipe
    for key, patch in declared["field_patches"].items():
        if key not in file["keys"] or key not in trial["filled"]:
            continue
        line = file["keys"][key]
        if patch not in registry:
            effect = "FramePort raises when it adds that"
            cause = f"{key} switches on the unknown patch {patch}, and {effect}"
            hint = "delete the key, or add the patch"
            yield Problem("warning", "unknown-patch", cause, hint, line=line)
            continue
        is_for_pc = registry[patch]["category"] == "pcvr"
        if is_for_pc != recipe["pc"]:
            platform = "PC VR" if recipe["pc"] else "Quest"
            cause = f"FramePort ignores {key} for a {platform} game"
            yield Problem("warning", "wrong-platform", cause, "delete it", line=line)
        elif patch not in recipe["settings"]:
            cause = f"{key} switches on {patch}, which is not scored"
            yield Problem("note", "not-scored", cause, "diff and check still compare it", line=line)


def _bad_values(trial: Trial, file: RecipeFile, declared: Declarations) -> Iterator[Problem]:
    """Warn of each parameter that is not among the numbers or choices that its patch declares."""
    keys_by_patch = {patch: key for key, patch in declared["field_patches"].items()}
    for patch, params in trial["patches"].items():
        line = file["ids"].get(patch)
        if not line:  # no list names it, so a key of the recipe switches it on
            line = file["keys"].get(keys_by_patch.get(patch, ""), 1)
        faults = [*_bad_numbers(patch, params, declared), *_bad_choice(patch, params, declared)]
        for fault in faults:
            yield Problem("warning", "bad-value", fault.cause, fault.hint, line=line)


def _bad_numbers(patch: str, params: Params, declared: Declarations) -> Iterator[_Fault]:
    for key, (kind, minimum, maximum) in declared["params"].get(patch, {}).items():
        if key not in params or kind not in ("int", "float"):
            continue
        if fault := _number_fault(params[key], kind, minimum, maximum):
            name = patch if key == "value" else f"the {key} of {patch}"
            yield _Fault(f"{name} is {str(params[key])[:40]}, {fault.cause}", fault.hint)


def _bad_choice(patch: str, params: Params, declared: Declarations) -> Iterator[_Fault]:
    choice = params.get(_CLOSED_CHOICES.get(patch, ""))
    choices = [one for one in declared["choices"].get(patch, ()) if one]
    if choice and choices and choice not in choices:
        hint = nearest(str(choice), choices, f"use one of {', '.join(choices)}")
        yield _Fault(f"{patch} has no mode {str(choice)[:40]}", hint)


def _number_fault(
    value: Value, kind: str, minimum: float | None, maximum: float | None
) -> _Fault | None:
    """Say what is wrong with a value, which the install step puts through `int` or `float`."""
    try:
        number = int(value) if kind == "int" else float(value)
    except (TypeError, ValueError, OverflowError):
        noun = "whole number" if kind == "int" else "number"
        return _Fault(f"which is no {noun}", f"write a {noun}")
    if isinstance(value, float) and number != value:
        return _Fault(f"which FramePort reads as {number}", "write a whole number")
    if minimum is not None and number < minimum:
        return _Fault("below the patch's own minimum", f"use {minimum:g} or more")
    if maximum is not None and number > maximum:
        return _Fault("above the patch's own maximum", f"use {maximum:g} or less")
    return None


def _conflicts(trial: Trial, file: RecipeFile) -> Iterator[Problem]:
    """Warn of each pair of patches that FramePort's engine warns of."""
    required_by = trial["required_by"]

    def described(patch: str) -> str:
        return f"{patch}, which {required_by[patch]} requires," if patch in required_by else patch

    for one, other, warning in trial["conflicts"]:
        pair = f"{described(one)} and {described(other)}".removesuffix(",")
        cause = f'FramePort reports a conflict between {pair} ("{warning}")'
        listed_patch = required_by.get(other, other)
        line = file["ids"].get(listed_patch, 1)
        yield Problem("warning", "conflict", cause, "keep one of them", line=line)
