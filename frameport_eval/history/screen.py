"""The screens of `history`."""

from collections.abc import Iterable, Iterator, Sequence

from frameport_eval.builds.changes import difference_line
from frameport_eval.core.output.blocks import BlankLine, Block, Heading, Line, Styled, Table, Text
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.records import Commit
from frameport_eval.core.wording import (
    clip,
    commit_text,
    count,
    distinct_titles,
    join_limited,
    percent,
    points,
)
from frameport_eval.reach.wording import pieces_text
from frameport_eval.score.decisions import change_text

from .model import BuildHistory, History, NamedHistory, Point, Skipped, Step

CAVEAT = (
    "A change that is undone between two samples can be missed, and so can a fall that a rise between them hides. "
    "To look closer, raise the setting points."
)
_MOST_TITLES = 8


def timeline(history: History) -> list[tuple[Point, list[Step]]]:
    """Return the samples and the commits of the largest steps, oldest first."""
    known: dict[str, Point] = {
        point["commit"]: point for point in (*history["points"], *history["steps"])
    }
    order = (commit for commit in history["order"] if commit in known)
    return [
        (known[commit], [step for step in history["steps"] if step["commit"] == commit])
        for commit in order
    ]


def mark_text(steps: Sequence[Step]) -> str:
    if len(steps) == 2 and steps[0]["direction"] == steps[1]["direction"]:
        return f"largest {steps[0]['direction']}"
    return ", ".join(f"largest {step['direction']} ({step['measure']})" for step in steps)


def step_text(point: Point, steps: Sequence[Step]) -> str:
    sizes = ", ".join(f"{step['measure']} F1 {points(step['change'])}" for step in steps)
    return (
        f"{mark_text(steps).capitalize()}, {sizes}: {_suspects_text(point, steps[0]['suspects'])}."
    )


def _suspects_text(commit: Commit, suspects: int) -> str:
    others = (
        f", or {count(suspects - 1, 'commit')} just before it that could not be scored"
        if suspects > 1
        else ""
    )
    return commit_text(commit) + others


def _style(steps: Iterable[Step]) -> str:
    return "bad" if any(step["direction"] == "fall" for step in steps) else "good"


def _todays_games(split: str) -> str:
    return "today's games" if split == "all" else f"today's {split} games"


def scores_screen(history: History) -> Iterator[Block]:
    split = history["split"]
    line = timeline(history)
    rows: list[list[Text]] = []
    yield Heading(f"Past rules on {_todays_games(split)}", 1)
    yield _sampling_line(len(history["points"]), history["commits"], "the largest steps were")
    yield BlankLine()
    for point, steps in line:
        scores = (
            percent(point["splits"][split]["strict_f1"]),
            percent(point["splits"][split]["dated_f1"]),
        )
        mark = Styled(mark_text(steps), _style(steps))
        rows.append([point["date"], point["commit"][:8], *scores, clip(point["subject"], 33), mark])
    yield Table(("Date", "Commit", "Strict F1", "Dated F1", "Subject", ""), rows, (2, 3))
    yield BlankLine()
    yield from (
        Line(Styled(step_text(point, steps), _style(steps))) for point, steps in line if steps
    )
    yield from _footer(history["skipped"])


def changes_screen(history: NamedHistory, is_shallow: bool) -> Iterator[Block]:
    build = history["build"]
    if build:
        yield from _build_changes(history["name"], build, is_shallow)
        yield BlankLine()
    if history["actions"]:
        yield from _action_changes(history)
        yield BlankLine()
    if history["scored"]:
        yield from _decision_changes(history)
    else:
        yield Line("The rules are not scored for it, as that takes both an analysis and a recipe.")
    skipped = {
        one["commit"]: one for one in (*(build["skipped"] if build else ()), *history["skipped"])
    }
    yield from _footer(skipped.values())


def _build_changes(package: str, history: BuildHistory, is_shallow: bool) -> Iterator[Block]:
    yield Heading(f"Past builds of {package}", 1)
    basis = (
        "a sketch of today's recipe, which is not the real game"
        if history["on_sketch"]
        else "today's analysis"
    )
    edits = f"Every edit of its recipe was tried ({count(history['recipe_commits'], 'commit')})"
    edits = edits if history["recipe_commits"] else "No commit here edits its recipe"
    if is_shallow:
        edits = "The clone is shallow, so older edits were not tried: run git fetch --unshallow"
    yield Line(
        f"Built on {basis}. {edits}. The code's commits were sampled, and each change then traced by bisection."
    )
    for commit in history["changes"]:
        yield Heading(
            f"{_suspects_text(commit, commit['suspects'])}: edits the {' and the '.join(commit['edits'])}"
        )
        yield from map(difference_line, commit["changes"])
    if not history["changes"]:
        built = "Its build is the same at every commit that was built."
        yield from (BlankLine(), Line(built if history["points"] else "No commit could build it."))


def _action_changes(history: NamedHistory) -> Iterator[Block]:
    whose = "its patches" if history["kind"] == "game" else history["name"]
    yield Heading(f"Changes to the code of {whose}", 1)
    for commit in history["actions"]:
        yield Heading(commit_text(commit))
        for action in commit["actions"]:
            patches = join_limited(action["patches"], _MOST_TITLES)
            yield Line(f"  {patches}: {pieces_text(action['changed'], _MOST_TITLES)}")


def _decision_changes(history: NamedHistory) -> Iterator[Block]:
    of_patch = history["kind"] == "patch"
    split = history["split"]
    games = f" on {_todays_games(split)}" if of_patch else ""
    yield Heading(f"Past rules for {history['name']}{games}", 1)
    yield _sampling_line(history["points"], history["commits"], "each change was")
    for commit in history["changes"]:
        yield Heading(_suspects_text(commit, commit["suspects"]))
        alike: dict[tuple[str, Styled], list[str]] = {}
        titles = distinct_titles(commit["games"])
        for game in commit["games"]:
            for change in game["changes"]:
                alike.setdefault((change["decision"], change_text(change)), []).append(
                    titles[game["package"]]
                )
        for (decision, (text, style)), names in alike.items():
            where = (
                f", for {count(len(names), 'game')}: {join_limited(names, _MOST_TITLES)}"
                if of_patch
                else ""
            )
            yield Line(Styled(f"  {decision}: {text}{where}", style))
    yield BlankLine()
    if history["points"] and not history["changes"]:
        yield Line("Its result is the same at every commit that was scored.")


def _sampling_line(samples: int, commits: int, what: str) -> Line:
    if not commits:
        return Line("No commit here changed the engine's source.")
    sampled = f"Sampled {samples} of {count(commits, 'commit')} that changed the engine's source"
    return Line(f"{sampled}; {what} then traced to one commit.")


def _footer(skipped: Iterable[Skipped]) -> Iterator[Line]:
    yield from (
        Line(Styled(f"Skipped {s['commit'][:8]} of {s['date']}: {s['reason']}", "warn"))
        for s in skipped
    )
    yield Line(Styled(CAVEAT, "dim"))


def brief(data: History, report: str) -> Brief:
    """Order the result for `--brief`: the falls before the rises, and the newest samples first."""
    replace = {
        "steps": sorted(data["steps"], key=lambda step: step["change"]),
        "points": data["points"][::-1],
    }
    return Brief(report, replace, ["result.order"])


def named_brief(data: NamedHistory) -> Brief:
    """Order the result for `--brief`: the newest change first."""
    newest_first: dict[str, object] = {
        "changes": data["changes"][::-1],
        "actions": data["actions"][::-1],
    }
    if data["build"]:
        newest_first["build"] = {**data["build"], "changes": data["build"]["changes"][::-1]}
    return Brief(replace=newest_first)
