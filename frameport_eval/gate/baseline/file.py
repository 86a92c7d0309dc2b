"""The baseline's file. Of an older version, only the floors and the splits are read."""

import codecs
import re

import yaml
from yaml import Node, SequenceNode

from frameport_eval.core.errors import EvalError, Problem, error
from frameport_eval.core.inputs import yaml_tree
from frameport_eval.core.inputs.values import Reader
from frameport_eval.core.settings.project import BASELINE_MEGABYTES

from .model import VERSION, AcceptedFinding, Baseline

_SIGNATURE = "# Accepted results of frameport-eval"
HEADER = f"{_SIGNATURE}. `accept` writes this file, and `check` compares with it.\n"

_VERSIONS = [str(version) for version in range(1, VERSION + 1)]
_ACCEPT_AGAIN = "run accept again"
_VERSION_LINE = re.compile(rb"""(?m)^["']?version["']? *: *["']?([^\s"'#]*)""")
# Our first two keys, with nothing but comments and merge markers before them.
_OPENING = re.compile(
    rb"(?:(?:#|[<=>|]{7}|---)[^\n]*\n|\s)*+version: \d+\s+(?:[<=>|]{7}[^\n]*\n)?floors:"
)


class NewerFormatError(EvalError):
    """A later release wrote the file, so this one must not replace it."""


def encode(baseline: Baseline, replacing: bytes = b"") -> bytes:
    """Return the baseline as YAML, with the line ends of the file that it is `replacing`."""
    document = {
        "version": baseline["version"],
        "floors": baseline["floors"],
        "commit": baseline["commit"],
        "findings": baseline["findings"],
        "games": {package: {"split": split} for package, split in baseline["splits"].items()},
    }
    text = HEADER + yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=2**20)
    if b"\r\n" in replacing:
        text = text.replace("\n", "\r\n")
    return text.encode()


def parse(data: bytes) -> Baseline:
    """Parse a baseline of any version that has been released."""
    reader = _BaselineReader()
    root = yaml_tree.parse(data, BASELINE_MEGABYTES, reader.problems)
    top = reader.section("the baseline", root)
    version = reader.text("version", top.get("version"))
    is_whole = {"floors", "games"} <= top.keys()
    is_unknown_version = version and version not in _VERSIONS
    if is_unknown_version and (is_whole or _looks_like_ours(data)):
        cause = f"unknown baseline version {version}"
        hint = "upgrade frameport-eval"
        raise NewerFormatError(Problem("error", "bad-baseline", cause, hint, line=1))
    if not version or not is_whole:
        hint = f"check the setting baseline, or {_ACCEPT_AGAIN}"
        raise error("bad-baseline", "this is not a whole baseline", hint, line=1)
    baseline = Baseline(
        version=int(version),
        floors=reader.floors(top["floors"]),
        commit=reader.commit(top.get("commit")),
        findings=reader.findings(top.get("findings")),
        splits=reader.splits(top["games"]),
    )
    errors = [problem for problem in reader.problems if problem.level == "error"]
    if errors:
        raise EvalError(*errors)
    return baseline


class _BaselineReader(Reader):
    """Reads each part of a baseline from its YAML node, and collects what is wrong with it."""

    def section(self, name: str, node: Node | None) -> dict[str, Node]:
        """Return the nodes of a mapping's values, by key."""
        return {key: value for key, (_, value) in self.mapping(name, node).items()}

    def refuse(self, node: Node, name: str) -> None:
        """Record an error for a part that has been edited out of shape."""
        cause = f"{name} is not as accept writes it"
        line = yaml_tree.line_of(node)
        self.problems.append(Problem("error", "bad-baseline", cause, _ACCEPT_AGAIN, line=line))

    def floors(self, node: Node) -> dict[str, float]:
        stored = self.section("floors", node)
        found = {}
        for name in ("exact_ratio", "f1"):
            value = self.setting(name, stored[name]) if name in stored else None
            if isinstance(value, int | float) and 0 <= value <= 1:
                found[name] = value
            else:
                cause = f"the floor {name} is not a number from 0 to 1"
                self.report("error", stored.get(name, node), cause, _ACCEPT_AGAIN)
        return found

    def commit(self, node: Node | None) -> str:
        commit = self.text("commit", node)
        if node and commit and not re.fullmatch(r"[0-9a-f]{40,64}", commit):
            self.refuse(node, "commit")
        return commit

    def splits(self, node: Node) -> dict[str, str]:
        found = {}
        for package, game in self.section("games", node).items():
            split = self.text("split", self.section(package, game).get("split"))
            if split in ("dev", "holdout"):
                found[package] = split
            elif split:  # version 2 also has the games with no recipe, and no split for them
                self.refuse(game, f"the split of {package}")
        return found

    def findings(self, node: Node | None) -> list[AcceptedFinding]:
        if isinstance(node, SequenceNode):
            return [self._finding(one) for one in node.value]
        if node:
            self.refuse(node, "findings")
        return []

    def _finding(self, node: Node) -> AcceptedFinding:
        fields = self.section("a finding", node)
        unnamed = self.text("without_recipe", fields.get("without_recipe"))
        is_number = re.fullmatch(r"[0-9]{1,9}", unnamed)
        if fields.keys() != AcceptedFinding.__required_keys__ or not is_number:
            self.refuse(node, "a finding")
        return AcceptedFinding(
            type=self.text("type", fields.get("type")),
            kind=self.text("kind", fields.get("kind")),
            item=self.text("item", fields.get("item")),
            value=self.text("value", fields.get("value")),
            games=list(self.names("games", fields.get("games"))),
            without_recipe=int(unnamed) if is_number else 0,
        )


def may_replace(data: bytes) -> bool:
    """Whether `accept` may overwrite this: a baseline, even a broken one, but not a newer one."""
    try:
        parse(data)
    except NewerFormatError:
        return False
    except EvalError:
        if not data.strip():
            return True
        versions = {version.decode("latin-1") for version in _VERSION_LINE.findall(data)}
        return _looks_like_ours(data) and versions.issubset(_VERSIONS)
    return True


def _looks_like_ours(data: bytes) -> bool:
    """Whether a file starts as a baseline does, even if it cannot be parsed."""
    start = data[:4096].removeprefix(codecs.BOM_UTF8)
    return start.startswith(_SIGNATURE.encode()) or bool(_OPENING.match(start))
