"""A commit's recipes and analyses, found as its own settings say."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from frameport_eval.core.engine.client import EngineError
from frameport_eval.core.engine.worker.probes import probe
from frameport_eval.core.errors import EvalError, Problem, error, has_errors
from frameport_eval.core.git.client import SUBMODULE, Git
from frameport_eval.core.git.tree import UnavailableError
from frameport_eval.core.graph.job import Job
from frameport_eval.core.graph.past_code import PastCode, PastCommit
from frameport_eval.core.inputs import catalog, snapshot, source
from frameport_eval.core.records import Texts
from frameport_eval.core.settings.project import ANALYSER_FOLDER, CATALOG_FOLDER, RECIPE_MEGABYTES, SOURCE
from frameport_eval.core.settings.resolution import stored_values
from frameport_eval.core.system.files import UnreadableError, read_limited, read_optional
from frameport_eval.snapshot import dumps
from frameport_eval.snapshot.tasks import APKS, dumps_analyser

from . import analyser
from .model import Origin
from .references import TYPED


class Recipes(NamedTuple):
    folder: Path  # as it is in the user's checkout
    loaded: catalog.Catalog
    texts: Texts  # by file name


class FoundRows(NamedTuple):
    origin: Origin
    rows: snapshot.Rows
    problems: list[Problem]
    file: Path | None = None  # the snapshot that the commit holds


def own_settings(job: Job, past: PastCommit) -> dict[str, Any]:
    """Load the commit's settings file, less what the command line overrules."""
    data = read_optional(past.export.read(job.settings.file), 1)
    try:
        values = stored_values(data, job.settings.file) if data else {}
    except EvalError as failure:
        raise past.cannot_run(failure, transient=False) from None
    typed = set(job.fact(TYPED))
    if typed & {"snapshot", "dumps"}:
        typed.add("snapshot")
    return {name: value for name, value in values.items() if name == "catalog" or name not in typed}


def require_submodules(past: PastCommit, path: Path) -> None:
    """Raise if a submodule that holds this path cannot be had at the commit that is recorded."""
    tree = past.export.tree
    for folder in (*reversed(path.parents), path):
        name = tree.path_of(folder)
        if name and tree.mode(name) == SUBMODULE and not tree.open_submodule(name):
            cause = f"the submodule {name}, which {tree.commit[:8]} records, is not cloned"
            raise UnavailableError(Problem("error", "git", cause, "run git submodule update --init"))


def recipes(job: Job, past: PastCommit, own: dict[str, Any]) -> Recipes:
    """Load the commit's recipes from the first catalog folder that has any, so that a moved one is followed."""

    @cache
    def read(path: str) -> bytes:
        return read_limited(past.export.read(Path(path)), RECIPE_MEGABYTES)

    def is_readable(path: str) -> bool:
        with suppress(UnreadableError):
            return read(path) is not None
        return False

    settings = job.settings
    folders = [own.get("catalog", settings.checkout / CATALOG_FOLDER), settings.catalog]
    if "catalog" in job.fact(TYPED):
        folders.reverse()
    for named in folders:
        require_submodules(past, named / "games")
        folder = named / "games" if past.export.read(named / "games").is_dir() else named
        listed = catalog.recipe_paths(past.export.read(folder))
        if listed:
            paths = [str(folder / os.path.basename(path)) for path in listed]
            texts = catalog.as_texts((path, read(path)) for path in paths if is_readable(path))
            return Recipes(folder, catalog.load(folder, paths, read), texts)
    return Recipes(folders[0], catalog.load(folders[0], [], read), {})


def analyses(job: Job, past: PastCommit, own: dict[str, Any]) -> FoundRows:
    """Load the commit's analyses: from a snapshot that it holds, else from the dumps, else from the shared file."""
    settings = job.settings
    for file in filter(None, (own.get("snapshot"), settings.snapshot)):
        require_submodules(past, file)
        if past.export.tree.holds(file) and past.export.read(file).exists():
            return _committed(past, file)
    if settings.dumps:
        return _analysed(job, past)
    if not (shared := settings.snapshot):
        return FoundRows("none", {}, [])
    # Only a judged commit is the first to read it in a run, and so may wait for its writer.
    found = snapshot.parse_when_complete(
        shared, lambda: job.read_found(shared, snapshot.MEGABYTES, bool(settings.head))
    )
    if has_errors(found.problems):
        raise EvalError(*found.problems)
    return FoundRows("file", found.rows, found.problems)


def _committed(past: PastCommit, file: Path) -> FoundRows:
    try:
        found = snapshot.load(file, lambda: read_limited(past.export.read(file), snapshot.MEGABYTES))
        if has_errors(found.problems):
            raise EvalError(*(problem for problem in found.problems if problem.level == "error"))
    except UnavailableError:
        raise
    except EvalError as failure:
        raise past.cannot_run(failure, transient=False) from None
    return FoundRows("commit", found.rows, found.problems, file)


def _analysed(job: Job, past: PastCommit) -> FoundRows:
    """Analyse the dumps: today's scanner finds the APKs, and the commit's own analyser reads them."""
    scan = job.fact(APKS)
    with past.engine() as worker:
        facts = worker.ask("dumps.data_facts", {apk.path: apk.data_folder for apk in scan.apks})
    scan = scan._replace(apks=[apk._replace(facts=facts[apk.path]) for apk in scan.apks])
    files = {
        str(file): probe("content", str(past.export.read_unfiltered(file))) for file in _analyser_folder(job, past)
    }
    own = dumps_analyser(job, files)._replace(
        launch=past.launch(),
        reads_unchanged=past.reads_unchanged,
        depend_on=past.depend_on,
        real_path=lambda path: "" if past.export.root.is_relative_to(path) else str(past.export.real(path) or path),
    )
    try:
        rows, problems, transient = dumps.analyse(scan, own)
    except EngineError as failure:
        raise past.cannot_run(failure, failure.transient) from None
    job.transient |= transient
    if not rows:
        raise past.cannot_run(error("cannot-run", "its analyser can read no APK", "fix the analyser"), transient)
    return FoundRows("dumps", rows, problems)


def _analyser_folder(job: Job, past: PastCommit) -> list[Path]:
    folder = job.settings.checkout / ANALYSER_FOLDER
    files = past.export.files_below(folder)
    return [file for file in files if not any(map(source.is_litter, file.relative_to(folder).parts))]


def analyser_files(job: Job, past: PastCommit) -> dict[str, str]:
    data = (file for file in _analyser_folder(job, past) if file.suffix != ".py")
    return analyser.files(past.read, [file.relative_to(job.settings.checkout).as_posix() for file in data])


def analyser_that_made_snapshot(job: Job, code: PastCode, past: PastCommit, file: Path) -> dict[str, str]:
    """Return the analyser's files at the commit that last changed a snapshot. Moving the file does not count."""
    tree = past.export.tree
    path = tree.path_of(file) or ""
    search = ("-1", "--follow", "-M100%", "--diff-filter=AM", tree.commit, "--", tree.opaque_parent(path) or path)
    changed = Git(Path(tree.state.top)).commits(*search)
    if not changed or changed[0]["commit"] == tree.commit:
        return analyser_files(job, past)
    with code.exported(code.tree(changed[0]["commit"])) as then:
        return analyser_files(job, then)


def require_source(job: Job, past: PastCommit) -> None:
    folder = job.settings.checkout / SOURCE
    require_submodules(past, folder)
    if not past.export.read(folder).is_dir():
        raise past.cannot_run(
            error("cannot-run", f"the commit has no {SOURCE}", "choose another revision"), transient=False
        )
