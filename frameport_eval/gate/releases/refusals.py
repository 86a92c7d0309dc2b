"""Which older releases accept an edited recipe.

A push to the catalog reaches them all. Only `diff` asks them.
"""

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
from .oldest import Oldest, oldest_accepting, shut_out


class OlderReleases:
    """Asks releases whether they accept recipes, once for each `release_cache_key`."""

    def __init__(
        self,
        job: Job,
        tags: dict[str, str],
        edits: Mapping[str, downloads.Edit],
        dates: Mapping[str, str | None],
    ) -> None:
        """Find the oldest release that accepted each recipe before its edit.

        `tags` maps the releases to their commits, oldest first. `dates` has the patches' intro
        dates, which only serve to guess where to search.
        """
        self._job = job
        self._commits = tags
        self._tags = list(tags)
        self._dates = dates
        self._new_texts = {package: edit.new.text for package, edit in edits.items()}
        self._cache_keys: dict[bytes, str] = {}  # by text, old and new
        for edit in edits.values():
            for file in edit.files:
                self._cache_keys[file.text] = release_cache_key(file.text)
        self._answers: dict[tuple[str, str], str | None] = {}  # by tag and cache key
        self._oldest_before: dict[str, Oldest | None] = {}  # by package
        for package, edit in edits.items():
            self._oldest_before[package] = self._oldest(edit.old.text) if edit.old else None
        commits = Git(job.settings.checkout).commits("--no-walk", *tags.values(), "--")
        self._commit_dates = {commit["commit"]: commit["date"] for commit in commits}

    def search(self, newest: Release) -> dict[str, Acceptance]:
        """Find the oldest release that accepts each recipe, given what the newest does with it."""
        for package, download in newest.downloads.items():
            key = self._cache_keys[self._new_texts[package]]
            self._answers[newest.tag, key] = download.refusal
        acceptance = {}
        for package, text in self._new_texts.items():
            before = self._oldest_before[package]
            after = self._oldest(text, self._guess(text, before))
            if after:
                acceptance[package] = Acceptance(
                    oldest=after.tag,
                    refusal="" if after.tag else after.refusal,
                    needs=after.refusal if after.tag else "",
                    shut_out=shut_out(self._tags, before, after),
                )
        return acceptance

    def _oldest(self, text: bytes, guess: str | None = None) -> Oldest | None:
        return oldest_accepting(self._tags, partial(self._refusal, text), guess)

    def _guess(self, text: bytes, before: Oldest | None) -> str:
        """Guess the oldest release that accepts a text.

        That is the first one that accepted the earlier text, and is as new as all its patches.
        """
        newest_patch_date = _last_intro_date(text, self._dates)
        start = self._tags.index(before.tag) if before and before.tag else 0
        for tag in self._tags[start:]:
            if self._commit_dates.get(self._commits[tag], "") >= newest_patch_date:
                return tag
        return self._tags[-1]

    def _refusal(self, text: bytes, tag: str) -> str | None:
        """Return why a release refuses a text: "" if it does not, and None if it cannot say."""
        key = self._cache_keys[text]
        if (tag, key) not in self._answers:
            self._ask(tag, text)
        return self._answers[tag, key]

    def _ask(self, tag: str, text: bytes) -> None:
        """Ask one release about a text, and keep the answer. It is None if the release cannot run.

        Starting a release is slow. So if it had to be checked out, ask about all the other texts.
        """
        self._answers[tag, self._cache_keys[text]] = None
        with self._job.get(COMMITS).at(self._commits[tag], Folder.OTHER) as past:
            try:
                self._ask_commit(past, tag, text)
                if past.is_checked_out:
                    for other in self._cache_keys:
                        self._ask_commit(past, tag, other)
            except UnavailableError:
                self._job.transient = True
            except CannotRunError:
                pass

    def _ask_commit(self, past: PastCommit, tag: str, text: bytes) -> None:
        key = self._cache_keys[text]
        self._answers[tag, key] = past.remember(("refusal", key), partial(_refusal_of, past, text))


def _refusal_of(past: PastCommit, text: bytes) -> str | None:
    return downloads.refusals(past.engine, {"the recipe": text})["the recipe"]


def _last_intro_date(text: bytes, dates: Mapping[str, str | None]) -> str:
    """Return the latest intro date of the patches and settings that a text names, or ""."""
    last = ""
    for word in re.findall(r"[\w.]+", text.decode("latin-1")):
        if day := dates.get(word) or dates.get(f"adapter.{word}"):
            last = max(last, day)
    return last


def release_cache_key(text: bytes) -> str:
    """Return what a release's acceptance of a recipe depends on.

    That is its keys, its patch ids and its `min_app`, and no other value.
    """
    import yaml

    from frameport_eval.core.inputs.yaml_tree import CONSTRUCTOR_ERRORS

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    with suppress(RecursionError, *CONSTRUCTOR_ERRORS):
        return _keys_and_ids(yaml.load(text, loader))
    return text.hex()


def _keys_and_ids(recipe: Mapping[object, object]) -> str:
    """Return a recipe's keys, patch ids and `min_app` as one string, whatever their order."""
    entries = []
    for key, value in recipe.items():
        if isinstance(value, list) or (key == "adapter" and isinstance(value, dict)):
            entries.append([str(key), *sorted(map(str, value))])
        elif key == "min_app":
            entries.append(["min_app", str(value)])
        else:  # a filled key may switch a patch on
            entries.append([str(key), "filled" if value else "empty"])
    return ascii(sorted(entries))
