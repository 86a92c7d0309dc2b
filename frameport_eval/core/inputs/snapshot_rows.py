"""Check one row of a snapshot, and correct the values that have only one meaning."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import normalize

from frameport_eval.core.errors import Level
from frameport_eval.core.records import Analysis, Value
from frameport_eval.core.settings.parsers import SWITCHES

from . import json_limits

# FramePort checks the type of none of these, and a rule would take the text "false" for yes.
_SWITCH_FACTS = (
    "direct_vrapi",
    "has_info_category",
    "uses_glad_gl",
    "oculus_os_classes",
    "is_overport_output",
    "debuggable",
)
_TEXT_SWITCHES = ("true", "false", "True", "False", "TRUE", "FALSE")
_ENGINES = {"unity": "Unity", "unreal": "Unreal", "other": "Other"}
_ANALYSE_AGAIN = "analyse the game again, or delete its row"


class RowProblem(NamedTuple):
    """Something wrong with a row. After a warning the row can be used, and after an error not."""

    level: Level
    predicate: str  # the end of a sentence that starts with "the row X"
    hint: str


def check_and_correct(package: str, row: Value) -> list[RowProblem]:
    """Return the row's problems. A value with only one meaning is corrected in place."""
    analysis = row.get("analysis") if isinstance(row, dict) else None
    if not isinstance(analysis, dict):
        return [_unusable("has no analysis")]
    if not analysis:
        return [_unusable("has an empty analysis")]
    if json_limits.is_too_deep(row):
        return [_unusable(f"is nested more than {json_limits.MAX_DEPTH} deep")]
    return [
        *_check_names(package, analysis),
        *_check_extra(analysis),
        *_check_abis_case(analysis),
        *_check_engine(analysis),
        *_check_switches(analysis, _SWITCH_FACTS),
        *_check_whole_number(analysis, "unity_msaa_levels"),
        *_check_switches(row, ("converted",)),
        *_check_whole_number(row, "analysis_version"),
    ]


def whole_number(value: Value) -> int | None:
    """Return the value as an int if it is a whole number that is not negative or huge."""
    if isinstance(value, int | float) and 0 <= value < 2**31 and value % 1 == 0:
        return int(value)
    return None


def _unusable(predicate: str) -> RowProblem:
    return RowProblem("error", predicate, _ANALYSE_AGAIN)


def _check_names(package: str, analysis: Analysis) -> Iterator[RowProblem]:
    """Check the analysis's package, and its lists of libraries and ABIs."""
    if analysis.get("package") != package or not package.isprintable():
        predicate = f"holds the analysis of {analysis.get('package')!r}"
        yield RowProblem("error", predicate, "make the key and the package the same")
    for fact in ("libs", "abis"):
        names = analysis.get(fact)
        is_list_of_text = isinstance(names, list) and set(map(type, names)) <= {str}
        if not is_list_of_text:
            yield _unusable(f"has no list of names in {fact}")


def _check_extra(analysis: Analysis) -> Iterator[RowProblem]:
    extra = analysis.get("extra")
    if extra is None:
        return
    if not isinstance(extra, dict):
        yield _unusable("has an extra that is not an object")
        return
    quoted = [key for key, value in extra.items() if value in _TEXT_SWITCHES]
    for key in quoted:
        extra[key] = extra[key].lower() == "true"
    if quoted:
        predicate = f"has text for true or false in extra.{quoted[0]}"
        yield RowProblem("warning", predicate, "take the quotes off")


def _check_abis_case(analysis: Analysis) -> Iterator[RowProblem]:
    abis = analysis.get("abis")
    if not isinstance(abis, list):
        return
    in_lower_case = [str(abi).lower() for abi in abis]
    if abis != in_lower_case:
        analysis["abis"] = in_lower_case
        yield RowProblem("warning", "has capitals in abis", "write them in lower case")


def _check_engine(analysis: Analysis) -> Iterator[RowProblem]:
    if "engine" not in analysis:
        yield RowProblem("warning", "has no engine, so it counts as Other", _ANALYSE_AGAIN)
        return
    engine = analysis["engine"]
    if not isinstance(engine, str) or not engine.isprintable():
        yield _unusable("has an engine that is not a name")
        return
    simplified = normalize("NFKC", engine).strip(" .").lower()
    meant = _ENGINES.get(simplified, engine)
    if engine != meant:
        analysis["engine"] = meant
        yield RowProblem("warning", f"has the engine '{engine}', read as {meant}", f"write {meant}")


def _check_switches(record: dict[str, Value], names: tuple[str, ...]) -> Iterator[RowProblem]:
    for name in names:
        value = record.get(name)
        if value not in (None, True, False):
            meant = SWITCHES.get(str(value).strip().lower())
            yield _correct(record, name, meant, "true or false")


def _check_whole_number(record: dict[str, Value], name: str) -> Iterator[RowProblem]:
    value = record.get(name)
    if value is not None and whole_number(value) is None:
        text = str(value).strip()
        meant = int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None
        yield _correct(record, name, meant, "a whole number")


def _correct(record: dict[str, Value], name: str, meant: Value, expected: str) -> RowProblem:
    """Replace a value of the wrong type with `meant`, and return a warning.

    If `meant` is None, the value has no clear meaning, and the problem is an error.
    """
    predicate = f"has {record[name]!r} for {name}"
    record[name] = meant
    level: Level = "error" if meant is None else "warning"
    return RowProblem(level, predicate, f"write {expected}, without quotes")
