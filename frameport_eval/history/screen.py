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

from .model import BuildHistory, ChangingCommit, History, NamedHistory, Point, Skipped, Step

CAVEAT = (
    "A change that is undone between two samples can be missed, and so can a fall that a rise "
    "between them hides. To look closer, raise the setting points."
)
_OTHER_FILE = "another file that the code reads, such as another game's recipe"
_MOST_NAMES = 8  # in one line
_LONGEST_SUBJECT = 33  # characters


def timeline(history: History) -> list[tuple[Point, list[Step]]]:
    """Return the samples and the steps' commits, oldest first, each with its own steps."""
    scored: dict[str, Point] = {}
    for point in (*history["points"], *history["steps"]):
        scored[point["commit"]] = point
    found = []
    for commit in history["order"]:
        if commit in scored:
            steps = [step for step in history["steps"] if step["commit"] == commit]
            found.append((scored[commit], steps))
    return found


def mark_text(steps: Sequence[Step]) -> str:
    """Label a commit by its steps, as in "largest fall (dated)".

    If it is the largest fall, or rise, in both measures, the label names no measure.
    """
    if len(steps) == 2 and steps[0]["direction"] == steps[1]["direction"]:
        return f"largest {steps[0]['direction']}"
    return ", ".join(f"largest {step['direction']} ({step['measure']})" for step in steps)


def step_text(point: Point, steps: Sequence[Step]) -> str:
    """Return a sentence on a commit's steps: their sizes, and which commit it is."""
    sizes = ", ".join(f"{step['measure']} F1 {points(step['change'])}" for step in steps)
    commit = _suspects_text(point, steps[0]["suspects"])
    return f"{mark_text(steps).capitalize()}, {sizes}: {commit}."


def _suspects_text(commit: Commit, suspects: int) -> str:
    """Name a commit, and count those before it that could be the cause instead."""
    if suspects <= 1:
        return commit_text(commit)
    others = count(suspects - 1, "commit")
    return f"{commit_text(commit)}, or {others} just before it that could not be scored"


def _style(steps: Iterable[Step]) -> str:
    return "bad" if any(step["direction"] == "fall" for step in steps) else "good"


def _todays_games(split: str) -> str:
    return "today's games" if split == "all" else f"today's {split} games"


def scores_screen(history: History) -> Iterator[Block]:
    """Draw the scores of past commits, and their largest steps."""
    split = history["split"]
    commits = timeline(history)
    yield Heading(f"Past rules on {_todays_games(split)}", 1)
    yield _sampling_line(len(history["points"]), history["commits"], "the largest steps were")
    yield BlankLine()
    rows = [_score_row(point, steps, split) for point, steps in commits]
    yield Table(("Date", "Commit", "Strict F1", "Dated F1", "Subject", ""), rows, numbers=(2, 3))
    yield BlankLine()
    for point, steps in commits:
        if steps:
            yield Line(Styled(step_text(point, steps), _style(steps)))
    yield from _footer(history["skipped"])


def _score_row(point: Point, steps: Sequence[Step], split: str) -> list[Text]:
    return [
        point["date"],
        point["commit"][:8],
        percent(point["splits"][split]["strict_f1"]),
        percent(point["splits"][split]["dated_f1"]),
        clip(point["subject"], _LONGEST_SUBJECT),
        Styled(mark_text(steps), _style(steps)),
    ]


def changes_screen(history: NamedHistory, is_shallow: bool) -> Iterator[Block]:
    """Draw the commits that changed one game or patch: its build, its code and its decisions."""
    skipped = history["skipped"]
    if history["build"]:
        skipped = history["build"]["skipped"] + skipped
        yield from _build_changes(history["name"], history["build"], is_shallow)
        yield BlankLine()
    if history["actions"]:
        yield from _action_changes(history)
        yield BlankLine()
    if history["scored"]:
        yield from _decision_changes(history)
    else:
        yield Line("The rules are not scored for it, as that takes both an analysis and a recipe.")
    each_once = {commit["commit"]: commit for commit in skipped}
    yield from _footer(each_once.values())


def _build_changes(package: str, history: BuildHistory, is_shallow: bool) -> Iterator[Block]:
    yield Heading(f"Past builds of {package}", 1)
    yield _method_line(history, is_shallow)
    for commit in history["changes"]:
        edited = " and ".join(f"the {part}" for part in commit["edits"]) or _OTHER_FILE
        yield Heading(f"{_suspects_text(commit, commit['suspects'])}: edits {edited}")
        yield from map(difference_line, commit["changes"])
    if history["changes"]:
        return
    yield BlankLine()
    if history["points"]:
        yield Line("Its build is the same at every commit that was built.")
    else:
        yield Line("No commit could build it.")


def _method_line(history: BuildHistory, is_shallow: bool) -> Line:
    """Say what the game was built on, and at which commits."""
    if history["on_sketch"]:
        basis = "a sketch of today's recipe, which is not the real game"
    else:
        basis = "today's analysis"
    if is_shallow:
        edits = "The clone is shallow, so older edits were not tried: run git fetch --unshallow"
    elif history["recipe_commits"]:
        edits = f"Every edit of its recipe was tried ({count(history['recipe_commits'], 'commit')})"
    else:
        edits = "No commit here edits its recipe"
    return Line(
        f"Built on {basis}. {edits}. "
        "The code's commits were sampled, and each change then traced by bisection."
    )


def _action_changes(history: NamedHistory) -> Iterator[Block]:
    whose = "its patches" if history["kind"] == "game" else history["name"]
    yield Heading(f"Changes to the code of {whose}", 1)
    for commit in history["actions"]:
        yield Heading(commit_text(commit))
        for action in commit["actions"]:
            patches = join_limited(action["patches"], _MOST_NAMES)
            yield Line(f"  {patches}: {pieces_text(action['changed'], _MOST_NAMES)}")


def _decision_changes(history: NamedHistory) -> Iterator[Block]:
    is_patch = history["kind"] == "patch"
    title = f"Past rules for {history['name']}"
    if is_patch:
        title += f" on {_todays_games(history['split'])}"
    yield Heading(title, 1)
    yield _sampling_line(history["points"], history["commits"], "each change was")
    for commit in history["changes"]:
        yield Heading(_suspects_text(commit, commit["suspects"]))
        for (text, style), titles in _titles_by_change(commit).items():
            if is_patch:
                text += f", for {count(len(titles), 'game')}: {join_limited(titles, _MOST_NAMES)}"
            yield Line(Styled(f"  {text}", style))
    yield BlankLine()
    if history["points"] and not history["changes"]:
        yield Line("Its result is the same at every commit that was scored.")


def _titles_by_change(commit: ChangingCommit) -> dict[Styled, list[str]]:
    """Map the text of each changed decision to the titles of the games that have that change."""
    titles = distinct_titles(commit["games"])
    found: dict[Styled, list[str]] = {}
    for game in commit["games"]:
        for change in game["changes"]:
            text, style = change_text(change)
            words = Styled(f"{change['decision']}: {text}", style)
            found.setdefault(words, []).append(titles[game["package"]])
    return found


def _sampling_line(samples: int, commits: int, traced: str) -> Line:
    """Say how many commits were sampled. `traced` is a subject and verb: "each change was"."""
    if not commits:
        return Line("No commit here changed the engine's source.")
    sampled = f"Sampled {samples} of {count(commits, 'commit')} that changed the engine's source"
    return Line(f"{sampled}; {traced} then traced to one commit.")


def _footer(skipped: Iterable[Skipped]) -> Iterator[Line]:
    for commit in skipped:
        text = f"Skipped {commit['commit'][:8]} of {commit['date']}: {commit['reason']}"
        yield Line(Styled(text, "warn"))
    yield Line(Styled(CAVEAT, "dim"))


def brief(history: History, report: str) -> Brief:
    """Order the result for `--brief`: the falls before the rises, and the newest samples first."""
    replace = {
        "steps": sorted(history["steps"], key=lambda step: step["change"]),
        "points": history["points"][::-1],
    }
    return Brief(report=report, replace=replace, omit=["result.order"])


def named_brief(history: NamedHistory) -> Brief:
    """Order the result for `--brief`: the newest change first."""
    newest_first: dict[str, object] = {
        "changes": history["changes"][::-1],
        "actions": history["actions"][::-1],
    }
    if build := history["build"]:
        newest_first["build"] = {**build, "changes": build["changes"][::-1]}
    return Brief(replace=newest_first)
