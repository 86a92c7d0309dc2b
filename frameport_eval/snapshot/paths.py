"""Removing local paths from a snapshot's rows, so that the file can be shared."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import PureWindowsPath
from typing import NamedTuple

from frameport_eval.core.inputs.snapshot import Rows
from frameport_eval.core.records import Value

Row = dict[str, Value]
# Returns the rules' suggestion for each row by package, or None for a row where they cannot say.
AskRules = Callable[[Rows], Mapping[str, Value]]

_ABSOLUTE = re.compile(r"/|~[/\\]|[A-Za-z]:[/\\]|\\\\")
# How a local path begins. Other paths, such as /sdcard/x or /Game/Maps/Main, are facts and stay.
_LOCAL_STARTS = (
    r"/(?:home|Users|root|media|run/media|mnt(?!/sdcard)|Volumes|tmp|var|private|opt|srv)(?=/)",
    r"/(?:cygdrive|[a-z]/Users|usr/home|System/Volumes|run/user)(?=/)",
    r"~(?=[/\\])",
    r"[A-Za-z]:(?=[/\\])",  # a Windows drive
    r"\\\\(?=\w)",  # a Windows share
)
# A path begins after a URL's two slashes, or where no other word or path leads into it.
_BEFORE_PATH = r"(?:file://)?(?:(?<=//)|(?<![\w/.]))"
# A path may hold spaces and apostrophes. It ends at a quote, a line's end, or ": ".
_UP_TO_LAST_SLASH = r"(?:[^\n\"':]|'(?=\w)|:(?! ))*[/\\]"
_HOME_FOLDER = r"(?:/home/|/Users/|[A-Za-z]:[/\\]Users[/\\])[^/\\\n]+$"  # it ends in a user's name


class Portable(NamedTuple):
    """Rows whose local paths have been cut, and the exceptions to report."""

    rows: Rows
    kept: dict[str, list[str]]  # package -> the texts that stay whole, since a rule needs the path
    untested: list[str]  # the packages whose paths were cut, though the rules had no answer


def make_portable(rows: Rows, ask_rules: AskRules) -> Portable:
    """Take out every local path but those on which a rule's answer depends."""
    cut = {package: without_paths(row) for package, row in rows.items()}
    result = Portable(rows=cut, kept={}, untested=[])
    with_paths = {package: row for package, row in rows.items() if _texts_with_paths(row)}
    if not with_paths:
        return result
    before = ask_rules(with_paths)
    after = ask_rules({package: result.rows[package] for package in with_paths})
    for package, row in with_paths.items():
        if before[package] is None:
            result.untested.append(package)
        elif before[package] != after[package]:
            needed = _needed_texts(package, row, before[package], ask_rules)
            result.rows[package] = without_paths(row, needed)
            result.kept[package] = sorted(needed)
    return result


def _needed_texts(package: str, row: Row, answer: Value, ask_rules: AskRules) -> frozenset[str]:
    """Cut the row's paths one at a time, and return the texts that the answer needs."""
    needed = frozenset(_texts_with_paths(row))
    for text in sorted(needed):
        fewer = needed - {text}
        if ask_rules({package: without_paths(row, fewer)})[package] == answer:
            needed = fewer
    return needed


def without_paths(row: Row, keep: frozenset[str] = frozenset()) -> Row:
    """Drop `apk` and `root`, and cut any other local path down to its last part.

    The analysis keeps the texts in `keep` whole.
    """
    folders = _local_folders(row)
    portable: Row = {}
    for key, value in row.items():
        if key in ("apk", "root"):
            continue
        if _is_absolute(value):
            portable[key] = PureWindowsPath(value).name  # it splits at both kinds of slash
        elif key == "analysis":
            portable[key] = _cut(value, folders, keep)
        else:
            portable[key] = _cut(value, folders, frozenset())
    return portable


def _local_folders(row: Row) -> re.Pattern[str]:
    """Return a pattern that matches a local path up to its last slash.

    A path is local if it starts with one of `_LOCAL_STARTS`, or with a folder of the row's own APK.
    """
    apk_folders = []
    if _is_absolute(row.get("root")):
        apk_folders.append(row["root"].rstrip("/"))
    if _is_absolute(row.get("apk")):
        apk_folders.append(row["apk"].rpartition("/")[0])
    apk_starts = [re.escape(folder) for folder in apk_folders if folder]
    starts = "|".join([*apk_starts, *_LOCAL_STARTS])
    return re.compile(f"{_BEFORE_PATH}(?:{_HOME_FOLDER}|(?:{starts}){_UP_TO_LAST_SLASH})")


def _is_absolute(value: Value) -> bool:
    return isinstance(value, str) and bool(_ABSOLUTE.match(value))


def _texts_with_paths(row: Row) -> set[str]:
    """Return the texts in the row's analysis that hold a local path."""
    folders = _local_folders(row)
    return {text for text in _texts(row["analysis"]) if folders.search(text)}


def _texts(value: Value) -> Iterator[str]:
    """Yield every text in a value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from _texts(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)


def _cut(value: Value, folders: re.Pattern[str], keep: frozenset[str]) -> Value:
    """Return a value with the local folders taken out of every text that is not in `keep`."""
    if isinstance(value, dict):
        result = {}
        for key, item in value.items():
            new_key = _cut(key, folders, keep)
            while new_key in result:  # two paths had the same last part
                new_key += "_"
            result[new_key] = _cut(item, folders, keep)
        return result
    if isinstance(value, list):
        return [_cut(item, folders, keep) for item in value]
    if isinstance(value, str) and value not in keep:
        return folders.sub("", value)
    return value
