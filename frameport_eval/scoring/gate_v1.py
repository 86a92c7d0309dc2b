"""`check` against a baseline of version 1, which holds decisions and picks as text, but no builds or recipes."""

import re
from collections.abc import Collection, Iterator, Sequence

from ..schema.changes import Check
from ..schema.records import Baseline, BaselineGame, Builds, Params
from ..schema.results import ScoredGame
from . import gate, worse
from .comparison import by_package
from .evaluation import Inputs, supported
from .split import baseline_splits, moved_to_holdout
from .truth import mentions
from .verdicts import label
from .worse import Harm


def check(
    baseline: Baseline, scored: Sequence[ScoredGame], inputs: Inputs, builds: Builds, allow: Collection[str]
) -> Check:
    games = by_package(supported(scored))
    harms, improved = list(worse.crashes({}, builds["games"])), 0
    for package, was in baseline["games"].items():
        if package not in games:
            harms.append(Harm(package, "unscored", worse.why_unscored(package, inputs)))
            continue
        now = gate.decisions(games[package])
        harms += _harms(package, was, now, inputs)
        improved += bool(set(was["disagreements"]) - set(now["disagreements"]) or set(now["right"]) - set(was["right"]))
    new_games, other_causes = len(games.keys() - baseline["games"].keys()), any(h.kind != "unsuggested" for h in harms)
    return {
        "baseline_version": 1,
        "builds_unknown": builds["unknown"],
        "analyser_changed": False,
        "worse": worse.findings(harms, allow),
        "floors": gate.floors(baseline, list(games.values()), other_causes),
        "improved": improved,
        "new_games": new_games,
        "moved_to_holdout": moved_to_holdout(baseline_splits(baseline), {g["package"]: g["split"] for g in scored}),
        "differs": bool(improved or new_games),
    }


def _harms(package: str, was: BaselineGame, now: BaselineGame, inputs: Inputs) -> Iterator[Harm]:
    recipe, picks = inputs.recipes[package], inputs.rules["suggestions"][package]["got"]["patches"]
    unlisted = {
        text for patch, params in picks.items() if not mentions(recipe, patch) for text in _labels(patch, params)
    }
    inherited = {text for text in unlisted if text.startswith(("adapter.", "device."))}
    for text in set(was["right"]) - set(now["right"]) - inherited:
        yield Harm(package, "right", text, patches=(_patch(text),))
    for outcome, _, text in (line.partition(" ") for line in set(now["disagreements"]) - set(was["disagreements"])):
        yield Harm(package, "disagreement", text, outcome, patches=(_patch(text),))
    for text in set(was["given"]) - unlisted:
        if _patch(text) not in (*recipe["add"], *recipe["settings"]):
            yield Harm(package, "unsuggested", text, patches=(_patch(text),))


def _labels(patch: str, params: Params) -> list[str]:
    """A pick as version 1 wrote it."""
    if patch == "device.files":
        return [label(patch, name).strip() for name in params.get("files") or [True]]
    return [label(patch, params.get("value", params) if params else True).strip()]


def _patch(text: str) -> str:
    return re.split("[:=]", text.removeprefix("remove:").removeprefix("alt:"))[0]
