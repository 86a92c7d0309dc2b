"""The screen of `check`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from frameport_eval.core.errors import Problem
from frameport_eval.core.output.blocks import Line, Styled
from frameport_eval.core.wording import commit_text, count
from frameport_eval.score.screen import moved_line

from . import code_wording, wording
from .model import Check, FindingGroup, Verdict
from .rebuilds import without_revisions
from .verdict.findings import ALWAYS_FAILING, FindingType
from .verdict.undo import advice_for_release

_DATES_MISSING = (
    "Intro dates are missing, as the git history is not whole, so gaps count as disagreements. "
    "Fetch it all."
)
_BEHIND = (
    "The remote has commits that you lack, and losing those is judged here. "
    "Run git pull --rebase first."
)
_NOTHING_PUSHED = (
    "Nothing was pushed. Commit a fix, or amend the commit (git commit --amend), and push again."
)


@dataclass
class CheckScreen:
    """What `check` says of a verdict."""

    verdict: Verdict
    verbose: bool = False
    new_warnings: int = 0  # of lint
    old_warnings: int = 0
    other_failures: Sequence[str] = ()  # beside the findings; no trailer excuses them
    remarks: Sequence[Line] = ()  # shown below the coverage line
    is_commit: bool = False  # a commit is judged, and not the work tree
    branch: str = ""  # the pushed branch or tag; empty if no push is judged
    is_hook: bool = False

    @property
    def check(self) -> Check:
        return self.verdict["check"]

    @property
    def failing(self) -> list[FindingGroup]:
        return [finding for finding in self.check["worse"] if not finding["allowed"]]

    @property
    def passed(self) -> bool:
        return not (self.failing or self.new_warnings or self.other_failures)

    @property
    def trailer(self) -> str:
        """Return the trailer that would make the check pass, if there is one."""
        if self.new_warnings or self.other_failures:
            return ""
        return self.check["trailer"]

    @property
    def _most_games(self) -> int:
        """Return how many games a finding may name."""
        return sys.maxsize if self.verbose else wording.NAMED_GAMES

    def lines(self) -> Iterator[Line]:
        """Yield the whole screen. For a push that passes, it is as short as it can be."""
        check = self.check
        yield self._headline()
        if self.passed:
            yield from self._what_passes()
        else:
            yield from self._what_fails()
        yield from wording.wiped_notes_line(check["wiped_notes"], self._most_games)
        yield from wording.silenced_line(check["silenced_rules"])
        if self.old_warnings:
            warnings = count(self.old_warnings, "warning")
            yield Line(Styled(f"- no failure: lint has {warnings}, as before", "dim"))
        yield wording.coverage_line(check["coverage"])
        is_passing_push = self.passed and self.branch
        if not is_passing_push:
            if check["builds_unknown"]:
                yield wording.builds_unknown_line(check["builds_unknown"])
            yield from self.remarks
            yield from moved_line(check["moved_to_holdout"])
            if self.passed:
                yield from self._improvements()
            else:
                yield from self._next_steps()
        yield from missing_dates_lines(self.verdict)

    def _headline(self) -> Line:
        text = "Check passed" if self.passed else "Check failed"
        if self.branch:
            text += f" for {self.branch}"
        against = self.verdict["against"]
        if against:
            text += f". Against {commit_text(against)}."
        else:
            text += ". There is no earlier commit to compare with."
        return Line(Styled(text, "good" if self.passed else "bad"), wrap=not self.branch)

    def _what_passes(self) -> Iterator[Line]:
        """Yield what a pass still names: allowed findings, losses, gains, updates and rebuilds."""
        check = self.check
        findings = check["worse"]
        if self.branch:  # a push sums up what is allowed in one line
            allowed = [one for one in findings if one["type"] != FindingType.OLD_CRASH]
            old_crashes = [one for one in findings if one["type"] == FindingType.OLD_CRASH]
            yield from wording.summary_line("Allowed", allowed, self.verbose)
            yield from wording.finding_lines(old_crashes, self._most_games)
        else:
            yield from wording.finding_lines(findings, self._most_games)
        yield from wording.summary_line("Passes with a loss", check["losses"], self.verbose)
        yield from wording.summary_line("With no recipe", check["gains"], self.verbose)
        yield from code_wording.update_lines(check["code"], self.verbose)
        other_causes = without_revisions(check["rebuild_causes"], check["code"]["updates"])
        yield from wording.rebuilds_line(other_causes, self.verbose)
        yield from code_wording.unexercised_lines(check["code"], self.verbose)

    def _what_fails(self) -> Iterator[Line]:
        yield from wording.finding_lines(self.check["worse"], self._most_games)
        for text in self.other_failures:
            yield Line(f"- {text}")
        if self.new_warnings:
            them = "it" if self.new_warnings == 1 else "them"
            # `lint` reads the work tree, so it cannot list a commit's warnings.
            where = f"see {them} above" if self.is_commit else f"run lint to list {them}"
            yield Line(f"- lint has {count(self.new_warnings, 'warning')}: {where}")

    def _improvements(self) -> Iterator[Line]:
        news = []
        if self.check["improved"]:
            news.append(f"{count(self.check['improved'], 'game')} improved")
        if self.check["new_games"]:
            news.append(count(self.check["new_games"], "new game"))
        if news:
            yield Line(f"{', '.join(news)}.")

    def _next_steps(self) -> Iterator[Line]:
        """Yield how to undo what fails, and then how to say that it is meant."""
        if self.verdict["is_behind"] and not self.is_commit:
            yield Line(_BEHIND)  # until then, the findings may not be this branch's doing
            return
        yield from wording.undo_lines(self.check["undo"], self.verbose)
        has_unnamed_games = any(one["games"] > len(one["packages"]) for one in self.failing)
        if has_unnamed_games:
            yield Line("split=all (--split all) names holdout games.")
        if self.new_warnings or any(one["type"] in ALWAYS_FAILING for one in self.failing):
            yield Line("A crash, a warning of lint or a lost comparison cannot be excused: fix it.")
        if self.trailer:
            opening = "Or, if" if self.check["undo"] else "If"
            yield Line(f"{opening} it is meant as it is, put this trailer in the commit's message:")
            yield Line(self.trailer, wrap=False)
        if self.is_hook:
            yield Line(_NOTHING_PUSHED)

    def annotations(self) -> Iterator[Problem]:
        """Yield the failing findings as GitHub annotations, on the recipes that caused them."""
        for finding in self.failing:
            text = wording.sentence(finding, self._most_games)
            hint = self._hint(finding)
            files = self._recipe_files(finding)
            if not files:
                yield Problem("error", "finding", text, hint)
            for file in files:
                yield Problem("error", "finding", text, hint, file)

    def _recipe_files(self, finding: FindingGroup) -> list[str]:
        """List the edited recipes that caused a finding."""
        if finding["cause"] not in ("recipe", "release"):
            return []
        files = self.verdict["files"]
        return [files[package] for package in finding["packages"] if package in files]

    def _hint(self, finding: FindingGroup) -> str:
        """Return the advice that goes with a finding's annotation."""
        advice = advice_for_release(finding["type"], finding["fresh_install"])
        if advice:
            return advice
        if not self.trailer:
            return "fix the code or the recipe"
        return f"undo it. If it is meant, commit it with the trailer {self.trailer}"


def missing_dates_lines(verdict: Verdict) -> list[Line]:
    """Warn of a shallow clone, where the dated score is harsher through no fault of the rules."""
    return [Line(Styled(_DATES_MISSING, "warn"))] if verdict["dates_missing"] else []
