"""A Python module as a list of definitions, without its comments, docstrings and layout."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from frameport_eval.core.worker.shared import digest

EVERYTHING = "*"
SUPER = "super()"  # the name in a `Use` of an inherited member


class Import(NamedTuple):
    level: int  # its leading dots
    module: str
    name: str  # that is taken from the module, or "" for the module itself


class Use(NamedTuple):
    """A name that some code uses, such as `elf` with the attribute `add_needed`."""

    name: str
    attribute: str = ""


class Definition(NamedTuple):
    """A statement at the top of a module or of a class. A class's own is only its first line."""

    name: str  # for people
    line: int
    shape: str  # a digest of all but its strings
    defines: frozenset[str]  # the names that it sets or may change
    uses: frozenset[Use] = frozenset()
    imports: tuple[tuple[str, Import], ...] = ()  # each with the name that it gets
    strings: tuple[str, ...] = ()
    owner: str = ""  # the class that it is a member of
    is_function: bool = False


_Function = ast.FunctionDef | ast.AsyncFunctionDef


class Parser:
    """Parses modules. A statement that it has seen before costs nothing, which suits a history."""

    def __init__(self) -> None:
        self._seen: dict[tuple[bytes, int], Definition] = {}

    def parse(self, source: bytes) -> list[Definition]:
        """Return a module's definitions. One that is not valid Python defines everything."""
        try:
            return list(self._definitions(ast.parse(source).body, source.splitlines(), owner=""))
        except (SyntaxError, ValueError, RecursionError):
            return [Definition("the module", 1, digest(source), frozenset([EVERYTHING]))]

    def _definitions(
        self, body: list[ast.stmt], lines: list[bytes], owner: str
    ) -> Iterator[Definition]:
        for statement in body:
            if _is_only_text(statement):
                continue
            if isinstance(statement, ast.Import | ast.ImportFrom):
                for name, imported in _imports(statement):
                    shape = digest(f"{name} {imported.name or imported.module}".encode())
                    found = Definition(name, statement.lineno, shape, frozenset([name]))
                    yield found._replace(imports=((name, imported),), owner=owner)
            elif isinstance(statement, ast.ClassDef) and not owner:
                yield from self._definitions(statement.body, lines, owner=statement.name)
                statement.body = []
                yield _definition(statement)
            else:
                decorators = getattr(statement, "decorator_list", [])
                first = min(node.lineno for node in (statement, *decorators))
                key = b"\n".join(lines[first - 1 : statement.end_lineno]), statement.col_offset
                if key not in self._seen:
                    self._seen[key] = _definition(statement)
                yield self._seen[key]._replace(line=statement.lineno, owner=owner)


def _definition(statement: ast.stmt) -> Definition:
    defines = list(dict.fromkeys(_names_defined(statement)))
    reader = _Reader()
    reader.visit(statement)
    imports = tuple(sorted(reader.imports))
    names = [(name, imported.name or imported.module) for name, imported in imports]
    return Definition(
        name=defines[0] if defines else "a statement",
        line=statement.lineno,
        shape=digest(ascii((ast.dump(statement), names)).encode()),
        defines=frozenset(defines),
        uses=frozenset(reader.uses),
        imports=imports,
        strings=tuple(reader.strings),
        is_function=isinstance(statement, _Function),
    )


class _Reader(ast.NodeTransformer):
    """Takes the strings and imports out of a statement, and drops all that does not run."""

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
            for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
                if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                    argument.value = ""  # the reason is a text
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if _is_only_text(node) else self.generic_visit(node)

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


def _is_only_text(statement: ast.stmt) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Import]]:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, Import(node.level, node.module or "", alias.name)
        elif alias.asname or "." not in alias.name:
            yield alias.asname or alias.name, Import(0, alias.name, "")
        else:  # an attribute of `a` says nothing of what is used of `a.b.c`
            yield alias.name.partition(".")[0], Import(0, alias.name, EVERYTHING)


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
        case ast.Expr(value=ast.Call(func=function, args=arguments)):
            for changed in (
                *arguments,
                *([function] if isinstance(function, ast.Attribute) else []),
            ):
                yield from _root_names(changed)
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
