"""Tips on giving a thing a name, and on doing without one."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from os.path import commonprefix
from typing import Any

from harness.shorten.pack.variables import find_variables
from harness.shorten.shave.patterns import build
from harness.shorten.shave.printer import text_of
from harness.shorten.shave.tips import tip
from harness.shorten.shave.tree import (
    Block,
    Path,
    Program,
    at,
    block,
    bound_names,
    changed,
    constant,
    is_closed,
    is_target,
    make,
    name,
    names_in,
    parse,
    places,
    replaced,
    substituted,
    uses,
    values_in,
)


def with_definition(program: Program, users: list[Path], definition: ast.stmt) -> Iterator[Program]:
    """With the statement put at the start of a block around the paths, or just before them."""
    shared: Path = tuple(commonprefix(users))
    for depth in range(len(shared) + 1):
        if isinstance(outer := at(program, shared[:depth]), Block):
            first = min(path[depth][1] or 0 for path in users)
            for index in {0, first}:
                inner = block(*outer.body[:index], definition, *outer.body[index:])
                yield replaced(program, shared[:depth], inner)


def _without(node: Block, index: int, target: ast.expr) -> list[ast.stmt]:
    """What is left of an assignment without this target."""
    statement: Any = node.body[index]
    others = [one for one in statement.targets if one is not target]
    return [changed(statement, targets=others)] if others else []


@tip(Block, ("a=2+3;print(a*2)", "print((2+3)*2)"))
def inline(node: Block, _: str) -> Iterator[Block]:
    """A value that is used once or twice may need no name."""
    for index, statement in enumerate(node.body):
        for target in statement.targets if isinstance(statement, ast.Assign) else ():
            if isinstance(target, ast.Name):
                values, kept = {target.id: vars(statement)["value"]}, _without(node, index, target)
                before, after = node.body[:index], node.body[index + 1 :]
                yield substituted(block(*before, *kept, *after), values)
                yield block(
                    *before, *kept, *substituted(block(*after[:1]), values).body, *after[1:]
                )
        if isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name):
            value = make(ast.BinOp, left=statement.target, op=statement.op, right=statement.value)
            rest = substituted(block(*node.body[index + 1 :]), {statement.target.id: value})
            yield block(*node.body[:index], *rest.body)


@tip(Block, ("def f(n):print(n);print(2)\nf(1)", "print(1);print(2)"))
def inline_function(node: Block, _: str) -> Iterator[Block]:
    """A function that is called in one place need not be defined."""
    for index, function in enumerate(node.body):
        match function:
            case ast.FunctionDef(title, arguments) if not is_closed(function):
                body = vars(function)["body"]
            case ast.Assign([ast.Name(title)], ast.Lambda(arguments, body)):
                pass
            case _:
                continue
        rest = block(*node.body[:index], *node.body[index + 1 :])
        for path in reversed(uses(rest, title)):
            if not isinstance(call := at(rest, path[:-1]), ast.Call) or path[-1][0] != "func":
                break
            given = dict(
                zip(
                    [one.arg for one in reversed(arguments.args)],
                    reversed(arguments.defaults),
                    strict=False,
                )
            )
            given |= zip([one.arg for one in arguments.args], call.args, strict=False)
            rest = _with_call_replaced(rest, path[:-1], substituted(body, given))
        else:
            yield rest


def _with_call_replaced(node: Block, call: Path, body: Block | ast.expr) -> Block:
    if not isinstance(body, Block):
        return replaced(node, call, body)
    depth = max(n for n in range(len(call)) if isinstance(at(node, call[:n]), Block)) + 1
    *steps, last = body.body or [build("return")]
    if not isinstance(last, ast.Return):
        return replaced(node, call[:depth], *body.body)
    caller = replaced(at(node, call[:depth]), call[depth:], last.value or constant(0))
    return replaced(node, call[:depth], *steps, caller)


@tip(Block, ("for i in 1,2:\n n=i*i\n if n>1:print(n)", "for i in 1,2:\n if(n:=i*i)>1:print(n)"))
def walrus(node: Block, _: str) -> Iterator[Block]:
    """`:=` assigns where the value is first used, and can save a line."""
    for index, statement in enumerate(node.body[:-1]):
        match statement:
            case ast.Assign([ast.Name() as target], value):
                pass
            case ast.AugAssign(ast.Name() as target, op, step):
                value = make(ast.BinOp, left=target, op=op, right=step)
            case _:
                continue
        rest = block(*node.body[index + 1 :])
        for path in [path for path in uses(rest, target.id) if not is_target(path)][:2]:
            assigned = replaced(rest, path, build("(V:=A)", V=target, A=value))
            yield block(*node.body[:index], *assigned.body)


@tip(Program, ("print(1);print(2);print(3)", "a=print;a(1);a(2);a(3)"))
def alias(program: Program, fresh: str) -> Iterator[Program]:
    """What is written several times can have a one-letter name."""
    alike: defaultdict[str, list[Path]] = defaultdict(list)
    for path, node in values_in(program):
        alike[text_of(node)].append(path)
    for _, node in places(program):
        match node:
            case ast.Assign([*_, ast.Name() as known], value) | ast.NamedExpr(known, value):
                for path in alike[text_of(value)] if len(text_of(value)) > 1 else ():
                    if at(program, path) is not value:
                        yield replaced(program, path, known)
    for text, paths in alike.items():
        if paths and (len(paths) - 1) * (len(text) - 1) >= 4:
            value, named = at(program, paths[0]), program
            for path in paths:
                named = replaced(named, path, name(fresh))
            yield from with_definition(named, paths, build("V=A", V=name(fresh), A=value))
            for path in paths[0], paths[-1]:
                yield replaced(named, path, build("(V:=A)", V=name(fresh), A=value))


@tip(Block, ("a=0;c=1;b=0;print(a,b,c)", "a=b=0;c=1;print(a,b,c)"))
def chain_assignments(node: Block, _: str) -> Iterator[Block]:
    """Names that start from one value can share one assignment."""
    assignments = [(n, one) for n, one in enumerate(node.body) if isinstance(one, ast.Assign)]
    for (i, first), (j, second) in combinations(assignments, 2):
        if text_of(first.value) == text_of(second.value):
            both = changed(first, targets=[*first.targets, *second.targets])
            before, between, after = node.body[:i], node.body[i + 1 : j], node.body[j + 1 :]
            yield block(*before, both, *between, *after)
            yield block(*before, *between, both, *after)


@tip(Program, ("total=1;print(total)", "a=1;print(a)"), sure=True)
def short_names(program: Program, _: str) -> Iterator[Program]:
    """One letter is enough for a name."""
    if all(len(one) == 1 for one in bound_names(program)):
        return
    # In what seems to be a script, its functions are renamed too. The hole may let them be.
    for sign in (b"", b"#print"):
        if template := find_variables(text_of(program).encode(errors="replace") + sign):
            text = template.fill(template.short_names()).decode(template.encoding)
            yield from filter(None, [parse(text)])


@tip(
    Program,
    ("import math;print(math.gcd(4,6),math.pi,math.e)", "from math import*;print(gcd(4,6),pi,e)"),
)
def import_star(program: Program, fresh: str) -> Iterator[Program]:
    """`from m import*` or `import m as x` spares the module's name, and imports can be joined."""
    imports = [
        (path, one) for path, one in places(program) if isinstance(one, ast.Import | ast.ImportFrom)
    ]
    for path, statement in imports:
        if isinstance(statement, ast.ImportFrom):
            starred = replaced(program, path, _import(f"from {statement.module} import*"))
            yield substituted(
                starred, {one.asname: name(one.name) for one in statement.names if one.asname}
            )
            owned = {
                one.asname or one.name: make(
                    ast.Attribute, value=name(statement.module or ""), attr=one.name
                )
                for one in statement.names
            }
            yield substituted(replaced(program, path, _import(f"import {statement.module}")), owned)
            continue
        for one in statement.names:
            others = [ast.unparse(other) for other in statement.names if other is not one]
            kept, own = (
                [_import(f"import {','.join(others)}")] if others else [],
                one.asname or one.name,
            )
            bare = program
            for use in reversed(uses(program, own)):
                if isinstance(attribute := at(program, use[:-1]), ast.Attribute):
                    bare = replaced(bare, use[:-1], name(attribute.attr))
            yield replaced(bare, path, *kept, _import(f"from {one.name} import*"))
            short = _import(f"import {','.join([*others, f'{one.name} as {fresh}'])}")
            yield replaced(substituted(program, {own: name(fresh)}), path, short)
    for (here, first), (there, second) in combinations(imports, 2):
        if isinstance(first, ast.Import) and isinstance(second, ast.Import):
            both = ast.Import([*first.names, *second.names])
            yield replaced(replaced(program, there), here, both)


def _import(text: str) -> ast.stmt:
    program = parse(text)
    return program.block.body[0] if program else ast.Pass()


@tip(Program, ("a=[]\nfor i in 1,2:a+=i*i,\nprint(*a,sep='\\n')", "for i in 1,2:print(i*i)"))
def print_as_you_go(program: Program, _: str) -> Iterator[Program]:
    """Print each item when it is found, rather than gathering them first."""
    for path, node in places(program):
        match node:
            case ast.Assign([ast.Name(variable)], ast.List([]) | ast.Constant("")):
                outer = at(program, path[:-1])
                users = [n for n, one in enumerate(outer.body) if variable in names_in(one)]
                rest = block(
                    *(one for n, one in enumerate(outer.body) if n not in (path[-1][1], users[-1]))
                )
                for use in reversed(uses(rest, variable)):
                    match at(rest, use[:-1]) if is_target(use) else None:
                        case ast.AugAssign(_, _, ast.List([item]) | ast.Tuple([item])):
                            printing = build("print(A)", A=item)
                        case ast.AugAssign(_, _, text):
                            printing = build("print(end=A)", A=text)
                        case _:
                            break
                    rest = replaced(rest, use[:-1], make(ast.Expr, value=printing))
                else:
                    yield replaced(program, path[:-1], rest)


@tip(Program, ("import re;a=1;print(2)", "print(2)"))
def drop_unused(program: Program, _: str) -> Iterator[Program]:
    """An import, or a name, that nothing uses can go."""
    used = {node.id for _, node in values_in(program) if isinstance(node, ast.Name)}
    for path, node in places(program):
        match node:
            case ast.Import(modules) | ast.ImportFrom(_, modules):
                kept = [one for one in modules if (one.asname or one.name).split(".")[0] in used]
                if len(kept) < len(modules):
                    yield replaced(program, path, *[changed(node, names=kept)] * bool(kept))
            case ast.Assign([ast.Name(title)], value) if title not in used:
                yield replaced(program, path)
                yield replaced(program, path, make(ast.Expr, value=value))
