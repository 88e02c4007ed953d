"""Rewrites that are written as Python, such as `A==0 -> A<1`. tips.toml explains the notation."""

import ast
import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from harness.shorten.shave.printer import text_of
from harness.shorten.shave.tree import (
    Block,
    block,
    changed,
    children,
    constant,
    fields,
    integer,
    is_closed,
    make,
    name,
    parse,
    substituted,
)

Bindings = dict[str, Any]

_FITS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys("ABCDEF", lambda node: not isinstance(node, ast.Starred | ast.Slice)),
    **dict.fromkeys("UVW", lambda node: isinstance(node, ast.Name)),
    **dict.fromkeys("LMN", lambda node: integer(node) is not None),
    **dict.fromkeys("ST", lambda node: isinstance(node, ast.Constant) and type(node.value) is str),
}
_RUNS = {"G", "O", "P", "R", "X", "Y", "Z"}
_STAND_INS: set[object] = {
    *_FITS,
    *_RUNS,
    None,
    ast.Name,
    ast.Expr,
    ast.Starred,
    ast.keyword,
    ast.MatMult,
}
_STAND_INS |= {ast.arg, ast.Constant}  # of `*P` for parameters, and of a range's defaults
_OPPOSITES = {
    ast.Eq: ast.NotEq,
    ast.Lt: ast.GtE,
    ast.Gt: ast.LtE,
    ast.In: ast.NotIn,
    ast.Is: ast.IsNot,
}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}
_FOLDED: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_EXACT_LOGS = {2**power: power for power in range(1, 65)}


class _Unfit(Exception):
    """A result cannot be made from what was matched."""


class Rewrite:
    """`before -> after | another`. It takes a block unless all of these are expressions."""

    def __init__(self, line: str) -> None:
        before, _, after = line.replace("↵", "\n").partition(" -> ")
        texts = [before, *after.split(" | ")]
        shapes = [_parsed(text.strip()) for text in texts]
        is_expression = all(
            [*map(type, shape.body)] == [ast.Expr] and not text.rstrip().endswith(";")
            for shape, text in zip(shapes, texts, strict=True)
        )
        forms: list[Any] = [
            vars(shape.body[0])["value"] if is_expression else shape for shape in shapes
        ]
        self._before, *self._afters = forms
        self.kind: type = type(self._before)
        self._needs = _signs_in(self._before) - _STAND_INS

    def __call__(self, node: Any, fresh: str) -> Iterator[ast.AST]:
        if not self._needs <= _signs_in(node):
            return
        if not isinstance(node, Block):
            for found in _match(self._before, node, {"Q": name(fresh)}):
                yield from self._results(found)
            return
        for start in range(len(node.body)):
            for found, end in _match_run(self._before.body, node.body, start, {"Q": name(fresh)}):
                for middle in self._results(found):
                    yield block(*node.body[:start], *middle.body, *node.body[end:])

    def _results(self, found: Bindings) -> Iterator[Any]:
        for after in self._afters:
            try:
                yield _fill(after, found)
            except _Unfit:
                continue


def build(text: str, **parts: Any) -> Any:
    """An expression, or else one statement, from the same notation."""
    [statement] = _fill(_parsed(text), parts).body
    return statement.value if isinstance(statement, ast.Expr) else statement


def negation(node: ast.expr) -> ast.expr:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return operand
        case ast.Compare(_, [op], _):
            return changed(node, ops=[_OPPOSITES[type(op)]()])
        case ast.BoolOp(op, operands):
            other = ast.Or() if isinstance(op, ast.And) else ast.And()
            return changed(node, op=other, values=[*map(negation, operands)])
    return make(ast.UnaryOp, op=ast.Not(), operand=node)


@cache
def _parsed(text: str) -> Block:
    program = parse(text)
    assert program, f"{text!r} is not Python"
    return program.block


def _signs_in(node: ast.AST) -> frozenset[object]:
    """The kinds of node and the names within it. Most rewrites are ruled out by these alone."""
    own = vars(node)
    if "signs" not in own:
        ops = [own["op"]] if "op" in own else own.get("ops", [])
        here = frozenset([type(node), *map(type, ops), own.get("id") or own.get("attr")])
        own["signs"] = here.union(*(_signs_in(child) for *_, child in children(node)))
    signs: frozenset[object] = own["signs"]
    return signs


def _run_named(item: Any) -> str:
    """The letter, if this item of a list stands for any number of them."""
    match item:
        case ast.Expr(ast.Name(letter)) | ast.Starred(ast.Name(letter)) if letter in _RUNS:
            return letter
        case ast.keyword(None, ast.Name(letter)) | ast.comprehension(ast.Name(letter)) if (
            letter in _RUNS
        ):
            return letter
    return ""


def _match(pattern: Any, node: Any, found: Bindings) -> Iterator[Bindings]:
    kind = type(pattern)
    if kind is list:
        if type(node) is list:
            yield from (
                more for more, end in _match_run(pattern, node, 0, found) if end == len(node)
            )
    elif kind is ast.Name and pattern.id in _FITS:
        if pattern.id in found:
            if isinstance(node, ast.expr) and text_of(found[pattern.id]) == text_of(node):
                yield found
        elif isinstance(node, ast.expr) and _FITS[pattern.id](node):
            yield {**found, pattern.id: node}
    elif kind is ast.MatMult:
        if type(found.get("@", node)) is type(node):
            yield {**found, "@": node}
    elif kind is not type(node):
        return
    elif (
        kind is str and pattern in "UVW" and len(pattern) == 1
    ):  # a function's or a parameter's name
        yield from _match(name(pattern), name(node), found)
    elif kind is ast.arguments and pattern.vararg:
        yield {**found, pattern.vararg.arg: node}
    elif kind is ast.Constant or not isinstance(pattern, ast.AST):
        own, other = (getattr(one, "value", one) for one in (pattern, node))
        if own == other and type(own) is type(other):
            yield found
    else:
        if (
            isinstance(pattern, ast.Call)
            and len(pattern.args) == 3
            and text_of(pattern.func) == "range"
        ):
            node = _with_every_argument(node)
        matches = [found]
        for field in fields(pattern):
            own, other = getattr(pattern, field, None), getattr(node, field, None)
            if not (matches := [more for some in matches for more in _match(own, other, some)]):
                return
        yield from matches


def _match_run(
    patterns: Sequence[Any], items: Sequence[Any], start: int, found: Bindings
) -> Iterator[tuple[Bindings, int]]:
    """Each way to match the items from `start` on, and where that ends."""
    if not patterns:
        yield found, start
    elif letter := _run_named(patterns[0]):
        for end in range(start, len(items) + 1):
            yield from _match_run(patterns[1:], items, end, {**found, letter: items[start:end]})
    elif start < len(items):
        for more in _match(patterns[0], items[start], found):
            yield from _match_run(patterns[1:], items, start + 1, more)


def _with_every_argument(call: ast.Call) -> ast.Call:
    given = [*[constant(0)] * (len(call.args) == 1), *call.args]
    return changed(call, args=[*given, *[constant(1)] * (len(given) == 2)])


def _fill(template: Any, found: Bindings) -> Any:
    match template:
        case list():
            return [new for item in template for new in _fill_item(item, found)]
        case ast.Name(letter) if letter in found:
            return found[letter]
        case str() if template in found:
            return found[template].id
        case ast.MatMult():
            return found["@"]
        case ast.arguments(vararg=ast.arg(letter)):
            return found[letter]
        case ast.Call(ast.Name("NOT"), [operand]):
            return negation(_fill(operand, found))
        case ast.Call(ast.Name("WITH"), [subject], changes):
            return substituted(_fill(subject, found), _substitutes(changes, found))
        case ast.Call(ast.Name("K"), [formula]):
            return _calculated(formula, found)
        case ast.AST() if fields(template) and not (
            isinstance(template, ast.Constant) or is_closed(template)
        ):
            own = vars(template)
            return _tidied(changed(template, **{f: _fill(own[f], found) for f in fields(template)}))
    return template


def _fill_item(item: Any, found: Bindings) -> list[Any]:
    match item:
        case ast.Expr(ast.Call(ast.Name("WITH"), [ast.Name(letter)], changes)) if letter in _RUNS:
            return substituted(block(*found[letter]), _substitutes(changes, found)).body
    letter = _run_named(item)
    return list(found[letter]) if letter else [_fill(item, found)]


def _substitutes(changes: list[ast.keyword], found: Bindings) -> dict[str, ast.expr]:
    return {found[str(change.arg)].id: _fill(change.value, found) for change in changes}


def _calculated(formula: ast.expr, found: Bindings) -> ast.expr:
    """The formula is the table's own. Of the golfer's program it sees only numbers and strings."""
    values = {key: integer(found[key]) for key in "LMN" if key in found}
    values |= {key: found[key].value for key in "ST" if key in found}
    try:
        return constant(eval(text_of(formula), {"log2": _EXACT_LOGS.__getitem__, **values}))
    except (ArithmeticError, LookupError, ValueError):
        raise _Unfit from None


def _tidied(node: ast.AST) -> ast.AST:
    """Without the sums and the default arguments that a general rewrite spells out."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in _FOLDED:
            a, b, is_product = integer(left), integer(right), isinstance(op, ast.Mult)
            if a is not None and b is not None:
                return constant(_FOLDED[type(op)](a, b))
            if b == is_product:
                return left
            if a == is_product and not isinstance(op, ast.Sub):
                return right
            if b is not None and b < 0 and not is_product:
                return changed(
                    node, op=ast.Sub() if isinstance(op, ast.Add) else ast.Add(), right=constant(-b)
                )
        case ast.AugAssign(_, ast.Add(), step) if (b := integer(step)) and b < 0:
            return changed(node, op=ast.Sub(), value=constant(-b))
        case ast.Call(ast.Name("range"), [start, stop, step]) if integer(step) == 1:
            return _tidied(changed(node, args=[start, stop]))
        case ast.Call(ast.Name("range"), [start, stop]) if integer(start) == 0:
            return changed(node, args=[stop])
    return node
