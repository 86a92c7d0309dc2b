"""What the page is drawn from."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from frameport_eval.core.records import Head
from frameport_eval.explain.model import GameStory
from frameport_eval.fit.model import FitReport
from frameport_eval.history.model import History
from frameport_eval.score.model import SetAside, Summary


class Results(NamedTuple):
    """The results of the other commands. The template reads these attributes too."""

    split: str
    head: Head | None
    summaries: Mapping[str, Summary]  # by split
    has_dates: bool  # the patches have intro dates
    stories: Sequence[GameStory]
    # A package -> a decision -> why the dated score leaves it out.
    set_aside: Mapping[str, Mapping[str, SetAside]]
    patches: Sequence[str]  # all that the checkout has
    picked: Collection[str]  # the patches that the rules pick for some game
    # A patch that is only picked because others require it -> those others.
    pulled_in: Mapping[str, list[str]]
    fit: FitReport
    history: History
