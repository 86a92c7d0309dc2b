"""Which released apps would use an edited recipe. A push to the catalog reaches them all, old versions included."""

from collections.abc import Collection

from ..schema.changes import Releases
from ..system.store import ItemStore
from . import artifacts as a
from .builds import TODAYS_CATALOG, todays_catalog
from .declare import TaskDict, action, uses
from .facts import INTERPRETER, RELEASE_TAGS, UNVERSIONED
from .job import Job
from .past_code import PAST_CODE, PastCode
from .references import BASE

Refusals = dict[str, str]  # a recipe's text -> why a release passes it over, or nothing
_REMEMBERED = 5000


def task__releases() -> TaskDict:
    """ask past releases whether they would use each edited recipe"""
    return {
        "actions": [action(ask_releases)],
        **uses(BASE.side, TODAYS_CATALOG, PAST_CODE, RELEASE_TAGS, targets=[a.RELEASES], remembers=["releases"]),
    }


def ask_releases(job: Job) -> None:
    from ..engine.pool import in_parallel

    tags = job.fact(RELEASE_TAGS)
    earlier = job.load(BASE.side)["catalog"]
    old = earlier["texts"] if earlier else {}
    today = todays_catalog(job)["texts"] if earlier else {}
    new = {package: text for package, text in today.items() if text != old.get(package)}
    found: dict[str, Releases] = {}
    if new and tags:
        asker, texts = _ReleaseAnswers(job), {*new.values(), *(old[package] for package in new if package in old)}
        replies = dict(in_parallel(lambda tag: (tag, asker.ask(tags[tag], texts)), tags, job.settings.jobs))
        answers = {tag: reply for tag in tags if (reply := replies[tag]) is not None}
        found = {package: _summary(answers, old.get(package), text) for package, text in new.items() if answers}
        asker.store.prune(_REMEMBERED)
    job.save(a.RELEASES, found)


def _summary(answers: dict[str, Refusals], old: str | None, new: str) -> Releases:
    """`answers` are by tag, oldest first."""
    return {
        "oldest": next((tag for tag, refusals in answers.items() if not refusals[new]), None),
        "refusal": list(answers.values())[-1][new],
        "shut_out": [
            tag for tag, refusals in answers.items() if old is not None and refusals[new] and not refusals[old]
        ],
    }


class _ReleaseAnswers:
    """Asks releases about recipes, and remembers each answer. Several threads may share it."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._code = PastCode(job)
        context = f"{job.tool} {job.fact(INTERPRETER)} {job.fact(UNVERSIONED)!a}"
        self.store = ItemStore(job.settings.steps / "releases", context)

    def ask(self, commit: str, texts: Collection[str]) -> Refusals | None:
        """None if the release cannot say."""
        if self._recall(commit, "") is not None:
            return None
        found = {text: reason for text in texts if (reason := self._recall(commit, text)) is not None}
        if not (new := [text for text in texts if text not in found]):
            return found
        items = {f"recipe {number}": text for number, text in enumerate(new, 1)}
        with self._code.exported(commit) as export:
            answer = self._code.ask(export, lambda worker: worker.ask("builds.unusable_reason", items))
        reasons = list((answer.value or {}).values())
        said = dict(zip(new, reasons, strict=True)) if reasons and None not in reasons else None
        if answer.value is not None or not self._job.transient:
            for text, reason in (said or {"": ""}).items():  # the empty text marks a release that cannot say
                self.store.keep(f"{commit} {text}", answer.outside, reason.encode())
        return said and found | said

    def _recall(self, commit: str, text: str) -> str | None:
        if not (stored := self.store.recall(f"{commit} {text}", self._job.reads_unchanged)):
            return None
        self._job.depend_on(stored[0])
        return stored[1].decode()
