"""Runs under the checkout's interpreter, with the standard library only. The one file that imports frameport.

    worker.py SRC [BYTECODE]

A request is one line of JSON on standard input: {"do": name, "items": [...]}. Each item gets one line back,
{"ok": answer} or {"error": ...}, so the client knows which game a hang or a crash belongs to.
"""

import builtins
import dataclasses
import hashlib
import inspect
import io
import json
import marshal
import os
import queue
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from types import CodeType
from typing import IO, Any

Json = dict[str, Any]
USED: dict[str, int | None] = {}


class RefusedError(Exception):
    """The checkout cannot be evaluated, for a reason that needs no traceback."""


@cache
def frameport(name: str) -> Any:
    module = import_module(f"frameport.{name}")
    if not inside_checkout(module.__file__ or ""):
        raise RefusedError(f"frameport.{name} came from an installed copy, not from the checkout")
    return module


def inside_checkout(file: str) -> bool:
    return file.startswith(sys.argv[1] + os.sep)


def note_use(file: str) -> None:
    if file.startswith(os.path.dirname(sys.argv[1]) + os.sep) and file not in USED:
        USED[file] = os.stat(file).st_mtime_ns if os.path.exists(file) else None


def note_reads() -> None:
    """An audit hook would see more, but it is called for every id(), and so slows each deepcopy down."""
    usual = io.open

    def noting(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(file, str | os.PathLike) and "r" in mode:
            note_use(os.path.abspath(os.fsdecode(file)))
        return usual(file, mode, *args, **kwargs)

    builtins.open = io.open = noting


def compile_by_content(folder: str) -> None:
    """Python trusts a .pyc whose source has the same size and second. For the checkout, trust only equal content."""
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        if not inside_checkout(loader.path):
            return usual(loader, name)
        note_use(loader.path)
        source = loader.get_data(loader.path)
        if not folder:
            return loader.source_to_code(source, loader.path)
        key = MAGIC_NUMBER + bytes([sys.flags.optimize]) + os.fsencode(loader.path) + source
        file = Path(folder, name)
        with suppress(OSError):
            stored = file.read_bytes()
            if stored[:32] == hashlib.sha256(key + stored[32:]).digest():
                known: CodeType = marshal.loads(stored[32:])
                return known
        code = loader.source_to_code(source, loader.path)
        with suppress(OSError):
            compiled = marshal.dumps(code)
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(hashlib.sha256(key + compiled).digest() + compiled)
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


@cache
def rules() -> tuple[Any, Any]:
    """FramePort's `patches.base` and `recommend.engine`, cut off from the catalog."""
    # suggest(use_catalog=False) still looks a 32-bit Pico game up, which would leak the answer into the score.
    catalog = frameport("recommend.catalog")
    base, engine = frameport("patches.base"), frameport("recommend.engine")
    base.all_patches()
    if lookup := getattr(catalog, "lookup", None):
        for module_name, module in list(sys.modules.items()):
            if module_name.startswith("frameport."):
                for name in [name for name, value in vars(module).items() if value is lookup]:
                    setattr(module, name, lambda *args, **kwargs: None)
    if "use_catalog" not in inspect.signature(engine.suggest).parameters:
        raise RefusedError("its suggest() has no use_catalog, so it would copy its answers from the catalog")
    return base, engine


@cache
def patches() -> Json:
    return {patch.id: patch for patch in rules()[0].all_patches()}


@cache
def default_patches() -> list[Any]:
    return [patch for patch in patches().values() if patch.default_on]


def analysis_of(stored: Json) -> Any:
    return frameport("core.library").analysis_from_dict(stored)


def text(value: object) -> str:
    return str(value or "").encode("utf-8", "replace").decode()


def describe(_: None) -> Json:
    base, catalog = rules()[0], frameport("recommend.catalog")
    on_a32 = getattr(base, "works_on_a32", lambda patch: True)
    registry = {
        patch.id: {
            "category": patch.category,
            "default_on": bool(patch.default_on),
            "experimental": bool(getattr(patch, "experimental", False)),
            "strict": bool(getattr(patch, "strict", False)),
            "needs_vr": bool(getattr(patch, "needs_vr", True)),
            "works_on_a32": bool(on_a32(patch)),
            "toggled": patch.id in getattr(catalog, "TOGGLED_DEVICE", ()),
        }
        for patch in patches().values()
    }
    entry = getattr(catalog, "CatalogEntry", None)
    return {"registry": registry, "recipe_keys": entry and [field.name for field in dataclasses.fields(entry)]}


def analyser_version(_: None) -> Any:
    return getattr(frameport("analysis.detect"), "ANALYSIS_VERSION", None)


def for_game(patch: Any, analysis: Any) -> bool:
    base = rules()[0]
    return not hasattr(base, "for_game") or bool(base.for_game(patch, analysis))


def recommendation(patch: Any, analysis: Any) -> Any:
    found = patch.detect(analysis) if for_game(patch, analysis) else None
    return found if found is not None and found.recommended else None


def suggest(stored: Json) -> Json:
    analysis = analysis_of(stored)
    facts = {
        "only_32bit": bool(getattr(analysis, "only_32bit", False)),
        "flat": getattr(analysis, "vr_kind", "") == "none",
        "has_info_category": bool(getattr(analysis, "has_info_category", False)),
    }
    defaults = {p.id: found.params or {} for p in default_patches() if (found := recommendation(p, analysis))}
    recipe = rules()[1].suggest(analysis, use_catalog=False)
    picks = [patches()[name] for name in recipe.patches if name in patches() and not patches()[name].default_on]
    fits = {p.id: text(found.reason) for p in picks if (found := recommendation(p, analysis)) and p.applies(analysis)}
    got = {
        "patches": {name: params or {} for name, params in recipe.patches.items()},
        "alt": list(recipe.alt_patches),
        "use_alt": bool(recipe.use_alt),
        "unsupported": recipe.status == "unsupported",
        "overport": bool(getattr(recipe, "overport", True)),
    }
    explained = [p.id for p in picks] + [name for name in recipe.alt_patches if name in recipe.reasons]
    reasons = {"picks": {name: text(recipe.reasons.get(name)) for name in explained}, "fits": fits}
    return {"answer": {"got": got, "defaults": defaults, **facts}, "reasons": reasons}


def warnings(item: Json) -> Json:
    engine, recipe_class = rules()[1], frameport("core.models").Recipe
    analysis, want = analysis_of(item["analysis"]), item["recipe"]
    fields = {
        "use_alt": want["use_alt"],
        "status": item["status"],
        "as_is": item["as_is"],
        "overport": want["overport"],
    }
    fields = {name: value for name, value in fields.items() if name in parameters(recipe_class)}
    rest = [analysis] if len(parameters(engine.warnings)) > 1 else []
    found = {}
    for patch, params in item["additions"].items():
        with_patch = want["patches"] | {patch: params}
        recipe = recipe_class(analysis.package, patches=with_patch, alt_patches=list(want["alt"]), **fields)
        found[patch] = [text(warning) for warning in engine.warnings(recipe, *rest)]
    return found


@cache
def parameters(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def locate(name: str) -> Json:
    code = getattr(inspect.unwrap(patches()[name].detect), "__code__", None)
    return {"file": code.co_filename if code else "", "line": code.co_firstlineno if code else 0}


def trace(item: Json) -> Json:
    """Run one patch's rule on an analysis that notes what is read of it."""
    patch, stored = patches()[item["patch"]], item["analysis"]
    analysis = analysis_of(stored)
    ours = for_game(patch, analysis)
    reads = tracing().watch(analysis, stored)
    found = patch.detect(analysis) if ours else None
    applies = ours and bool(patch.applies(analysis))
    fires = found is not None and bool(found.recommended)
    reason = text(found.reason) if found is not None else ""
    return {"fires": fires, "applies": applies, "reason": reason, "facts": reads.facts(), "lacking": reads.lacking}


@cache
def tracing() -> Any:
    """The module beside this one. Their folder is kept off the path, where it could shadow FramePort's imports."""
    from importlib.util import module_from_spec, spec_from_file_location

    spec = spec_from_file_location("tracing", Path(__file__).with_name("tracing.py"))
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def scan(root: str) -> list[Json]:
    found = []
    for game in frameport("sources.quest_dump").scan(Path(root)):
        try:
            data_bytes = game.data_bytes()
        except OSError as unreadable:
            data_bytes = f"its data cannot be measured: {unreadable.strerror}"
        found.append({"name": game.name, "apk": str(game.apk), "data_bytes": data_bytes})
    return found


def analyse(game: Json) -> Json:
    analysis = frameport("analysis.detect").analyze(Path(game["apk"]), data_bytes=game["data_bytes"])
    return {"analysis": analysis.to_dict(), "analysis_version": analyser_version(None)}


def used(_: None) -> Json:
    """The checkout's files that have been imported or read so far, each with its modification time when it was."""
    return dict(USED)


JOBS: dict[str, Callable[[Any], Any]] = {
    job.__name__: job for job in (describe, analyser_version, suggest, warnings, locate, trace, scan, analyse, used)
}


def failure(raised: BaseException) -> Json:
    frames = [frame for frame in traceback.extract_tb(raised.__traceback__) if inside_checkout(frame.filename)]
    file, line = (frames[-1].filename, frames[-1].lineno) if frames else ("", 0)
    if isinstance(raised, SyntaxError) and raised.filename:
        file, line = raised.filename, raised.lineno
    missing = (raised.name or "") if isinstance(raised, ModuleNotFoundError) else ""
    return {
        "message": text(raised if isinstance(raised, RefusedError) else f"{type(raised).__name__}: {raised}"),
        "file": file,
        "line": line or 0,
        "dependency": bool(missing) and missing.partition(".")[0] != "frameport",
        "passing": isinstance(raised, ImportError | MemoryError) or getattr(raised, "errno", None) is not None,
    }


def requests(stream: IO[bytes]) -> Iterator[Json]:
    """Read ahead in a thread, so that this process ends with its client even while a rule hangs."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in stream:
            lines.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        yield json.loads(lines.get())


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the client decides what Ctrl-C means
    # Rules may print or read, so the conversation moves to private descriptors.
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.path.insert(0, sys.argv[1])
    compile_by_content("".join(sys.argv[2:]))
    note_reads()
    for request in requests(incoming):
        for item in request["items"]:
            try:
                # An analysis may hold NaN, but no answer that reaches a report may.
                reply = json.dumps({"ok": JOBS[request["do"]](item)}, allow_nan=request["do"] in ("analyse", "trace"))
            except BaseException as raised:  # a rule that calls sys.exit() is a rule that raised
                reply = json.dumps({"error": failure(raised)})
            sys.stderr.flush()
            try:
                replies.write(reply.encode() + b"\n")
                replies.flush()
            except OSError:
                os._exit(0)


if __name__ == "__main__":
    main()
