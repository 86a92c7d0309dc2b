"""Which released apps would use an edited recipe. A push to the catalog reaches them all, old versions included."""

import json
from collections.abc import Collection

from ..schema.changes import Releases
from ..system.files import digest, keep_newest, read_sealed, write_sealed
from . import artifacts as a
from .artifacts import paths
from .builds import texts_by_package
from .declare import ENGINE, TaskDict, action, uses
from .facts import GIT_STATE, INTERPRETER, RELEASE_TAGS, UNVERSIONED
from .job import Job
from .recipes import recipe_files

Refusals = dict[str, str]  # a recipe's text -> why a release passes it over, or nothing
_REMEMBERED = 5000


def task__releases() -> TaskDict:
    """ask past releases whether they would use each edited recipe"""
    return {
        "actions": [action(ask_releases)],
        "file_dep": paths(a.REFERENCE["base"], a.RECIPE_FILES) + recipe_files(),
        "targets": paths(a.RELEASES),
        **uses(*ENGINE, "catalog", GIT_STATE, RELEASE_TAGS, UNVERSIONED, remembers=["releases"]),
    }


def ask_releases(job: Job) -> None:
    from ..engine.pool import in_parallel

    reference, tags = job.load(a.REFERENCE["base"]), job.fact(RELEASE_TAGS)
    old, today = reference["texts"], {} if reference["recipes"] is None else texts_by_package(job, prose=True)
    new = {package: text for package, text in today.items() if text != old.get(package)}
    found: dict[str, Releases] = {}
    if new and tags:
        asker, texts = _Asker(job), {*new.values(), *(old[package] for package in new if package in old)}
        replies = dict(in_parallel(lambda tag: (tag, asker.ask(tags[tag], texts)), tags, job.settings.jobs))
        answers = {tag: reply for tag in tags if (reply := replies[tag]) is not None}
        found = {package: _summary(answers, old.get(package), text) for package, text in new.items() if answers}
        keep_newest(job.settings.steps / "releases", _REMEMBERED)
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


class _Asker:
    """Remembers each release's answer for each text. Several threads may share it."""

    def __init__(self, job: Job) -> None:
        from .past_code import PastCode

        self._job, self._code = job, PastCode(job)
        self._key = f"{job.tool} {job.fact(INTERPRETER)} {job.fact(UNVERSIONED)!a}"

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
                name = digest(f"{commit} {text}".encode())
                stored = json.dumps([reason, answer.outside]).encode()
                write_sealed(self._job.settings.steps / "releases" / name, f"{self._key} {name}", stored)
        return said and found | said

    def _recall(self, commit: str, text: str) -> str | None:
        name = digest(f"{commit} {text}".encode())
        if stored := read_sealed(self._job.settings.steps / "releases" / name, f"{self._key} {name}"):
            reason, reads = json.loads(stored)
            if self._job.reads_unchanged(reads):
                self._job.depend_on(reads)
                return str(reason)
        return None
