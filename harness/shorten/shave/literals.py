"""The shortest spelling of a constant."""

import math
import re
from decimal import Decimal

from harness.shorten.pack.literals import QUOTES, quoted

HOLE = "\U0010fffe"  # stands for an expression in an f-string's text

_SWAP_QUOTES = str.maketrans("'\"", "\"'")


def spelled(value: object, quote: str) -> str:
    if isinstance(value, str):
        return string(value, [], quote)
    if isinstance(value, bytes):
        text = string(value.decode("latin-1"), [], quote)
        return "b" + text if text.isascii() else repr(value)
    if isinstance(value, complex):
        return _float(value.imag).removesuffix(".") + "j"
    if isinstance(value, float):
        return _float(value)
    if type(value) is int and value > 10**11:
        return hex(value)
    return "..." if value is ... else repr(value)


def string(text: str, expressions: list[str], preferred: str) -> str:
    """With expressions it is an f-string, whose braces are already doubled."""
    quotes, prefix = (
        sorted(QUOTES, key=lambda quote: quote[0] != preferred),
        "f" * bool(expressions),
    )
    options = []
    for quote in quotes:
        inner = [_avoiding(quote, one) for one in expressions]
        if not any(quote in one or ("\n" in one and len(quote) == 1) for one in inner):
            options.append(prefix + _filled(quoted(text, quote), inner))
            if "\\" in text and text.isprintable() and quote[0] not in text and text[-1] != "\\":
                options.append(f"{prefix}r{quote}{_filled(text, inner)}{quote}")
    # Python 3.12 takes any quote within an f-string.
    return min(options or [prefix + _filled(quoted(text, preferred), expressions)], key=len)


def _avoiding(quote: str, expression: str) -> str:
    has_one_kind = ("'" in expression) != ('"' in expression)
    return (
        expression.translate(_SWAP_QUOTES) if has_one_kind and quote in expression else expression
    )


def _filled(text: str, expressions: list[str]) -> str:
    for expression in expressions:
        text = text.replace(HOLE, expression, 1)
    return text


def _float(value: float) -> str:
    if math.isinf(value):
        return "9e999"
    _, digits, exponent = (exact := Decimal(repr(value)).normalize()).as_tuple()
    plain = re.sub(r"^0(?=\.)", "", f"{exact:f}")
    return min(plain + "." * ("." not in plain), f"{''.join(map(str, digits))}e{exponent}", key=len)
