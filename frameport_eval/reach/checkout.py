"""Reading the code of a checkout's patches and analyser."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from frameport_eval.core.engine.engine import Engine
from frameport_eval.core.graph.declare import Job, needs
from frameport_eval.core.graph.services import STORE
from frameport_eval.core.graph.session import TOOL
from frameport_eval.core.settings.project import ANALYSER_FOLDER
from frameport_eval.core.system.files import digest

from .definitions import EVERYTHING, Definition, Parser, Use
from .model import ARTIFACTS, AnalyserCode, CheckoutCode, Descriptions, PatchCode
from .modules import Located, Modules
from .patches import PatchReader

READING_CODE = needs(STORE)

_DETECT = "frameport.analysis.detect"
_ANALYSER_ROOTS = (_DETECT, "frameport.analysis.langpacks")  # the app adds the second one's facts

Read = Callable[[str], bytes]  # is given a path from the checkout's root
Parse = Callable[[bytes], Sequence[Definition]]


def describe_patches(engine: Engine) -> Descriptions:
    found: Descriptions = engine.call("code.describe")
    return found


def checkout_code(job: Job, engine: Engine) -> CheckoutCode:
    """Return the code behind an engine. It needs `READING_CODE`."""
    descriptions = describe_patches(engine)
    return engine.derive(
        ("code", descriptions), partial(read_code, descriptions, stored_parser(job))
    )


def analyser_code(job: Job, engine: Engine) -> AnalyserCode:
    """Return the analyser's part of `checkout_code`, for which the engine need not be able to run."""
    no_patches = Descriptions(patches={}, texts=[])
    return engine.derive(["analyser"], partial(read_code, no_patches, stored_parser(job))).analyser


def stored_parser(job: Job) -> Parse:
    """Return a parser whose results are kept in the store."""
    store = job.get(STORE)
    parser = Parser()
    return lambda source: store.remember(
        ("module", job.get(TOOL), source), partial(parser.parse, source)
    )


def read_code(
    descriptions: Descriptions, parse: Parse, shipped: Mapping[str, str], read: Read
) -> CheckoutCode:
    """`shipped` has the checkout's paths, with the digests of those that are no modules."""
    modules = Modules(shipped, lambda path: parse(read(path)))
    artifacts = {path: shipped[path] for path in shipped if path.startswith(ARTIFACTS)}
    reader = PatchReader(modules, artifacts, descriptions["texts"])
    patches = {
        name: PatchCode(reader.rule(patch), reader.action(patch), patch["revision"], patch["pins"])
        for name, patch in descriptions["patches"].items()
    }
    return CheckoutCode(_analyser_code(modules, shipped, read), patches, artifacts)


def _analyser_code(modules: Modules, shipped: Mapping[str, str], read: Read) -> AnalyserCode:
    def file_digest(path: str) -> str:
        return digest(read(path).replace(b"\r\n", b"\n"))  # git may convert line ends

    in_folder = [path for path in shipped if path.startswith(f"{ANALYSER_FOLDER}/")]
    data = {path: file_digest(path) for path in sorted(in_folder) if not path.endswith(".py")}
    roots = [path for path in map(modules.path_of, _ANALYSER_ROOTS) if path]
    files = {path: file_digest(path) for path in sorted(modules.imported(roots))}
    reached = modules.reached(one for path in roots for one in modules.named(path, Use(EVERYTHING)))
    detect = modules.path_of(_DETECT)
    version = modules.reached(modules.named(detect, Use("ANALYSIS_VERSION"))) if detect else set()
    return AnalyserCode(files | data, _digest(reached, data), _digest(version) if version else "")


def _digest(reached: set[Located], *more: object) -> str:
    contents = sorted((one.definition.shape, one.definition.strings) for one in reached)
    return digest(ascii((contents, more)).encode())
