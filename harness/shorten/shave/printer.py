"""A tree as the shortest text that means it. Each node remembers its own."""

import ast
import re
from collections.abc import Iterable, Sequence
from typing import Any

from harness.shorten.pack.minify import (
    Statement,
    is_simple,
    minify,
    render,
    statements_in,
    would_merge,
)
from harness.shorten.shave.literals import HOLE, spelled, string
from harness.shorten.shave.tree import Block, Code, Program, is_closed, make

# How tightly each kind of expression binds.
_BARE, _TUPLE, _TEST, _OR, _AND, _NOT, _COMPARE, _BIT_OR = range(8)
_FACTOR, _POWER, _ATOM = 13, 14, 15
_BINARY = {
    ast.BitOr: ("|", 7), ast.BitXor: ("^", 8), ast.BitAnd: ("&", 9),
    ast.LShift: ("<<", 10), ast.RShift: (">>", 10), ast.Add: ("+", 11), ast.Sub: ("-", 11),
    ast.Mult: ("*", 12), ast.Div: ("/", 12), ast.FloorDiv: ("//", 12), ast.Mod: ("%", 12),
    ast.MatMult: ("@", 12), ast.Pow: ("**", _POWER),
}  # fmt: skip
_SIGNS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in",
    ast.Invert: "~", ast.USub: "-", ast.UAdd: "+",
}  # fmt: skip
_BRACKETS = {ast.List: "[]", ast.ListComp: "[]", ast.GeneratorExp: "()"}
_NUMBER = r"0x[\da-f]+|(?:\d+\.?\d*|\.\d+)(?:e-?\d+)?j?"
_LAST_WORD = re.compile(rf"(?:(?<![\w.])(?:{_NUMBER})|\w+)\Z")
_FIRST_WORD = re.compile(r"\w+")


class Unprintable(Exception):
    """An edit put a node where it cannot stand."""


def text_of(node: ast.AST) -> str:
    if isinstance(node, Program):
        node = node.block
    if isinstance(node, Block | ast.stmt):
        return render(_lines(node))
    return _printed(node)[0]


def _glue(*parts: str) -> str:
    text = previous = ""
    for part in filter(None, parts):
        first = _FIRST_WORD.match(part)
        last = first and _LAST_WORD.search(previous, max(0, len(previous) - 200))
        text += " " + part if first and last and would_merge(last[0], first[0]) else part
        previous = part
    return text


def _at(level: int, node: ast.AST | None) -> str:
    if node is None:
        return ""
    text, own = _printed(node)
    return f"({text})" if own < level else text


def _item(node: ast.AST) -> str:
    """Where `:=` needs no brackets."""
    return _at(_BARE if isinstance(node, ast.NamedExpr) else _TEST, node)


def _listed(nodes: Iterable[ast.AST]) -> str:
    return ",".join(map(_item, nodes))


def _printed(node: ast.AST) -> tuple[str, int]:
    own = vars(node)
    if "printed" not in own:
        own["printed"] = _operation(node) or (_atom(node), _ATOM)
    printed: tuple[str, int] = own["printed"]
    return printed


def _operation(node: Any) -> tuple[str, int] | None:
    match node:
        case ast.BinOp(left, op, right):
            sign, level = _BINARY[type(op)]
            sides = (_ATOM, _FACTOR) if level == _POWER else (level, level + 1)
            return _at(sides[0], left) + sign + _at(sides[1], right), level
        case ast.Compare(left, ops, others):
            parts = [_at(_BIT_OR, left)]
            for test, other in zip(ops, others, strict=True):
                parts += _SIGNS[type(test)], _at(_BIT_OR, other)
            return _glue(*parts), _COMPARE
        case ast.BoolOp(op, [left, right]):
            word, level = ("and", _AND) if isinstance(op, ast.And) else ("or", _OR)
            return _glue(_at(level, left), word, _at(level, right)), level
        case ast.UnaryOp(ast.Not(), operand):
            return _glue("not", _at(_NOT, operand)), _NOT
        case ast.UnaryOp(op, operand):
            return _SIGNS[type(op)] + _at(_FACTOR, operand), _FACTOR
        case ast.IfExp(test, then, other):
            return _glue(_at(_OR, then), "if", _at(_OR, test), "else", _at(_TEST, other)), _TEST
        case ast.Lambda(arguments, body):
            return _glue("lambda", text_of(arguments), ":", _at(_TEST, body)), _TEST
        case ast.Tuple(items) if items:
            return ",".join(_at(_TEST, item) for item in items) + "," * (len(items) == 1), _TUPLE
        case ast.NamedExpr(target, value):
            return f"{text_of(target)}:={_at(_TEST, value)}", _BARE
        case ast.Yield(value):
            return _glue("yield", _at(_TUPLE, value)), _BARE
        case ast.YieldFrom(value):
            return _glue("yield from", _at(_TEST, value)), _BARE
    return (_minified(node), _BARE) if is_closed(node) else None


def _atom(node: Any) -> str:
    opening, closing = [*_BRACKETS.get(type(node), "{}")]
    match node:
        case ast.Name(text) | ast.arg(text):
            return text
        case ast.Constant(value):
            return spelled(value, vars(node).get("quote", "'"))
        case ast.Call(function, [ast.GeneratorExp() as only], []):
            return _at(_ATOM, function) + text_of(only)
        case ast.Call(function, arguments, keywords):
            return f"{_at(_ATOM, function)}({_listed([*arguments, *keywords])})"
        case ast.Subscript(value, index):
            inside = text_of(index) if isinstance(index, ast.Tuple) else _item(index)
            return f"{_at(_ATOM, value)}[{inside}]"
        case ast.Slice(start, stop, step):
            return f"{_at(_TEST, start)}:{_at(_TEST, stop)}" + ":" * bool(step) + _at(_TEST, step)
        case ast.Attribute(value, attribute):
            return (owner := _at(_ATOM, value)) + " " * owner.isdigit() + "." + attribute
        case ast.Starred(value):
            return "*" + _at(_BIT_OR, value)
        case ast.keyword(key, value):
            return (f"{key}=" if key else "**") + _at(_TEST, value)
        case ast.Tuple():
            return "()"
        case ast.List(items) | ast.Set(items):
            return opening + _listed(items) + closing
        case ast.Dict(keys, values):
            pairs = zip(keys, values, strict=True)
            entries = (
                f"{_at(_TEST, k)}:{_at(_TEST, v)}" if k else "**" + _at(_BIT_OR, v)
                for k, v in pairs
            )
            return "{" + ",".join(entries) + "}"
        case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
            return _glue(opening, _item(item), *map(text_of, loops), closing)
        case ast.DictComp(key, value, loops):
            return _glue("{", _at(_TEST, key), ":", _at(_TEST, value), *map(text_of, loops), "}")
        case ast.comprehension(target, source, tests):
            filters = (part for test in tests for part in ("if", _at(_OR, test)))
            return _glue("for", _at(_TUPLE, target), "in", _at(_OR, source), *filters)
        case ast.JoinedStr():
            expressions: list[str] = []
            text = _template(node, expressions)
            plain = text if expressions else text.replace("{{", "{").replace("}}", "}")
            return string(plain, expressions, vars(node).get("quote", "'"))
        case ast.arguments():
            return _parameters(node)
        case Code(body):
            return string(text_of(body) + ";\n"[not all(map(is_simple, _lines(body)))], [], '"')
    raise Unprintable


def _template(node: Any, expressions: list[str]) -> str:
    """An f-string's text. Its expressions are added to the list."""
    match node:
        case ast.Constant(value) if isinstance(value, str | int):
            return str(value).replace("{", "{{").replace("}", "}}")
        case ast.JoinedStr(parts):
            return "".join(_template(part, expressions) for part in parts)
        case ast.FormattedValue(ast.JoinedStr() | ast.Constant(str() | int()) as inner, -1, None):
            return _template(inner, expressions)
        case ast.FormattedValue(value, conversion, style):
            text = _at(_ATOM if isinstance(value, ast.Lambda) else _TUPLE, value)
            expressions.append(" " * text.startswith("{") + text)
            after = f"!{chr(conversion)}" if conversion > 0 else ""
            return "{" + HOLE + after + (f":{_template(style, expressions)}" if style else "") + "}"
    return _template(
        make(ast.FormattedValue, value=node, conversion=-1, format_spec=None), expressions
    )


def _parameters(node: ast.arguments) -> str:
    def given(names: Sequence[ast.arg], defaults: Sequence[ast.expr | None]) -> list[str]:
        padded = [*[None] * (len(names) - len(defaults)), *defaults]
        return [n.arg + "=" * bool(d) + _at(_TEST, d) for n, d in zip(names, padded, strict=False)]

    parts = given([*node.posonlyargs, *node.args], node.defaults)
    if node.posonlyargs:
        parts.insert(len(node.posonlyargs), "/")
    if node.vararg or node.kwonlyargs:
        parts += ["*" + _at(_ATOM, node.vararg), *given(node.kwonlyargs, node.kw_defaults)]
    return ",".join([*parts, *["**" + _at(_ATOM, node.kwarg)] * bool(node.kwarg)])


def _lines(node: Any) -> list[Statement]:
    own = vars(node)
    if "lines" not in own:
        if isinstance(node, Block):
            own["lines"] = [line for statement in node.body for line in _lines(statement)]
        elif is_closed(node):
            own["lines"] = statements_in(_minified(node))
        else:
            own["lines"] = _compound(node) or [Statement([_simple(node)], [])]
    lines: list[Statement] = own["lines"]
    return lines


def _simple(node: Any) -> str:
    match node:
        case ast.Expr(value):
            return _at(_TUPLE if isinstance(value, ast.NamedExpr) else _BARE, value)
        case ast.Assign(targets, value):
            return "=".join(_at(_TUPLE, part) for part in (*targets, value))
        case ast.AugAssign(target, op, value):
            return f"{text_of(target)}{_BINARY[type(op)][0]}={_at(_TUPLE, value)}"
        case ast.Return(value):
            return _glue("return", _at(_TUPLE, value))
        case ast.Delete(targets):
            return _glue("del", _listed(targets))
    raise Unprintable


def _compound(node: Any) -> list[Statement]:
    def clause(word: str, rest: str, body: Block) -> list[Statement]:
        return [Statement([word, rest + ":"], _lines(body) or [Statement(["0"], [])])]

    def optional(word: str, body: Block) -> list[Statement]:
        return clause(word, "", body) if body.body else []

    match node:
        case ast.For():
            loop = _glue(_at(_TUPLE, node.target), "in", _at(_TUPLE, node.iter))
            return clause("for", loop, _block(node.body)) + optional("else", _block(node.orelse))
        case ast.While(test):
            return clause("while", _item(test), _block(node.body)) + optional(
                "else", _block(node.orelse)
            )
        case ast.If(test):
            lines, others = clause("if", _item(test), _block(node.body)), _block(node.orelse)
            if [*map(type, others.body)] == [ast.If]:
                (tokens, inner), *rest = _lines(others)
                return [*lines, Statement(["elif", *tokens[1:]], inner), *rest]
            return lines + optional("else", others)
        case ast.FunctionDef(title, arguments):
            return clause("def", f"{title}({text_of(arguments)})", _block(node.body))
        case ast.Try():
            lines = clause("try", "", _block(node.body))
            for handler in node.handlers:
                named = ("as", handler.name) if handler.name else ()
                lines += clause(
                    "except", _glue(_at(_TEST, handler.type), *named), _block(handler.body)
                )
            return (
                lines
                + optional("else", _block(node.orelse))
                + optional("finally", _block(node.finalbody))
            )
    return []


def _block(body: Any) -> Block:
    """The standard library's types say that it is a list."""
    assert isinstance(body, Block)
    return body


def _minified(node: ast.AST) -> str:
    text = ast.unparse(node)
    return (text == "pass" and "0") or (minify(text.encode()) or text.encode()).decode() or text
