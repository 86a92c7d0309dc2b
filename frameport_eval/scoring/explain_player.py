"""A bug report's build beside today's."""

from collections.abc import Mapping

from ..schema.records import Build, PlayerBuild, Value
from ..schema.stories import Difference, Player
from .builds import ALT, FLAGS


def player_story(theirs: PlayerBuild | None, today: Build | None) -> Player:
    if not theirs or not today or today["crash"]:
        return {"build": theirs, "differences": None}
    player = _items(theirs)
    now = _items(today)
    differences = [
        Difference(item=item, player=player.get(item), today=now.get(item))
        for item in sorted(player.keys() | now.keys())
        if player.get(item) != now.get(item)
    ]
    # The player's own values are the likeliest cause of a report, so what they only lack comes last.
    return {"build": theirs, "differences": sorted(differences, key=lambda one: one["player"] is None)}


def _items(build: Mapping[str, Value]) -> dict[str, Value]:
    return {**build["patches"], **{ALT + patch: {} for patch in build["alt"]}, **{flag: build[flag] for flag in FLAGS}}
