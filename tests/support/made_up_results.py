"""Made-up results of explain, fit-report and history, for tests that start no process."""

from typing import NamedTuple

import pytest
from made_up import GAME, build, inputs, recipe, suggestion

from frameport_eval.builds.model import Builds
from frameport_eval.core.errors import EvalError
from frameport_eval.core.git.revisions import Past
from frameport_eval.core.graph.commands import on_screen
from frameport_eval.explain.game import GameAnswers, game_story
from frameport_eval.explain.patch import Evidence, patch_story
from frameport_eval.fit.candidates import FitInputs, fit_report, proposals
from frameport_eval.score.evaluation import score_games

RECIPE_HEAD = "package: a.b\ntitle: Caf\u00e9\n"


def text_of(blocks):
    """What the terminal shows, free of wrapping and padding."""
    return " ".join(on_screen(blocks, None).text.split())


def problem_of(function, *arguments):
    """The one problem that a call raises."""
    with pytest.raises(EvalError) as raised:
        function(*arguments)
    [problem] = raised.value.problems
    return problem


def reading(**fields):
    """What a rule did for a game. By default it read something, and did not fire."""
    usual = {"fires": False, "idle": False, "applies": True, "reason": "", "facts": {}}
    return {**usual, "lacking": [], **fields}


def story_of_game(its_recipe, its_suggestion, dates=None, **answers):
    """`explain GAME`. With no suggestion, the game has no analysis."""
    given = inputs([its_recipe], {GAME: its_suggestion} if its_suggestion else {}, dates)
    scored = score_games(given)
    usual = GameAnswers(
        picks={},
        readings={},
        builds=Builds(games={GAME: build()}),
        build_reasons={},
        analysis={"package": GAME},
        details=None,
        typos={},
    )
    story = game_story(GAME, given, scored[0] if scored else None, usual._replace(**answers))
    return {**story, "facts": None, "player": None, "head": None}


class Game(NamedTuple):
    """A game as `story_of_patch` takes it."""

    title: str
    listed: bool = False  # its recipe lists the patch
    picked: bool = False  # the rules pick it
    extra: dict | None = None  # its facts, which the rule reads
    keys: dict | None = None  # more of its recipe
    read: dict | None = None  # more of the rule's reading
    analysed: bool = True
    converted: bool = False

    @property
    def package(self):
        return f"org.{self.title.lower()}"


def story_of_patch(*games, patch="frame.a", split="all", runtime_only=(), **evidence):
    """`explain PATCH`."""
    recipes = []
    suggestions = {}
    reasons = {}
    analyses = {}
    readings = {}
    for game in games:
        keys = {"title": game.title, "frame": [patch] if game.listed else [], **(game.keys or {})}
        recipes.append(recipe(game.package, **keys))
        if not game.analysed:
            continue
        picks = {patch: f"Why {game.title}."} if game.picked else {}
        suggestions[game.package] = suggestion(*picks, "frame.core", defaults=["frame.core"])
        reasons[game.package] = {"picks": picks, "fits": picks}
        analyses[game.package] = {"extra": game.extra or {}}
        read = {"fires": game.picked, "facts": game.extra or {}, **(game.read or {})}
        readings[game.package] = reading(**read)
    given = inputs(recipes, suggestions)._replace(runtime_only=runtime_only)
    for game in games:
        if game.converted:
            given.games[game.package] = {**given.games[game.package], "converted": True}
    usual = Evidence(reasons, analyses, rule={"file": "rules.py", "line": 7}, readings=readings)
    return patch_story(patch, split, given, usual._replace(**evidence))


def fit_report_of(
    *patches, built=None, unknown="", requires=None, dates=None, warnings=(), file=None, **keys
):
    """The fit report of one game, for which the rules suggest these patches.

    They are newer than its recipe, unless `dates` or the recipe's `keys` say otherwise.
    """
    suggested = {GAME: suggestion(*patches, "frame.core", defaults=["frame.core"])}
    all_dates = dict.fromkeys(patches, "2026-11-01") | (dates or {})
    given = inputs([recipe(**keys)], suggested, all_dates)
    why = dict.fromkeys(patches, "Why.")
    reasons = {GAME: {"picks": why, "fits": why}}
    fit = FitInputs(
        proposals=proposals(given.recipes, given.rules, reasons),
        reasons=reasons,
        warnings={GAME: {patch: list(warnings) for patch in patches}},
        builds=Builds(unknown, games={} if unknown else {GAME: built or build()}),
        requires=requires or {},
        file_names={GAME: "a.yaml"},
        file_contents={GAME: (file or RECIPE_HEAD).encode()},
    )
    return fit_report(given, fit, example=False)


def edited(text, edits):
    """A recipe's text after a user has made these edits, in their order."""
    lines = text.splitlines()
    for edit in edits:
        if edit["action"] == "append":
            lines.append(edit["text"])
        elif edit["action"] == "insert":
            lines.insert(edit["line"], edit["text"])
        else:
            lines[edit["line"] - 1] = edit["text"]
    return "\n".join(lines) + "\n"


def past_of(length, before=0, code=None):
    """A line of commits whose ids are their positions.

    The first few are `before` the history. Those in `code`, or else all, change the source.
    """
    commits = [
        {"commit": str(position), "date": "2026-12-01", "subject": f"Edit {position}"}
        for position in range(length)
    ]
    changed_source = commits[before:] if code is None else [commits[position] for position in code]
    return Past(commits=commits, changed_source=changed_source, before=commits[:before])


def runner_of(results):
    """Gives each commit of `past_of` the result at its position."""
    return lambda commits: [(commit, results[int(commit["commit"])]) for commit in commits]
