"""The table of tips: the rewrites of tips.toml, and the functions in rules/."""

import ast
import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, TypeVar

from msgspec import Struct

from harness.shorten.shave.patterns import Rewrite

# From a node, and a name that is not in use, to what could take the node's place.
Rule = Callable[[Any, str], Iterable[ast.AST]]
Function = TypeVar("Function", bound=Rule)


class Tip(Struct, frozen=True):
    name: str
    why: str
    example: tuple[str, str]  # two programs that print the same
    cost: int = 0  # how long it waits for its turn; above 0 it is a guess
    sure: bool = False  # it keeps any program's meaning


LAYOUT = Tip(
    "join-lines",
    "Drop comments, spaces and spare brackets, and join simple statements with semicolons.",
    ("for i in (1, 2):\n    a = i  # note\n    print(a)", "for i in 1,2:a=i;print(a)"),
    sure=True,
)
SPELLING = Tip(
    "short-literals",
    "Spell each literal the shortest way, and drop annotations.",
    ("a:str='it\\'s';print(a,0.50)", 'a="it\'s";print(a,.5)'),
    sure=True,
)

_rules: list[tuple[Tip, type, Rule]] = []


def tip(
    kind: type, example: tuple[str, str], cost: int = 0, sure: bool = False
) -> Callable[[Function], Function]:
    """Make a tip of a rule for this kind of node. Its name and its docstring are the tip's."""

    def register(rule: Function) -> Function:
        name = rule.__name__.replace("_", "-")
        _rules.append((Tip(name, rule.__doc__ or name, example, cost, sure), kind, rule))
        return rule

    return register


@cache
def all_rules() -> list[tuple[Tip, type, Rule]]:
    folder = Path(__file__).parent
    for module in iter_modules([str(folder / "rules")]):
        import_module(f"{__package__}.rules.{module.name}")
    rules = sorted(_rules, key=lambda rule: not rule[0].sure)
    for name, row in tomllib.loads((folder / "tips.toml").read_text("utf-8")).items():
        own = Tip(name, row["why"], tuple(row["example"]))
        rewrites = map(Rewrite, row["rewrites"].strip().splitlines())
        rules += [(own, rewrite.kind, rewrite) for rewrite in rewrites]
    return rules


def all_tips() -> list[Tip]:
    return [LAYOUT, SPELLING, *dict.fromkeys(own for own, _, _ in all_rules())]


def rules_for(node: ast.AST, cost: int) -> list[tuple[Tip, Rule]]:
    kind: Any = type(node)
    return _rules_for(kind, cost)


@cache
def _rules_for(kind: Any, cost: int) -> list[tuple[Tip, Rule]]:
    return [
        (own, rule)
        for own, takes, rule in all_rules()
        if own.cost == cost and issubclass(kind, takes)
    ]
