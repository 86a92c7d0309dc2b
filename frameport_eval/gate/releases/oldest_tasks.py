"""Which older releases accept an edited recipe. Only `diff` asks, since a push to the catalog reaches them all."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.artifacts import Artifact
from frameport_eval.core.graph.declare import TaskDict, action, uses
from frameport_eval.core.graph.facts import UNVERSIONED
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.needs import needs
from frameport_eval.core.graph.past_code import PAST_CODE, CannotRunError, PastCode
from frameport_eval.gate.model import Releases
from frameport_eval.gate.releases.newest_tasks import release_answers
from frameport_eval.gate.sides.recipe_texts import edited_packages
from frameport_eval.gate.sides.references import BASE, later_side

from . import downloads
from .newest_tasks import RELEASE_TAGS
from .oldest import oldest_accepting, shut_out

RELEASES = Artifact[dict[str, Releases]]("releases.json")

_REMEMBERED = 5000


def task_oldest_releases() -> TaskDict:
    """find the oldest release that accepts each edited recipe"""
    sides = needs(BASE.side, release_answers(BASE), later_side(BASE).side)
    return {
        "basename": "_releases",
        "actions": [action(ask_releases)],
        **uses(sides, PAST_CODE, RELEASE_TAGS, targets=[RELEASES], remembers=["releases"]),
    }


def ask_releases(job: Job) -> None:
    earlier = job.load(BASE.side)
    new = job.load(later_side(BASE).side)["catalog"]
    assert new
    old = earlier["catalog"]["texts"] if earlier["catalog"] else {}
    edited = [package for package in edited_packages(earlier, new) if package in new["texts"]]
    tags = list(job.fact(RELEASE_TAGS))
    found: dict[str, Releases] = {}
    if edited and tags:
        answers = _Answers(
            job, [texts[package] for package in edited for texts in (old, new["texts"]) if package in texts]
        )
        for package, download in job.load(release_answers(BASE))["downloads"].items():
            answers.known[tags[-1], answers.questions[new["texts"][package]]] = download["refusal"]
        for package in edited:
            before = oldest_accepting(tags, partial(answers.refusal, old[package])) if package in old else None
            after = oldest_accepting(
                tags, partial(answers.refusal, new["texts"][package]), before.tag if before else None
            )
            if after:
                found[package] = {
                    "oldest": after.tag,
                    "refusal": "" if after.tag else after.refusal,
                    "needs": after.refusal if after.tag else "",
                    "shut_out": shut_out(tags, before, after),
                }
        answers.store.prune(_REMEMBERED)
    job.save(RELEASES, found)


class _Answers:
    """Asks releases whether they accept recipes, and remembers each answer by what it depends on."""

    def __init__(self, job: Job, texts: list[str]) -> None:
        self._job = job
        self._code = PastCode(job)
        self._commits = job.fact(RELEASE_TAGS)
        self.questions = {text: release_cache_key(text) for text in texts}
        self.known: dict[tuple[str, str], str | None] = {}  # by tag and question
        self.store = job.store("releases", ascii(job.fact(UNVERSIONED)))

    def refusal(self, text: str, tag: str) -> str | None:
        question = self.questions[text]
        if not self._recall(tag, question):
            self._ask(tag)
        return self.known[tag, question]

    def _recall(self, tag: str, question: str) -> bool:
        if (tag, question) not in self.known:
            stored = self.store.recall(f"{self._commits[tag]} {question}", self._job.reads_unchanged)
            if stored:
                self._job.depend_on(stored[0])
                self.known[tag, question] = json.loads(stored[1])
        return (tag, question) in self.known

    def _ask(self, tag: str) -> None:
        """Ask one release about every recipe at once, since starting it is what takes the time."""
        texts = {question: text for text, question in self.questions.items() if not self._recall(tag, question)}
        said: Mapping[str, str | None] = dict.fromkeys(texts)
        lasting = True
        with self._code.apart(self._code.tree(self._commits[tag])) as past:
            try:
                with past.new_worker() as worker:
                    said = downloads.refusals(worker, texts)
            except CannotRunError as failure:
                lasting = not failure.transient
            except UnavailableError:
                self._job.transient = True
                lasting = False
        for question, reason in said.items():
            self.known[tag, question] = reason
            if lasting:
                self.store.keep(f"{self._commits[tag]} {question}", past.outside, json.dumps(reason).encode())


def release_cache_key(text: str) -> str:
    """Return what a release's acceptance of a recipe depends on: its keys, ids and `min_app`, and no other value."""
    import yaml

    from frameport_eval.core.inputs.yaml_tree import CONSTRUCTOR_ERRORS

    with suppress(RecursionError, *CONSTRUCTOR_ERRORS):
        return _keys_and_ids(yaml.load(text.encode("latin-1"), getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    return text


def _keys_and_ids(recipe: Mapping[object, object]) -> str:
    words = []
    for key, held in recipe.items():
        if isinstance(held, list) or (key == "adapter" and isinstance(held, dict)):
            words.append([str(key), *sorted(map(str, held))])
        elif key == "min_app":
            words.append(["min_app", str(held)])
        else:
            words.append([str(key), "filled" if held else "empty"])  # a filled key may switch a patch on
    return ascii(sorted(words))
