"""Which older releases accept an edited recipe. Only `diff` asks, since a push to the catalog reaches them all."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from frameport_eval.core.engine.client import CannotRunError
from frameport_eval.core.git.checkouts import UnavailableError
from frameport_eval.core.git.client import Git
from frameport_eval.core.graph.declare import Job
from frameport_eval.core.graph.past import COMMITS, PastCommit
from frameport_eval.gate.sides.spans import Folder

from . import downloads
from .model import Acceptance, Release
from .oldest import oldest_accepting, shut_out


class OlderReleases:
    """Asks releases whether they accept recipes, and remembers each answer by what it depends on."""

    def __init__(
        self,
        job: Job,
        tags: dict[str, str],
        edits: Mapping[str, downloads.Edit],
        dates: Mapping[str, str | None],
    ) -> None:
        """`tags` have their commits, oldest first. The patches' intro `dates` only serve to guess."""
        self._job = job
        self._commits = tags
        self._tags = list(tags)
        self._texts = {package: edit.new.text for package, edit in edits.items()}
        files = (file for edit in edits.values() for file in (edit.old, edit.new) if file)
        self._questions = {text: release_cache_key(text) for _, text in files}
        self._known: dict[tuple[str, str], str | None] = {}  # by tag and question
        self._before = {
            package: oldest_accepting(self._tags, partial(self._refusal, edit.old.text))
            if edit.old
            else None
            for package, edit in edits.items()
        }
        commits = Git(job.settings.checkout).commits("--no-walk", *tags.values(), "--")
        days = {commit["commit"]: commit["date"] for commit in commits}
        self._guesses = {}
        for package, before in self._before.items():
            words = re.findall(r"[\w.]+", self._texts[package].decode("latin-1"))
            day = max(dates.get(word) or dates.get(f"adapter.{word}") or "" for word in words)
            later = self._tags[self._tags.index(before.tag) if before and before.tag else 0 :]
            self._guesses[package] = next(
                (tag for tag in later if days.get(tags[tag], "") >= day), later[-1]
            )

    def search(self, newest: Release) -> dict[str, Acceptance]:
        """Find the oldest release that accepts each recipe, given what the newest does with it."""
        for package, download in newest.downloads.items():
            self._known[newest.tag, self._questions[self._texts[package]]] = download.refusal
        found: dict[str, Acceptance] = {}
        for package, text in self._texts.items():
            if after := oldest_accepting(
                self._tags, partial(self._refusal, text), self._guesses[package]
            ):
                found[package] = {
                    "oldest": after.tag,
                    "refusal": "" if after.tag else after.refusal,
                    "needs": after.refusal if after.tag else "",
                    "shut_out": shut_out(self._tags, self._before[package], after),
                }
        return found

    def _refusal(self, text: bytes, tag: str) -> str | None:
        question = self._questions[text]
        if (tag, question) not in self._known:
            self._ask(tag, text)
        return self._known[tag, question]

    def _ask(self, tag: str, text: bytes) -> None:
        """Ask one release about a recipe. If it has to start, which is slow, ask about the others too."""
        self._known[tag, self._questions[text]] = None
        with self._job.get(COMMITS).at(self._commits[tag], Folder.OTHER) as past:
            try:
                for one in (text, *self._questions):
                    question = self._questions[one]
                    ask = partial(_refusal_of, past, one)
                    self._known[tag, question] = past.remember(("refusal", question), ask)
                    if not past.is_checked_out:
                        break
            except UnavailableError:
                self._job.transient = True
            except CannotRunError:
                pass


def _refusal_of(past: PastCommit, text: bytes) -> str | None:
    return downloads.refusals(past.engine, {"the recipe": text})["the recipe"]


def release_cache_key(text: bytes) -> str:
    """Return what a release's acceptance of a recipe depends on: its keys, ids and `min_app`, and no other value."""
    import yaml

    from frameport_eval.core.inputs.yaml_tree import CONSTRUCTOR_ERRORS

    with suppress(RecursionError, *CONSTRUCTOR_ERRORS):
        return _keys_and_ids(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    return text.hex()


def _keys_and_ids(recipe: Mapping[object, object]) -> str:
    words = []
    for key, held in recipe.items():
        if isinstance(held, list) or (key == "adapter" and isinstance(held, dict)):
            words.append([str(key), *sorted(map(str, held))])
        elif key == "min_app":
            words.append(["min_app", str(held)])
        else:
            words.append(
                [str(key), "filled" if held else "empty"]
            )  # a filled key may switch a patch on
    return ascii(sorted(words))
