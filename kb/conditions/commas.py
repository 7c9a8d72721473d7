"""A comma between digits, as in 1,5: is it a decimal mark, or does it separate two values?"""

from collections.abc import Iterator

from lark import Token

from kb.conditions.functions import takes_several
from kb.conditions.stop import NOTHING
from kb.conditions.tokens import span_of
from kb.errors import Refusal


def refuse_decimal_commas(text: str, tokens: list[Token]) -> None:
    """It separates the levels of a list, and the two values that `min` and `max` cannot do without."""
    for opener, commas in _commas_by_bracket(tokens):
        picks = opener.type == "FUNCTION" and takes_several(opener.lower())
        if opener.type == "_IN" or (picks and len(commas) == 1):
            continue
        for place in commas:
            if 0 < place < len(tokens) - 1:
                _refuse_in_number(text, tokens[place - 1], tokens[place + 1], may_separate=picks)


def _commas_by_bracket(tokens: list[Token]) -> Iterator[tuple[Token, list[int]]]:
    """For each bracket, the token before it and the places of its own commas. The whole text is one too."""
    opened: list[tuple[Token, list[int]]] = [(NOTHING, [])]
    for place, token in enumerate(tokens):
        if token.type == "_OPEN":
            opened.append((tokens[place - 1] if place else NOTHING, []))
        elif token.type == "_COMMA":
            opened[-1][1].append(place)
        elif token.type == "_CLOSE" and len(opened) > 1:
            yield opened.pop()
    yield from opened


def _refuse_in_number(text: str, before: Token, after: Token, *, may_separate: bool) -> None:
    start, end = span_of(before, after)
    if before.type == after.type == "NUMBER" and text[start:end] == f"{before},{after}":
        fix = f"Write {before}.{after}"
        if len(after) == 3:
            fix += f", or {before}{after} if the comma marks thousands"
        if may_separate:
            fix += ", or put a space after the comma if these are two values"
        raise Refusal(f"A number cannot hold a comma: {before},{after}.", f"{fix}.", span=(start, end))
