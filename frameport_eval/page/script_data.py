"""The JSON from which the page's script draws the games and the candidates."""

from collections.abc import Sequence

from frameport_eval.core.output.blocks import Block, Heading, Line, Table, Text, parts
from frameport_eval.core.records import Value
from frameport_eval.core.wording import distinct_titles
from frameport_eval.explain import game_screen
from frameport_eval.explain.model import GameStory
from frameport_eval.fit import wording as fit_wording
from frameport_eval.fit.model import Candidate, FitGame, RecipeEdit
from frameport_eval.score.evaluation import ranked
from frameport_eval.score.outcomes import FAULTS

from .model import Results


class ScriptData:
    """Makes the JSON for the page's script.

    Texts and table rows repeat from game to game. So each is stored once, in the list `shared`,
    and its index there stands for it.
    """

    def __init__(self, results: Results) -> None:
        self._results = results
        self._titles = distinct_titles(results.stories)
        self._shared: dict[Value, int] = {}

    def as_json(self) -> dict[str, Value]:
        results = self._results
        worst_first = sorted(results.stories, key=_count_faults, reverse=True)
        disagreements = {
            split: ranked(summary, results.picked, results.pulled_in)
            for split, summary in results.summaries.items()
        }
        return {
            "split": results.split,
            "games": [self._game(story) for story in worst_first],
            "ranked": disagreements,
            "patches": results.patches,
            "needs": fit_wording.NEED_TITLES,
            "advice": fit_wording.ADVICE,
            "otherCounts": fit_wording.OTHER_COUNTS,
            "fit": self._candidate_groups(),
            "shared": list(self._shared),  # last, since the others fill it
        }

    def _share(self, value: Value) -> int:
        """Store a value once, and return its index in the list `shared`."""
        return self._shared.setdefault(value, len(self._shared))

    def _game(self, story: GameStory) -> dict[str, Value]:
        return {
            "package": story["package"],
            "title": self._titles[story["package"]],
            "split": story["split"],
            "unscored": _why_unscored(story),
            "analysed": story["has_analysis"],
            "hasRecipe": story["has_recipe"],
            "outcomes": [self._share(pair) for pair in _outcomes(story)],
            "uncounted": self._uncounted(story),
            "blocks": self._blocks(story),
        }

    def _uncounted(self, story: GameStory) -> list[int]:
        """Return the right decisions that the dated score sets aside.

        Each is the index in `shared` of a pair: the decision, and why it is set aside.
        """
        set_aside = self._results.set_aside.get(story["package"], {})
        indexes = []
        for decision, outcome in _outcomes(story):
            if outcome == "right" and decision in set_aside:
                indexes.append(self._share((decision, set_aside[decision])))
        return indexes

    def _blocks(self, story: GameStory) -> list[Value]:
        """Return the blocks of a game's panel, which are those of `explain`."""
        blocks = [self._block(block) for block in game_screen.game(story)]
        return [block for block in blocks if block]

    def _block(self, block: Block) -> Value:
        """Return a block as a list that begins with its kind. A blank line gives None."""
        if isinstance(block, Table):
            rows = [self._share_row(row) for row in block.rows]
            return ["table", self._share(tuple(block.header)), rows]
        if isinstance(block, Heading):
            return ["heading", block.text, block.code]
        if isinstance(block, Line):
            return ["line", self._share_text(block.text)]
        return None

    def _share_row(self, row: Sequence[Text]) -> int:
        return self._share(tuple(self._share_text(cell) for cell in row))

    def _share_text(self, text: Text) -> int:
        """Store a text with its style, and return its index in the list `shared`."""
        return self._share(tuple(parts(text)))

    def _candidate_groups(self) -> list[Value]:
        """Group the candidates by need and patch. Within a group they are sorted by reason."""
        groups = []
        for need in fit_wording.NEED_TITLES:
            for patch, members in fit_wording.by_patch(self._results.fit, need).items():
                first = members[0].candidate
                by_reason = sorted(members, key=lambda member: member.candidate["reason"])
                group = {
                    "patch": patch,
                    "need": need,
                    "introduced": fit_wording.intro_text(first),
                    "experimental": first["experimental"],
                    "rows": [self._candidate(game, candidate) for game, candidate in by_reason],
                }
                groups.append(group)
        return groups

    def _candidate(self, game: FitGame, candidate: Candidate) -> dict[str, Value]:
        return {
            "package": game["package"],
            "file": game["file"],
            "unsupported": game["status"] == "unsupported",
            "date": fit_wording.entry_date_text(game),
            "newer": _newer_text(game, candidate),
            "inherited": candidate["inherited"],
            "buildUnknown": game["build_unknown"],
            "requires": candidate["requires"],
            "edits": [self._share_edit(edit) for edit in candidate["edits"]],
            "whyNoEdits": candidate["why_no_edits"],
            "reason": self._share(candidate["reason"]),
            "warnings": [self._share(warning) for warning in candidate["warnings"]],
        }

    def _share_edit(self, edit: RecipeEdit) -> int:
        return self._share((edit["key"], edit["action"], edit["line"], edit["text"]))


def _newer_text(game: FitGame, candidate: Candidate) -> str:
    """Say whether the patch is newer than the recipe: yes, no or unknown."""
    if fit_wording.is_undated(game, candidate):
        return "unknown"
    return "yes" if candidate["newer_patch"] else "no"


def _why_unscored(story: GameStory) -> str:
    """Return why a game is not in the page's grid of outcomes, or an empty text."""
    if not story["has_analysis"]:
        return "it has no analysis"
    if not story["has_recipe"]:
        return "it has no recipe"
    if story["status"] == "unsupported":
        return "it is unsupported, so it is scored apart"
    return ""


def _outcomes(story: GameStory) -> list[tuple[str, str]]:
    """Return each headline decision with its outcome, which the grid shows."""
    headline = [decision for decision in story["decisions"] if not decision["runtime"]]
    return [(decision["decision"], decision["outcome"]) for decision in headline]


def _count_faults(story: GameStory) -> int:
    return len([outcome for _, outcome in _outcomes(story) if outcome in FAULTS])
