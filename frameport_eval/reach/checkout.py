"""Reading the code of a checkout's patches and analyser."""

from collections.abc import Callable, Iterable, Mapping, Sequence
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

# What a task must declare to call `checkout_code`, `analyser_code` and `stored_parser`.
READING_CODE = needs(STORE)

_DETECT_MODULE = "frameport.analysis.detect"
# The modules that produce an analysis. The app adds the facts of `langpacks` to those of `detect`.
_ANALYSER_ROOTS = (_DETECT_MODULE, "frameport.analysis.langpacks")

Read = Callable[[str], bytes]  # is given a path from the checkout's root
Parse = Callable[[bytes], Sequence[Definition]]


def describe_patches(engine: Engine) -> Descriptions:
    """Ask the registry for each patch's classes and values."""
    found: Descriptions = engine.call("code.describe")
    return found


def checkout_code(job: Job, engine: Engine) -> CheckoutCode:
    """Return digests of the code of each patch and of the analyser, in an engine's checkout."""
    descriptions = describe_patches(engine)

    def find_code(shipped: Mapping[str, str], read: Read) -> CheckoutCode:
        artifacts = _artifact_digests(job, shipped, read)
        return read_code(descriptions, stored_parser(job), {**shipped, **artifacts}, read)

    return engine.derive(("code", descriptions), find_code)


def _artifact_digests(job: Job, shipped: Mapping[str, str], read: Read) -> dict[str, str]:
    """Digest the artifacts as `_digest_as_in_git` does. Each version of one is read only once."""
    store = job.get(STORE)
    digests = {}
    for path, raw_digest in shipped.items():
        if path.startswith(ARTIFACTS):
            key = ("artifact", job.get(TOOL), raw_digest)
            digests[path] = store.remember(key, partial(_digest_as_in_git, path, read))
    return digests


def analyser_code(job: Job, engine: Engine) -> AnalyserCode:
    """Return the analyser's part of `checkout_code`. The engine need not be able to run."""
    no_patches = Descriptions(patches={}, texts=[])
    find_code = partial(read_code, no_patches, stored_parser(job))
    return engine.derive(["analyser"], find_code).analyser


def stored_parser(job: Job) -> Parse:
    """Return a parser whose results are kept in the store."""
    store = job.get(STORE)
    parser = Parser()

    def parse(source: bytes) -> Sequence[Definition]:
        return store.remember(("module", job.get(TOOL), source), partial(parser.parse, source))

    return parse


def read_code(
    descriptions: Descriptions, parse: Parse, shipped: Mapping[str, str], read: Read
) -> CheckoutCode:
    """Find the code of each patch and of the analyser.

    `shipped` maps the path of each file that FramePort ships to a digest. Only the digests of the
    artifacts are used.
    """
    modules = Modules(shipped, lambda path: parse(read(path)))
    artifacts = {path: shipped[path] for path in shipped if path.startswith(ARTIFACTS)}
    reader = PatchReader(modules, artifacts, descriptions["texts"])
    patches = {}
    for name, patch in descriptions["patches"].items():
        rule = reader.rule(patch)
        action = reader.action(patch)
        patches[name] = PatchCode(rule, action, patch["revision"], patch["pins"])
    return CheckoutCode(_analyser_code(modules, shipped, read), patches, artifacts)


def _analyser_code(modules: Modules, shipped: Mapping[str, str], read: Read) -> AnalyserCode:
    """Digest the analyser's modules and data files, and the statements that it can reach."""
    in_folder = [path for path in shipped if path.startswith(f"{ANALYSER_FOLDER}/")]
    data_files = _file_digests([path for path in in_folder if not path.endswith(".py")], read)
    roots = []
    definitions = []
    for module in _ANALYSER_ROOTS:
        if path := modules.path_of(module):
            roots.append(path)
            in_module = modules.named(path, Use(EVERYTHING))
            # An import statement counts only where some code uses its name.
            definitions += [one for one in in_module if one.definition.kind != "import"]
    return AnalyserCode(
        files=_file_digests(modules.imported_files(roots), read) | data_files,
        reach=_digest(modules.reached(definitions), data_files),
        version=_version_digest(modules),
    )


def _file_digests(paths: Iterable[str], read: Read) -> dict[str, str]:
    return {path: _digest_as_in_git(path, read) for path in sorted(paths)}


def _digest_as_in_git(path: str, read: Read) -> str:
    """Digest a file. A text file gets Unix line ends first, since git may convert those."""
    data = read(path)
    is_binary = b"\0" in data
    return digest(data if is_binary else data.replace(b"\r\n", b"\n"))


def _version_digest(modules: Modules) -> str:
    """Digest the code that sets `ANALYSIS_VERSION`. Return "" if there is none."""
    path = modules.path_of(_DETECT_MODULE)
    if not path:
        return ""
    definitions = modules.reached(modules.named(path, Use("ANALYSIS_VERSION")))
    return _digest(definitions) if definitions else ""


def _digest(definitions: set[Located], *more: object) -> str:
    """Digest the definitions and any `more` values. Their files and lines make no difference."""
    contents = sorted((one.definition.shape, one.definition.strings) for one in definitions)
    return digest(ascii((contents, more)).encode())
