"""Tips on strings, and on the data that they can hold."""

import ast
import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from harness.shorten.shave.patterns import build
from harness.shorten.shave.printer import text_of
from harness.shorten.shave.rules.names import with_definition
from harness.shorten.shave.tips import tip
from harness.shorten.shave.tree import (
    Path,
    Program,
    at,
    changed,
    constant,
    make,
    name,
    replaced,
    values_in,
)

Part = str | tuple[ast.expr, str]  # text, or a value and its format

_PERCENT = re.compile(r"%(\d*(?:\.\d+)?[dsxXfoc%])")
_REPEATS_TRIED = 3
_LONGEST_TEXT = 3000


def _parts(node: Any) -> list[Part]:
    """The pieces that a string is put together from, however that is written."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.JoinedStr(values):
            return [part for value in values for part in _parts(value)]
        case ast.FormattedValue(value, -1, None) | ast.Call(ast.Name("str"), [value]):
            return _parts(value)
        case ast.FormattedValue(value, -1, ast.JoinedStr([ast.Constant(str(style))])):
            return [(value, style)]
        case ast.FormattedValue():
            return [(make(ast.JoinedStr, values=[node]), "")]
        case ast.BinOp(left, ast.Add(), right):
            parts = _parts(left) + _parts(right)
            return parts if any(isinstance(part, str) for part in parts) else [(node, "")]
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), given):
            values = [*given.elts] if isinstance(given, ast.Tuple) else [given]
            pieces = _PERCENT.split(text)
            if len(values) == len(pieces) // 2 - pieces[1::2].count("%"):
                return [
                    piece if n % 2 == 0 or piece == "%" else (values.pop(0), piece.rstrip("ds"))
                    for n, piece in enumerate(pieces)
                ]
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values, []):
            try:
                found: list[Part] = []
                for n, (before, key, form, _) in enumerate(string.Formatter().parse(text)):
                    found += (
                        [before] if key is None else [before, (values[int(key or n)], form or "")]
                    )
                return found
            except (ValueError, IndexError):
                pass
    return [(node, "")]


def _f_string(parts: list[Part], like: ast.AST) -> ast.expr:
    def piece(part: Part) -> ast.expr:
        if isinstance(part, str):
            return constant(part)
        style = make(ast.JoinedStr, values=[constant(part[1])]) if part[1] else None
        return make(ast.FormattedValue, value=part[0], conversion=-1, format_spec=style)

    quote = vars(like).get("quote", "'")
    if all(isinstance(part, str) for part in parts):
        return changed(constant("".join(map(str, parts))), quote=quote)
    return make(ast.JoinedStr, values=[piece(part) for part in parts if part], quote=quote)


def _percent(parts: list[Part]) -> ast.expr:
    values = [part[0] for part in parts if not isinstance(part, str)]
    text = "".join(
        part.replace("%", "%%")
        if isinstance(part, str)
        else f"%{part[1]}" + "ds"[not part[1]] * (not part[1][-1:].isalpha())
        for part in parts
    )
    given = values[0] if len(values) == 1 else make(ast.Tuple, elts=values)
    return make(ast.BinOp, left=constant(text), op=ast.Mod(), right=given)


def _simplest(parts: list[Part], like: ast.AST) -> ast.expr:
    match [part for part in parts if part]:
        case [(value, "")]:
            return value
    return _f_string(parts, like)


@tip(ast.expr, ("n=1;print('a'+str(n)+'b')", "n=1;print(f'a{n}b')"))
def string_formatting(node: ast.expr, _: str) -> Iterator[ast.expr]:
    """An f-string, `%` and `+` each win somewhere."""
    if not isinstance(node, ast.JoinedStr | ast.BinOp | ast.Call):
        return
    parts = [part for part in _parts(node) if part]
    if parts and parts != [(node, "")]:
        yield _f_string(parts, node)
        yield _percent(parts)
        for cut in {1, len(parts) - 1} - {0, len(parts)}:
            yield build("A+B", A=_simplest(parts[:cut], node), B=_simplest(parts[cut:], node))


@tip(ast.Call, ("n=1;print(f'{n} of {n}')", "n=1;print(n,'of',n)"))
def print_arguments(node: ast.Call, _: str) -> Iterator[ast.expr]:
    """`print` puts a space between its arguments, whatever their types."""
    if text_of(node.func) != "print" or any(isinstance(one, ast.Starred) for one in node.args):
        return
    for index, argument in enumerate(node.args):
        parts = _parts(argument)
        for n, part in enumerate(parts):
            for space in (
                {part.find(" "), part.rfind(" ")} & {0, len(part) - 1} - {-1}
                if isinstance(part, str)
                else ()
            ):
                halves = [*parts[:n], str(part)[:space]], [str(part)[space + 1 :], *parts[n + 1 :]]
                yield replaced(
                    node, (("args", index),), *(_simplest(half, argument) for half in halves)
                )
        if index:
            both = _f_string([*_parts(node.args[index - 1]), " ", *parts], argument)
            yield changed(node, args=[*node.args[: index - 1], both, *node.args[index + 1 :]])


@tip(ast.expr, ("print(*['ab','cd','ef','gh','ij','kl'])", "print(*'ab cd ef gh ij kl'.split())"))
def data_as_string(node: ast.expr, _: str) -> Iterator[ast.expr]:
    """A list of words, letters or small numbers is shorter as one string."""
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items) if all(
            isinstance(one, ast.Constant) for one in items
        ):
            values = [vars(one)["value"] for one in items]
        case ast.Call(
            ast.Attribute(ast.Constant(str(text)), "split"), [ast.Constant(str(mark))]
        ) if mark:
            values = text.split(mark)
        case _:
            return
    if values and all(type(value) is str for value in values):
        whole = "".join(values)
        yield constant(whole)
        yield build("S.split()", S=constant(" ".join(values)))
        for mark in [mark for mark in "|,;#" if mark not in whole][:1]:
            yield build("S.split(T)", S=constant(mark.join(values)), T=constant(mark))
    elif values and all(type(value) is int and 0 <= value < 127 for value in values):
        yield constant(bytes(values))
        yield constant("".join(map(str, values)))


@tip(ast.Constant, ("print('-----------')", "print('-'*11)"))
def repeat_strings(node: ast.Constant, _: str) -> Iterator[ast.expr]:
    """A run of the same text is a product."""
    text = node.value if isinstance(node.value, str) else ""
    for run in re.finditer(r"(?s)(.{1,12}?)\1+", text[:_LONGEST_TEXT]):
        if len(run[0]) - len(run[1]) > 2:
            whole = build("S*N", S=constant(run[1]), N=constant(len(run[0]) // len(run[1])))
            if before := text[: run.start()]:
                whole = build("S+A", S=constant(before), A=whole)
            yield (
                build("A+S", A=whole, S=constant(after)) if (after := text[run.end() :]) else whole
            )


@tip(
    Program,
    (
        "print('one little lamb, two little lambs, 3 little lambs')",
        "c=' little lamb';print(f'one{c}, two{c}s, 3{c}s')",
    ),
)
def share_text(program: Program, fresh: str) -> Iterator[Program]:
    """Text that recurs can be named, or put in by `replace`."""
    strings = {
        path: _parts(node)
        for path, node in values_in(program)
        if isinstance(node, ast.JoinedStr) or isinstance(vars(node).get("value"), str)
    }
    texts = [part for parts in strings.values() for part in parts if isinstance(part, str)]
    for shared in _recurring(texts):
        holders: list[Path] = [
            path
            for path, parts in strings.items()
            if any(isinstance(p, str) and shared in p for p in parts)
        ]
        named = program
        for path in reversed(holders):
            node = at(named, path)
            named = replaced(
                named, path, _simplest(_split(_parts(node), shared, (name(fresh), "")), node)
            )
        yield from with_definition(named, holders, build("V=S", V=name(fresh), S=constant(shared)))
        for mark in [mark for mark in "#@$^~" if mark not in "".join(texts)][:1]:
            for path in holders:
                marked = _f_string(_split(strings[path], shared, mark), at(program, path))
                yield replaced(
                    program,
                    path,
                    build("A.replace(S,T)", A=marked, S=constant(mark), T=constant(shared)),
                )


def _split(parts: list[Part], shared: str, between: Part) -> list[Part]:
    pieces: list[Part] = []
    for part in parts:
        if isinstance(part, str):
            pieces += [one for text in part.split(shared) for one in (between, text)][1:]
        else:
            pieces.append(part)
    return pieces


def _recurring(texts: list[str]) -> tuple[str, ...]:
    return _best_repeats("\0".join(texts)[:_LONGEST_TEXT])


@lru_cache(64)
def _best_repeats(text: str) -> tuple[str, ...]:
    """Each use costs three characters, and the definition five more than the text."""
    gains: dict[str, int] = {}
    starts, size = [*range(len(text))], 3
    while starts and size < 80:
        counts = Counter(text[start : start + size] for start in starts)
        starts = [
            n
            for n in starts
            if counts[piece := text[n : n + size]] > 1 and "\0" not in piece and len(piece) == size
        ]
        for piece in {text[start : start + size] for start in starts}:
            gains[piece] = text.count(piece) * (size - 3) - size - 5
        size += 1
    best: list[str] = []
    for piece in sorted(
        (piece for piece in gains if gains[piece] >= 0), key=lambda piece: (-gains[piece], piece)
    ):
        if len(best) < _REPEATS_TRIED and not any(piece in other for other in best):
            best.append(piece)
    return tuple(best)


@tip(Program, ("a='no';print(a.capitalize())", "a='no';print('N'+a[1:])"))
def write_the_capital(program: Program, _: str) -> Iterator[Program]:
    """Where the first letter is known, writing it is shorter than `capitalize`."""
    values = [*values_in(program)]
    texts = (vars(node).get("value") for _, node in values)
    letters = sorted(
        {text[:1].upper() for text in texts if isinstance(text, str) and text[:1].islower()}
    )
    for path, node in values:
        match node:
            case ast.Call(ast.Attribute(word, "capitalize" | "title"), []):
                for letter in letters:
                    yield replaced(program, path, build("S+A[1:]", S=constant(letter), A=word))
