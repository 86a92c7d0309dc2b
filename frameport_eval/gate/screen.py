"""The screen of `check`."""

import sys
from collections.abc import Iterator

from frameport_eval.core.errors import Problem
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import commit_text, count
from frameport_eval.score.screen import moved_line

from . import findings
from .model import Judgement
from .rules.harms import UNDATED, type_of
from .undo import ON_THE_RELEASE
from .verdict import passes

_NAMED_GAMES = 10  # for each finding, unless verbose
_UNDATED = "Intro dates are missing, as the git history is not whole, so gaps count as disagreements. Fetch it all."


class CheckScreen:
    """What `check` says of a comparison with a revision."""

    causes = findings.CAUSES
    date_it = findings.DATE_IT

    def __init__(self, judgement: Judgement, verbose: bool) -> None:
        self.judgement = judgement
        self.check = judgement["check"]
        self.verbose = verbose
        self.limit = sys.maxsize if verbose else _NAMED_GAMES
        self.failing = [finding for finding in self.check["worse"] if not finding["allowed"]]
        self.excusable = [finding for finding in self.failing if type_of(finding).excuse != "nothing"]

    def lines(self, warnings: int, old_warnings: int, pushed: str, is_commit: bool, is_ci: bool) -> Iterator[Line]:
        """Yield the whole verdict. For a hook, `pushed` names the branch, and a pass is as short as it can be."""
        passed = passes(self.check) and not warnings
        verdict = f"Check {'passed' if passed else 'failed'}{f' for {pushed}' if pushed else ''}."
        yield Line(Styled(f"{verdict} {self.headline()}.", "good" if passed else "bad"), wrap=not pushed)
        worse = self.check["worse"]
        if passed and pushed:
            yield from findings.losses_line([*worse, *self.check["losses"]], self.verbose)
            yield from findings.lines((finding for finding in worse if not type_of(finding).is_new), self.limit)
        else:
            yield from self.failures()
            yield from findings.losses_line(self.check["losses"] if passed else [], self.verbose)
        yield from findings.silenced_line(self.check["silenced_rules"])
        if old_warnings:
            yield Line(Styled(f"- no failure: lint has {count(old_warnings, 'warning')}, as before", "dim"))
        if warnings:
            them = "it" if warnings == 1 else "them"
            listing = f"see {them} above" if is_commit else f"run lint to list {them}"  # lint reads the work tree
            yield Line(f"- lint has {count(warnings, 'warning')}: {listing}")
        yield findings.coverage_line(self.check["coverage"])
        if passed and pushed:
            return
        yield from self.caveats()
        yield from moved_line(self.check["moved_to_holdout"])
        if not passed:
            yield from self._next_steps(bool(warnings), bool(pushed) and not is_ci)
        elif improvements := self.improvements():
            yield Line(improvements)

    def headline(self) -> str:
        against = self.judgement["against"]
        return f"Against {commit_text(against)}" if against else "There is no earlier commit to compare with"

    def failures(self) -> Iterator[Line]:
        return findings.lines(self.check["worse"], self.limit, self.causes)

    def caveats(self) -> Iterator[Line]:
        if self.check["builds_unknown"]:
            yield findings.builds_unknown_line(self.check["builds_unknown"])

    def improvements(self) -> str:
        news = [f"{count(self.check['improved'], 'game')} improved"] if self.check["improved"] else []
        if self.check["new_games"]:
            news.append(count(self.check["new_games"], "new game"))
        return f"{', '.join(news)}." if news else ""

    def _next_steps(self, has_warnings: bool, is_push: bool) -> Iterator[Line]:
        advice = findings.advice_lines(self.check["undo"], self.failing, self.date_it)
        yield from advice
        if any(finding["games"] > len(finding["packages"]) for finding in self.failing):
            yield Line("split=all (--split all) names holdout games.")
        if has_warnings or self.excusable != self.failing:
            yield Line("A crash, a warning of lint or a lost comparison cannot be excused: fix it.")
        yield from self.how_to_allow(bool(advice))
        if is_push:
            yield Line("Nothing was pushed. Commit a fix, or amend the commit (git commit --amend), and push again.")

    def how_to_allow(self, after_advice: bool) -> Iterator[Line]:
        if self.check["trailer"]:
            opening = "Or, if" if after_advice else "If"
            yield Line(f"{opening} it is meant as it is, end the commit's message with this trailer:")
            yield Line(self.check["trailer"], wrap=False)

    def allow_hint(self) -> str:
        return f"If it is meant, commit it with the trailer {self.check['trailer']}"

    def missing_dates(self) -> list[Line]:
        """Warn of a shallow clone, where the dated score is harsher. That must not read as the rules' fault."""
        return [Line(Styled(_UNDATED, "warn"))] if self.judgement["dates_missing"] else []

    def annotations(self) -> Iterator[Problem]:
        """Yield the failures for GitHub. What a recipe edit did is shown on that recipe."""
        files = self.judgement["files"]
        for finding in self.failing:
            meant = self.date_it if type_of(finding) is UNDATED else self.allow_hint()
            hint = f"undo it. {meant}" if finding in self.excusable else "fix the code or the recipe"
            hint = ON_THE_RELEASE.get(type_of(finding), hint)
            edited = finding["packages"] if finding["cause"] in ("recipe", "release") else []
            for file in [files[package] for package in edited if package in files] or [""]:
                yield Problem("error", "finding", findings.sentence(finding, self.limit, self.causes), hint, file)
