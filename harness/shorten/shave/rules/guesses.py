"""Blind edits. Few of them work, so each waits for its turn behind the named tips."""

import ast
from collections.abc import Iterator
from itertools import permutations, product
from typing import Any

from harness.shorten.shave.printer import text_of
from harness.shorten.shave.tips import tip
from harness.shorten.shave.tree import (
    FRAGMENTS,
    Block,
    Program,
    block,
    bound_names,
    changed,
    children,
    constant,
    integer,
    make,
    name,
    names_in,
    places,
    replaced,
    substituted,
    values_in,
)

_OPTIONAL = ("lower", "upper", "step", "format_spec", "type")
_LISTS = ("args", "keywords", "elts", "ifs", "generators", "targets", "defaults")
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Mod, ast.BitAnd, ast.BitOr, ast.BitXor)


def _variables(program: Program) -> list[str]:
    return [*dict.fromkeys(bound_names(program))]


@tip(ast.AST, ("a=1;b=2;print(a)", "a=1;print(a)"), cost=1)
def delete(node: Any, _: str) -> Iterator[ast.AST]:
    """A statement, an argument or a test turns out not to be needed."""
    for field, index, child in children(node):
        step = ((field, index),)
        if field in _OPTIONAL:
            yield replaced(node, step, None)
        elif isinstance(node, Block) or (field in _LISTS and index is not None):
            yield replaced(node, step)
            for _field, _index, inner in children(child):
                if isinstance(inner, Block) and inner.body:
                    yield replaced(node, step, *inner.body)
        elif isinstance(child, Block) and field == "orelse":
            yield replaced(node, step, block())
    if isinstance(node, ast.Compare) and len(node.ops) > 1:
        operands = [node.left, *node.comparators]
        for gone, link in product(range(len(operands)), range(len(node.ops))):
            if gone - link in (0, 1):
                left, *others = operands[:gone] + operands[gone + 1 :]
                ops = node.ops[:link] + node.ops[link + 1 :]
                yield changed(node, left=left, ops=ops, comparators=others)


@tip(ast.expr, ("print(abs(2))", "print(2)"), cost=1)
def keep_a_part(node: ast.expr, _: str) -> Iterator[ast.AST]:
    """A part of an expression does the work of the whole."""
    if not isinstance(node, (*FRAGMENTS, ast.Lambda)):
        yield from (
            inner for path, inner in values_in(node) if len(path) < 3 and path[-1][0] != "func"
        )


@tip(ast.Constant, ("print('a b '.split())", "print('a b'.split())"), cost=1)
def other_constant(node: ast.Constant, _: str) -> Iterator[ast.AST]:
    """A shorter number or string is good enough."""
    value = node.value
    if isinstance(value, str) and value:
        trimmed = value[1:], value[:-1], value.replace(" \n", "\n"), value.strip()
        yield from (changed(node, value=text) for text in trimmed)
    elif type(value) is int and value < 10**30:
        digits = len(str(value))
        nearby = [10 ** (digits - 1) - 1, value - 1, value + 1]
        yield from map(constant, nearby)
        if digits > 3:
            first, power = int(str(value)[0]), 10.0 ** (digits - 1)
            yield from map(constant, [first * power, (first + 1) * power])


@tip(ast.AST, ("print(5//4)", "print(5%4)"), cost=2)
def other_operator(node: Any, _: str) -> Iterator[ast.AST]:
    """Another operator gives the same result here."""
    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (changed(node, op=kind()) for kind in _ARITHMETIC)
    if isinstance(node, ast.AugAssign):
        yield make(ast.Assign, targets=[node.target], value=node.value)
    for index in range(len(node.ops) if isinstance(node, ast.Compare) else 0):
        for kind in ast.Lt, ast.Gt:
            yield changed(node, ops=[*node.ops[:index], kind(), *node.ops[index + 1 :]])
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        sides = {"left": node.left, "right": node.comparators[0]}
        yield from (make(ast.BinOp, op=kind(), **sides) for kind in (*_ARITHMETIC, ast.FloorDiv))


@tip(
    Program,
    ("for i in 1,2:\n a=3\n if i<a:print(i)", "a=3\nfor i in 1,2:\n if i<a:print(i)"),
    cost=1,
)
def move_statement(program: Program, _: str) -> Iterator[Program]:
    """In another place, a statement shares a line or needs less indentation."""
    for path, node in places(program):
        if isinstance(node, ast.stmt):
            rest, own = replaced(program, path), path[:-1]
            for there, other in places(rest, lambda inner: isinstance(inner, ast.expr)):
                is_near = there[: len(own)] == own or own[: len(there)] == there
                if isinstance(other, Block) and is_near:
                    for index in range(len(other.body) + 1):
                        yield replaced(
                            rest, there, block(*other.body[:index], node, *other.body[index:])
                        )


@tip(Program, ("a=1;print(a);b=1;print(b)", "a=1;print(a);print(a)"), cost=2)
def reuse_variable(program: Program, _: str) -> Iterator[Program]:
    """A variable that is already there can do a second job."""
    assignments = [(path, n) for path, n in places(program) if isinstance(n, ast.Assign)]
    for old, new in permutations(_variables(program), 2):
        for path, node in assignments:
            for index, target in enumerate(node.targets):
                if text_of(target) == old and len(text_of(node.value)) < 6:
                    where = (*path, ("targets", index)) if node.targets[1:] else path
                    yield substituted(replaced(program, where), {old: name(new)}, targets=True)


@tip(Program, ("a=10;print(a,10)", "a=10;print(a,a)"), cost=2)
def use_a_variable(program: Program, _: str) -> Iterator[Program]:
    """A variable or a digit has the value that is wanted."""
    atoms = [*map(name, _variables(program)), *map(constant, (0, 1, 2, 9))]
    for path, node in values_in(program):
        if 1 < len(text_of(node)) < 16 and path[-1][0] != "func":
            yield from (replaced(program, path, atom) for atom in atoms)


@tip(Program, ("a=3;print(a*2,a+a+a-a)", "a=3;print(a*2,a*2)"), cost=4)
def other_expression(program: Program, _: str) -> Iterator[Program]:
    """Another small expression has the same value."""
    values = [(path, node) for path, node in values_in(program) if path[-1][0] != "func"]
    others = {text_of(node): node for _, node in values if children(node)}
    for path, node in values:
        size, own = (
            len(text_of(node)),
            [*map(name, sorted(names_in(node) & {*_variables(program)}))][:2],
        )
        if size < 20:
            yield from (
                replaced(program, path, one) for text, one in others.items() if len(text) < size
            )
        if 3 < size < 12 and isinstance(node, ast.BinOp | ast.Compare | ast.UnaryOp):
            operands = [
                *own,
                *{text_of(n): n for _, n in values_in(node) if integer(n) is not None}.values(),
            ]
            for (left, right), kind in product(permutations(operands, 2), _ARITHMETIC):
                yield replaced(program, path, make(ast.BinOp, left=left, op=kind(), right=right))
