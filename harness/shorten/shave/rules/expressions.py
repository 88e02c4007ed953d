"""Tips on comparisons, brackets and numbers."""

import ast
from collections.abc import Iterator
from itertools import product

from harness.shorten.shave.patterns import build
from harness.shorten.shave.printer import text_of
from harness.shorten.shave.tips import tip
from harness.shorten.shave.tree import changed, children, constant, integer, make, parse

_MIRRORS = {
    ast.Lt: ast.Gt,
    ast.Gt: ast.Lt,
    ast.LtE: ast.GtE,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
    ast.NotEq: ast.NotEq,
}
_POWERS = {
    base**power: (base, power)
    for power in range(3, 40)
    for base in range(2, 100)
    if base**power < 10**40
}

Chain = tuple[list[ast.expr], list[ast.cmpop]]


def _chains(node: ast.expr) -> Iterator[Chain]:
    """The test as a comparison, read from either end."""
    test: ast.Compare = node if isinstance(node, ast.Compare) else build("A>0", A=node)
    operands = [test.left, *test.comparators]
    yield operands, test.ops
    if all(type(op) in _MIRRORS for op in test.ops):
        yield operands[::-1], [_MIRRORS[type(op)]() for op in reversed(test.ops)]


def _linked(left: ast.expr, right: ast.expr) -> Iterator[ast.expr]:
    def comparison(operands: list[ast.expr], ops: list[ast.cmpop]) -> ast.expr:
        return make(ast.Compare, left=operands[0], ops=ops, comparators=operands[1:])

    for operands, ops in _chains(left):
        if not isinstance(right, ast.Compare):  # such as a call, which is then made or not
            yield comparison([*operands, right], [*ops, ast.Eq()])
            yield comparison([*operands, right], [*ops, ast.Lt()])
    for (first, first_ops), (second, second_ops) in product(_chains(left), _chains(right)):
        if text_of(first[-1]) == text_of(second[0]):
            yield comparison([*first, *second[1:]], [*first_ops, *second_ops])
            continue
        a, b = integer(first[-1]), integer(second[0])
        links = (
            [ast.Lt(), ast.Gt(), ast.NotEq()]
            if a is None or b is None
            else [ast.Lt() if a < b else ast.Gt()]
        )
        for link in links:
            yield comparison([*first, *second], [*first_ops, link, *second_ops])


@tip(ast.BoolOp, ("n=2;n>1and print(n)", "n=2;n>1==print(n)"))
def chain_comparisons(node: ast.BoolOp, _: str) -> Iterator[ast.expr]:
    """A chain of comparisons stops at the first that is false, as `and` does."""
    left, right = node.values
    if isinstance(node.op, ast.And):
        yield from _linked(left, right)
        if isinstance(left, ast.BoolOp) and isinstance(left.op, ast.And):
            yield from (
                changed(node, values=[left.values[0], one])
                for one in _linked(left.values[1], right)
            )


@tip(ast.expr, ("a=3;print(a*(a//1))", "a=3;print(a*a//1)"))
def drop_brackets(node: ast.expr, _: str) -> Iterator[ast.expr]:
    """Without its brackets, an expression groups differently but may come to the same."""
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare | ast.BoolOp | ast.IfExp):
        text = text_of(node)
        for inner in (text_of(child) for *_, child in children(node)):
            if f"({inner})" in text and (
                program := parse(text.replace(f"({inner})", f" {inner} ", 1).strip())
            ):
                yield from (one.value for one in program.block.body if isinstance(one, ast.Expr))


@tip(ast.expr, ("print(2<1000000)", "print(2<1e6)"))
def short_numbers(node: ast.expr, _: str) -> Iterator[ast.expr]:
    """A round number is shorter as `1e6`, `9**7` or `1<<20`."""
    match node:
        case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))) if (
            max(base, power) < 100
        ):
            yield constant(float(base**power))
            yield constant(base**power)
        case ast.Constant(float(value)) if value.is_integer():
            yield constant(int(value))
        case ast.Constant(int(value)) if 100 <= value < 10**40:
            yield constant(float(value))
            if value in _POWERS:
                yield build("M**N", M=constant(_POWERS[value][0]), N=constant(_POWERS[value][1]))
            if (zeros := (value & -value).bit_length() - 1) > 6:
                yield build("M<<N", M=constant(value >> zeros), N=constant(zeros))


@tip(ast.Call, ("for i in range(1,4):print(i)", "for i in 1,2,3:print(i)"))
def spell_out_range(node: ast.Call, _: str) -> Iterator[ast.expr]:
    """A few numbers are shorter as a tuple, or as bytes, than as a `range`."""
    bounds = [number for number in map(integer, node.args) if number is not None]
    if (
        text_of(node.func) == "range"
        and 0 < len(bounds) == len(node.args) < 4
        and bounds[2:] != [0]
    ):
        numbers = range(*bounds)[:12]
        if 0 < len(numbers) < 12:
            yield make(ast.Tuple, elts=[*map(constant, numbers)])
            if all(32 <= number < 127 for number in numbers):
                yield constant(bytes(numbers))


@tip(ast.Compare, ("print(1*(3 in[0,2,3,5,7]))", "print(1*(173>>3&1))"))
def bit_mask(node: ast.Compare, _: str) -> Iterator[ast.expr]:
    """A set of small numbers fits in the bits of one."""
    match node:
        case ast.Compare(
            left,
            [ast.In() | ast.NotIn() as op],
            [ast.List(items) | ast.Tuple(items) | ast.Set(items)],
        ):
            bits = {number for number in map(integer, items) if number in range(64)}
            if bits and len(bits) == len(items):
                mask = constant(sum(1 << (bit or 0) for bit in bits))
                yield build("N>>A&1" if isinstance(op, ast.In) else "~N>>A&1", N=mask, A=left)
