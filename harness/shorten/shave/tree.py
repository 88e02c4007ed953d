"""Syntax trees that are never changed: an edit copies the path to it, and shares the rest."""

import ast
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeVar

from harness.shorten.pack import syntax

Node = TypeVar("Node", bound=ast.AST)
Path = tuple[tuple[str, int | None], ...]  # fields, each with the index if it is a list

_BLOCKS = ("body", "orelse", "finalbody")
_UNREAD = ("ctx", "kind", "type_comment", "type_params", "annotation", "returns", "is_async")
_LEAVES = (ast.operator, ast.cmpop, ast.boolop, ast.unaryop)
_OPEN_STATEMENTS = (
    *(ast.Assign, ast.AugAssign, ast.Delete, ast.Expr, ast.Return),
    *(ast.For, ast.FunctionDef, ast.If, ast.Try, ast.While),
)


class Block(ast.AST):
    _fields = __match_args__ = ("body",)
    body: list[ast.stmt]


class Program(ast.AST):
    _fields = __match_args__ = ("block",)
    block: Block


class Code(ast.expr):
    """The string of `exec("…"*n)`, so that tips reach inside it."""

    _fields = __match_args__ = ("block",)
    block: Block


FRAGMENTS = (ast.Starred, ast.Slice, ast.FormattedValue, Code)


def make(kind: type[Node], **values: object) -> Node:
    node = kind.__new__(kind)
    vars(node).update(values)
    return node


def block(*statements: ast.stmt) -> Block:
    return make(Block, body=[*statements])


def name(text: str) -> ast.Name:
    return make(ast.Name, id=text)


def constant(value: object) -> ast.expr:
    if type(value) is int and value < 0:
        return make(ast.UnaryOp, op=ast.USub(), operand=constant(-value))
    return make(ast.Constant, value=value)


def integer(node: object) -> int | None:
    match node:
        case ast.Constant(value) if type(value) is int:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(value)) if type(value) is int:
            return -value
    return None


def fields(node: ast.AST) -> list[str]:
    return [field for field in node._fields if field not in _UNREAD]


def changed(node: Node, **values: object) -> Node:
    own = vars(node)
    kept = {key: own[key] for key in (*fields(node), "quote") if key in own}
    return make(type(node), **kept | values)


def is_closed(node: ast.AST) -> bool:
    """Whether it is kept as it was parsed: a class, say, or an import."""
    if isinstance(node, ast.stmt):
        return not isinstance(node, _OPEN_STATEMENTS) or bool(vars(node).get("decorator_list"))
    return type(node).__name__ in ("Await", "TemplateStr")


def children(node: ast.AST) -> list[tuple[str, int | None, Any]]:
    own = vars(node)
    if "children" not in own:
        found: list[tuple[str, int | None, Any]] = []
        for field in () if is_closed(node) else fields(node):
            value = own.get(field)
            for index, item in enumerate(value) if type(value) is list else [(None, value)]:
                if isinstance(item, ast.AST) and not isinstance(item, _LEAVES):
                    found.append((field, index, item))
        own["children"] = found
    return list(own["children"])


def places(
    node: ast.AST, skip: Callable[[ast.AST], bool] = lambda _: False
) -> Iterator[tuple[Path, Any]]:
    """Every node and the path to it, each before what it holds."""
    pending: list[tuple[Path, ast.AST]] = [((), node)]
    while pending:
        path, node = pending.pop()
        if not skip(node):
            yield path, node
            pending += [((*path, (f, i)), child) for f, i, child in reversed(children(node))]


def at(node: Any, path: Path) -> Any:
    for field, index in path:
        node = getattr(node, field) if index is None else getattr(node, field)[index]
    return node


def replaced(node: Node, path: Path, *new: ast.AST | None) -> Node:
    """An item of a list may be replaced by any number of others."""
    if not path:
        return new[0]  # type: ignore[return-value]
    (field, index), rest = path[0], path[1:]
    if rest:
        new = (replaced(at(node, path[:1]), rest, *new),)
    if index is None:
        return changed(node, **{field: new[0]})
    items = getattr(node, field)
    return changed(node, **{field: [*items[:index], *new, *items[index + 1 :]]})


def is_target(path: Path) -> bool:
    """Whether what lies there is assigned to."""
    steps = [field for field, _ in path[-4:]]
    if steps[-2:] == ["elts", "value"]:  # as in *a,b=c
        steps.pop()
    return next((field for field in reversed(steps) if field != "elts"), "") in (
        "target",
        "targets",
    )


def values_in(node: ast.AST) -> Iterator[tuple[Path, ast.expr]]:
    """Each expression within it that could stand anywhere, and that is not assigned to."""
    for path, inner in places(node):
        is_whole = isinstance(inner, ast.expr) and not isinstance(inner, FRAGMENTS)
        if not (is_whole and path) or is_target(path) or path[-1][0] == "format_spec":
            continue
        if not isinstance(at(node, path[:-1]), ast.JoinedStr):
            yield path, inner


def bound_names(program: Program) -> Iterator[str]:
    for path, node in places(program):
        match node:
            case ast.arg(text) | ast.FunctionDef(text) | ast.ClassDef(text):
                yield text
            case ast.Name(text) if is_target(path):
                yield text


def names_in(node: ast.AST) -> frozenset[str]:
    own = vars(node)
    if "names_in" not in own:
        inner = (names_in(child) for *_, child in children(node))
        own["names_in"] = frozenset([node.id] if isinstance(node, ast.Name) else ()).union(*inner)
    return frozenset(own["names_in"])


def uses(node: ast.AST, variable: str) -> list[Path]:
    found = places(node, lambda inner: variable not in names_in(inner))
    return [path for path, inner in found if isinstance(inner, ast.Name)]


def substituted(node: Node, values: Mapping[str, ast.expr], targets: bool = False) -> Node:
    edits = [(path, value) for key, value in values.items() for path in uses(node, key)]
    for path, value in edits:
        if targets or not is_target(path):
            node = replaced(node, path, value)
    return node


def parse(text: str) -> Program | None:
    """Without annotations, and with two operands to each `and` and `or`."""
    module = syntax.parse(text)
    lines = text.encode(errors="replace").split(b"\n")
    return make(Program, block=block(*_adopt(module.body, lines))) if module else None


def _adopt(node: Any, lines: list[bytes]) -> Any:
    if isinstance(node, list):
        return [_adopt(item, lines) for item in node]
    if isinstance(node, ast.AnnAssign) and node.value:
        node = make(ast.Assign, targets=[node.target], value=node.value)
    if not isinstance(node, ast.AST) or isinstance(node, _LEAVES) or is_closed(node):
        return node
    values = {field: _adopt(getattr(node, field), lines) for field in fields(node)}
    for field in _BLOCKS:
        if isinstance(values.get(field), list):
            values[field] = block(*values[field])
    if isinstance(node, ast.Constant | ast.JoinedStr) and node.end_lineno:
        line, end = lines[min(node.end_lineno, len(lines)) - 1], node.end_col_offset or 0
        values["quote"] = '"' if line[end - 1 : end] == b'"' else "'"  # the golfer's own
    match new := make(type(node), **values):
        case ast.BoolOp(op, operands):
            return reduce(lambda a, b: make(ast.BoolOp, op=op, values=[a, b]), operands)
        case ast.Call(ast.Name("exec"), [ast.BinOp(left, ast.Mult(), right) as loop]):
            return changed(new, args=[changed(loop, left=_as_code(left), right=_as_code(right))])
    return new


def _as_code(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
        once, twice = parse(text), parse(text * 2)
        if once and twice and 2 * len(once.block.body) == len(twice.block.body) > 0:
            return make(Code, block=once.block)
    return node
