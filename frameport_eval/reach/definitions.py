"""A Python module as a list of definitions, without its comments, docstrings and layout."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from frameport_eval.core.worker.shared import digest

EVERYTHING = "*"  # stands for every name of a module, as in `import *`
SUPER = "super()"  # the name in a `Use` of an inherited member
_REGISTER = "register"  # FramePort's function that adds a patch to its registry, unchanged

# "invalid" is a whole module that is not valid Python.
Kind = Literal["function", "class", "import", "statement", "invalid"]


class Import(NamedTuple):
    """One name of an import statement."""

    level: int  # its leading dots
    module: str
    name: str  # that is taken from the module, or "" for the module itself

    @property
    def target(self) -> str:
        """Return the name by which to compare this import between commits.

        A name from a library includes its module. A name from FramePort does not, so that moving
        a definition to another module is no change.
        """
        is_library = not self.level and self.module.partition(".")[0] != "frameport"
        if is_library:
            return f"{self.module}.{self.name}"
        return self.name or self.module


class Use(NamedTuple):
    """A name that some code uses, such as `elf` with the attribute `add_needed`."""

    name: str
    attribute: str = ""


class Definition(NamedTuple):
    """A statement at the top of a module or of a class.

    A class's definition covers only its `class` line and the order of its fields. Each of its
    members is a separate definition.
    """

    name: str  # to show in reports
    line: int
    shape: str  # a digest of its syntax tree, with every string emptied
    defines: frozenset[str]  # the names that it sets or may change
    uses: frozenset[Use] = frozenset()
    imports: tuple[tuple[str, Import], ...] = ()  # each with the local name that it binds
    strings: tuple[str, ...] = ()
    owner: str = ""  # the class that it is a member of
    kind: Kind = "statement"


class Parser:
    """Parses modules. It caches each statement, since the versions of a file share most of them."""

    def __init__(self) -> None:
        self._seen: dict[tuple[bytes, int], Definition] = {}

    def parse(self, source: bytes) -> list[Definition]:
        """Return a module's definitions.

        A module that is not valid Python has a single one, which stands for every name.
        """
        try:
            body = ast.parse(source).body
            return list(_numbered(self._definitions(body, source.splitlines(), owner="")))
        except (SyntaxError, ValueError, RecursionError):
            everything = frozenset([EVERYTHING])
            return [Definition("the module", 1, digest(source), everything, kind="invalid")]

    def _definitions(
        self, body: list[ast.stmt], lines: list[bytes], owner: str
    ) -> Iterator[Definition]:
        """Yield the definitions in the body of a module, or of the class `owner`."""
        for statement in body:
            if _does_nothing(statement):
                continue
            if isinstance(statement, ast.Import | ast.ImportFrom):
                yield from _import_definitions(statement, owner)
            elif isinstance(statement, ast.ClassDef) and not owner:
                yield from self._definitions(statement.body, lines, owner=statement.name)
                yield from _decorator_definitions(statement)
                yield _class_definition(statement)
            else:
                definition = self._cached_definition(statement, lines)
                yield definition._replace(line=statement.lineno, owner=owner)

    def _cached_definition(self, statement: ast.stmt, lines: list[bytes]) -> Definition:
        """Return a statement's definition, cached by text and column. The caller sets its line."""
        decorators = getattr(statement, "decorator_list", [])
        first_line = min(node.lineno for node in (statement, *decorators))
        text = b"\n".join(lines[first_line - 1 : statement.end_lineno])
        key = (text, statement.col_offset)
        if key not in self._seen:
            self._seen[key] = _definition(statement)
        return self._seen[key]


def _numbered(definitions: Iterable[Definition]) -> Iterator[Definition]:
    """Number the statements that set or change each name, and add the number to their shapes.

    Swapping two such statements then counts as a change.
    """
    earlier: Counter[tuple[str, str]] = Counter()
    for definition in definitions:
        if definition.kind != "statement" or not definition.defines:
            yield definition
            continue
        key = (definition.owner, definition.name)
        yield definition._replace(shape=f"{definition.shape} {earlier[key]}")
        earlier[key] += 1


def _class_definition(statement: ast.ClassDef) -> Definition:
    """Return the definition of a class, less its members. This overwrites `statement.body`."""
    fields = [member.target for member in statement.body if isinstance(member, ast.AnnAssign)]
    # A dataclass or a NamedTuple takes its arguments in this order.
    statement.body = [ast.Expr(ast.Name(f".{ast.unparse(field)}")) for field in fields]
    return _definition(statement)._replace(kind="class")


def _decorator_definitions(statement: ast.ClassDef) -> Iterator[Definition]:
    """Yield each decorator of a class as a statement that may change that class."""
    for decorator in statement.decorator_list:
        if not _is_register(decorator):
            call = ast.copy_location(ast.Expr(decorator), decorator)
            yield _definition(call)._replace(
                name=statement.name, defines=frozenset([statement.name])
            )


def _is_register(function: ast.expr) -> bool:
    """Whether an expression is `register` or `base.register`."""
    match function:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name == _REGISTER
    return False


def _import_definitions(statement: ast.Import | ast.ImportFrom, owner: str) -> Iterator[Definition]:
    """Yield a definition for each name that a statement imports."""
    for name, imported in _imports(statement):
        yield Definition(
            name=name,
            line=statement.lineno,
            shape=digest(f"{name} {imported.target}".encode()),
            defines=frozenset([name]),
            imports=((name, imported),),
            owner=owner,
            kind="import",
        )


def _definition(statement: ast.stmt) -> Definition:
    """Return a statement's definition. The statement is stripped in place, by `_Reader`."""
    defines = list(dict.fromkeys(_names_defined(statement)))
    reader = _Reader()
    reader.visit(statement)
    imports = tuple(sorted(reader.imports))
    import_targets = [(name, imported.target) for name, imported in imports]
    is_function = isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef)
    return Definition(
        name=defines[0] if defines else "a statement",
        line=statement.lineno,
        shape=digest(ascii((ast.dump(statement), import_targets)).encode()),
        defines=frozenset(defines),
        uses=frozenset(reader.uses),
        imports=imports,
        strings=tuple(reader.strings),
        kind="function" if is_function else "statement",
    )


class _Reader(ast.NodeTransformer):
    """Collects the names that a statement uses, and moves its strings and imports out of it.

    It also drops what has no effect on a build: docstrings, annotations, `pass`, and the reason
    that a `Suggestion` gives.
    """

    def __init__(self) -> None:
        self.uses: set[Use] = set()
        self.imports: set[tuple[str, Import]] = set()
        self.strings: list[str] = []

    def visit_Name(self, node: ast.Name) -> ast.AST:
        self.uses.add(Use(node.id))
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        match node.value:
            case ast.Name(id=name):
                self.uses.add(Use(name, node.attr))
            case ast.Call(func=ast.Name(id="super")):
                self.uses.add(Use(SUPER, node.attr))
            case _:
                self.generic_visit(node)
        return node

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, str):
            return node
        self.strings.append(node.value)
        return ast.Constant("")

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if isinstance(node.func, ast.Name) and node.func.id == "Suggestion":
            node.args = [_without_prose(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = _without_prose(keyword.value)
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if _does_nothing(node) else self.generic_visit(node)

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_Import(self, node: ast.Import) -> None:
        self.imports.update(_imports(node))

    def visit_ImportFrom(self, node: ast.ImportFrom) -> None:
        self.imports.update(_imports(node))

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = ast.Constant(None)
        return self.generic_visit(node)


def _without_prose(argument: ast.expr) -> ast.expr:
    """Return an empty string in place of a string or an f-string, and any other argument as is."""
    match argument:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return ast.Constant("")
    return argument


def _does_nothing(statement: ast.stmt) -> bool:
    """Whether a statement is `pass`, a docstring or another bare constant."""
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Import]]:
    """Yield each name that an import statement binds, with what it stands for."""
    for alias in node.names:
        name = alias.asname or alias.name
        if isinstance(node, ast.ImportFrom):
            yield name, Import(node.level, node.module or "", alias.name)
        elif "." not in name:
            yield name, Import(0, alias.name, "")
        else:  # `import a.b.c` binds only `a`, so any use of `a` counts as using all of `a.b.c`
            yield name.partition(".")[0], Import(0, alias.name, EVERYTHING)


def _names_defined(node: ast.AST) -> Iterator[str]:
    """Yield the names that a statement sets, or may change as `TABLE.update()` does."""
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Import() | ast.ImportFrom():
            yield from (name for name, _ in _imports(node))
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            for target in targets:
                yield from _root_names(target)
        case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            yield from _root_names(target)
        case ast.Expr(value=ast.Call(func=function)) if _is_register(function):
            return
        case ast.Expr(value=ast.Call(func=function, args=arguments)):
            for argument in arguments:
                yield from _root_names(argument)
            if isinstance(function, ast.Attribute):  # a method may change its object
                yield from _root_names(function)
        case ast.Name(id=name, ctx=ast.Store()):  # as in `for` and `with`
            yield name
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _names_defined(child)


def _root_names(node: ast.expr) -> Iterator[str]:
    """Yield the name at the start of an expression such as `TABLE[key].append`."""
    match node:
        case ast.Name(id=name):
            yield name
        case ast.Attribute(value=inner) | ast.Subscript(value=inner) | ast.Starred(value=inner):
            yield from _root_names(inner)
        case ast.Call(func=ast.Attribute(value=inner)):
            yield from _root_names(inner)
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            for part in parts:
                yield from _root_names(part)
