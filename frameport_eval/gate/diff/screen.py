"""A diff, for the terminal and for a pull request comment."""

import sys
from collections.abc import Iterator

from frameport_eval.core.output import blocks
from frameport_eval.core.output.blocks import (
    BlankLine,
    Block,
    Heading,
    Line,
    Styled,
    Table,
    Text,
    blank_zero,
)
from frameport_eval.core.output.brief import Brief
from frameport_eval.core.wording import (
    commit_text,
    count,
    distinct_titles,
    join_limited,
    percent,
    points,
)
from frameport_eval.gate import code_wording, wording
from frameport_eval.score.decisions import EFFECT_STYLES, change_text, has_effect
from frameport_eval.score.screen import moved_line

from . import players_screen, release_notes
from .model import Diff, Members
from .players_screen import limited


def brief(diff: Diff, report: str) -> Brief:
    """Order the diff for `--brief`: failing recipes come first. The other lists have their worst first already."""
    failing = {
        package
        for finding in diff["worse"]
        if not finding["allowed"]
        for package in finding["packages"]
    }
    return Brief(
        report,
        {"recipes": sorted(diff["recipes"], key=lambda recipe: recipe["package"] not in failing)},
    )


def is_clean(diff: Diff) -> bool:
    """Whether something was compared, and no build, recipe, analysis or score differs."""
    builds = diff["builds"]
    changes = (
        *(
            diff["players"],
            diff["worse"],
            diff["recipes"],
            diff["analyses"],
            diff["contradictions"],
            diff["games"],
        ),
        *(builds["mended"], builds["rebuilds"], builds["sketch_rebuilds"], builds["unknown"]),
        *(diff["holdout"]["touched"], diff["silenced_rules"]),
        *(diff["added"]["games"], diff["removed"]["games"], diff["own_games"] != diff["overall"]),
    )
    return diff["base"] is not None and not any(changes)


def clean_screen(diff: Diff) -> Iterator[Block]:
    assert diff["base"]
    text = players_screen.verdict(diff).text.removesuffix(".")
    if diff["scored"]:
        scores = "scores" if diff["split"] == "all" else f"{diff['split']} scores"
        text += f". The same {scores}" if diff["code"]["updates"] else f", and the same {scores},"
    elif diff["code"]["updates"]:
        text += ". All else is"
    else:
        text += ","
    yield from code_wording.update_lines(diff["code"], verbose=False)
    yield Line(Styled(f"{text} as at {diff['base']['commit'][:8]}.", "bold"), wrap=False)
    yield from code_wording.unexercised_lines(diff["code"], verbose=False)
    yield wording.coverage_line(diff["coverage"])


def document(diff: Diff, limit: int) -> Iterator[Block]:
    """Yield the whole diff, with at most `limit` rows in a table."""
    if diff["release"]:
        yield from release_notes.document(diff, diff["release"])
        return
    verbose = limit == sys.maxsize
    yield from code_wording.update_lines(diff["code"], verbose)
    yield Line(players_screen.verdict(diff))
    if diff["scored"]:
        yield Line(_score_verdict(diff), wrap=False)
    yield from wording.silenced_line(diff["silenced_rules"])
    yield from code_wording.unexercised_lines(diff["code"], verbose)
    titles = distinct_titles(diff["games"])
    if broken := [
        titles[game["package"]] for game in diff["games"] if has_effect(game["changes"], "broken")
    ]:
        yield Line(Styled(f"Broken: {join_limited(broken, limit)}.", "bad"))
    yield wording.coverage_line(diff["coverage"])
    if diff["base"]:
        yield Line(Styled(f"From {commit_text(diff['base'])}.", "dim"))
    head = diff["head"]
    later = commit_text(head) if head["commit"] else "the working tree, which has no commit yet"
    yield Line(
        Styled(
            f"To {later}{', with uncommitted edits' if head['commit'] and head['dirty'] else ''}.",
            "dim",
        )
    )
    yield from players_screen.section(diff, limit)
    if diff["scored"] and diff["base"]:
        if verbose or _code_moved_a_score(diff):
            yield Heading("How the rules score", 3)
            yield from _decision_tables(diff, limit)
            yield from _effects_table(diff)
        yield from _members_line("Added", diff["added"], limit)
        yield from _members_line("Removed or now unsupported", diff["removed"], limit)
        yield from moved_line(diff["moved_to_holdout"])
    if diff["unreadable_at_base"]:
        names = join_limited(diff["unreadable_at_base"], limit)
        yield Line(f"Unreadable at the base, and so counted as added: {names}.")


def _code_moved_a_score(diff: Diff) -> bool:
    """Whether the rules or the analyses changed a decision. A recipe's edit only moves the target."""
    by_code = (diff["rules"]["changed"], diff["analyses_effect"]["changed"])
    return any((*by_code, diff["holdout"]["fixed"], diff["holdout"]["broken"]))


def _score_verdict(diff: Diff) -> Styled:
    effect = diff["overall"]
    strict = points(effect["after"]["strict_f1"] - effect["before"]["strict_f1"])
    dated = points(effect["after"]["dated_f1"] - effect["before"]["dated_f1"])
    text = f"{diff['split']}: {count(effect['fixed'], 'game')} fixed, {effect['broken']} broken"
    text += f"; strict F1 {strict}, dated F1 {dated}"
    held = diff["holdout"]["broken"] if diff["split"] == "dev" else 0
    if held:
        text += f"; holdout: {diff['holdout']['fixed']} fixed, {held} broken"
    if diff["added"]["games"] or diff["removed"]["games"]:
        text += f"; {diff['added']['games']} added, {diff['removed']['games']} removed"
    return Styled(text, "bad" if held or effect["broken"] else "bold")


def _decision_tables(diff: Diff, limit: int) -> Iterator[Block]:
    if not diff["by_patch"]:
        return
    cells: list[list[Text]] = [
        [
            row["patch"],
            blank_zero(row["fixed"], "good"),
            blank_zero(row["broken"], "bad"),
            blank_zero(row["neutral"]),
        ]
        for row in diff["by_patch"]
    ]
    yield from limited(
        Table(("Patch", "Fixed", "Broken", "Changed, no better or worse"), cells, (1, 2, 3)), limit
    )
    titles = distinct_titles(diff["games"])
    changed = [(game, change) for game in diff["games"] for change in game["changes"]]
    changed.sort(key=lambda pair: list(EFFECT_STYLES).index(pair[1]["effect"]))
    alike: dict[tuple[str, Styled, str], list[str]] = {}
    for game, change in changed:
        key = change["decision"], change_text(change), game["cause"]
        alike.setdefault(key, []).append(titles[game["package"]])
    rows: list[list[Text]] = [
        [*key, f"{len(games)}: {join_limited(games, max(3, limit // 4))}"]
        for key, games in alike.items()
    ]
    table = Table(("Decision", "Change", "Caused by", "Games"), rows)
    yield blocks.Fold(count(len(diff["games"]), "game") + " changed", list(limited(table, limit)))
    named = [
        f"{titles[game['package']]} ({', '.join(game['by_name'])})"
        for game in diff["games"]
        if game["by_name"]
    ]
    if named:
        text = "Fixed by a rule that reads the game's package name or label, which may help no other game"
        yield Line(Styled(f"{text}: {join_limited(named, limit)}.", "warn"))
    yield BlankLine()


def _effects_table(diff: Diff) -> Iterator[Block]:
    split = diff["split"]
    holdout = diff["holdout"]
    effects = {f"{split}: catalog edits": diff["catalog"], f"{split}: rule edits": diff["rules"]}
    if diff["analyses_effect"]["changed"]:
        effects[f"{split}: changed analyses"] = diff["analyses_effect"]
    if sum(bool(effect["changed"]) for effect in effects.values()) > 1:
        effects[f"{split}: together"] = diff["overall"]
    if diff["own_games"] != diff["overall"]:
        effects[f"{split}: with added, removed and moved games"] = diff["own_games"]
    if split != "holdout":
        effects["holdout"] = holdout
    rows: list[list[Text]] = []
    for name, effect in effects.items():
        before = effect["before"]
        after = effect["after"]
        pairs = ((before["strict_f1"], after["strict_f1"]), (before["dated_f1"], after["dated_f1"]))
        f1 = [
            f"{percent(old)} to {percent(new)}" if old != new else percent(new)
            for old, new in pairs
        ]
        games = (
            str(after["games"])
            if before["games"] == after["games"]
            else f"{before['games']} to {after['games']}"
        )
        rows.append(
            [
                name,
                games,
                blank_zero(effect["fixed"], "good"),
                blank_zero(effect["broken"], "bad"),
                *f1,
            ]
        )
    yield blocks.figures_table(
        ("Effect on", "Games", "Fixed", "Broken", "Strict F1", "Dated F1"), rows
    )
    yield BlankLine()
    yield Line(
        "The change touched the holdout."
        if holdout["touched"]
        else "The change did not touch the holdout."
    )


def _members_line(title: str, members: Members, limit: int) -> Iterator[Block]:
    if members["games"]:
        names = join_limited(
            members["packages"], limit, members["games"] - len(members["packages"])
        )
        yield Line(f"{title} ({members['games']}): {names}.")
