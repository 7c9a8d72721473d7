"""Figures and tables as plain text."""

from collections.abc import Sequence
from typing import Any


def columns(rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """A table whose first `left` columns are aligned left, and the rest right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            cell.ljust(widths[at]) if at < left else cell.rjust(widths[at]) for at, cell in enumerate(row)
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def shown(value: Any, form: str = ".1%") -> str:
    return "-" if value is None else format(value, form)
