"""Aligned tables. Cells arrive as text that is already safe to show."""

from collections.abc import Sequence

from harness.render.style import paint


def table(
    headers: Sequence[str], rows: Sequence[Sequence[str]], align: str, markdown: bool = False
) -> str:
    """`align` has an l or an r for each column."""
    import tabulate

    tabulate.MIN_PADDING = 0
    text = tabulate.tabulate(
        rows,
        headers,
        tablefmt="pipe" if markdown else "plain",
        colalign=[{"l": "left", "r": "right"}[side] for side in align] if rows else None,
        disable_numparse=True,  # or the golfer 007 becomes 7
    )
    head, *body = (line.rstrip() for line in text.split("\n"))
    return "\n".join([head if markdown else paint(head, "dim"), *body])
