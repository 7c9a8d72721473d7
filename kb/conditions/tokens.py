"""Text to tokens. Signs from programming languages and word processors become the language's own."""

import math
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from lark import Token

from kb import limits
from kb.conditions.functions import FUNCTIONS
from kb.conditions.syntax import Span
from kb.errors import Refusal

KEYWORDS = {
    "and": "_AND",
    "or": "_OR",
    "not": "NOT",
    "is": "IS",
    "in": "_IN",
    "between": "_BETWEEN",
    "missing": "MISSING",
}
_SIGNS = {
    **{sign: ("COMPARE", sign) for sign in ("<", "<=", ">", ">=", "=", "!=")},
    **dict.fromkeys(("≥", "⩾", "=>"), ("COMPARE", ">=")),
    **dict.fromkeys(("≤", "⩽", "=<"), ("COMPARE", "<=")),
    **dict.fromkeys(("≠", "<>"), ("COMPARE", "!=")),
    "==": ("COMPARE", "="),
    **dict.fromkeys(("&", "&&"), ("_AND", "and")),
    **dict.fromkeys(("|", "||"), ("_OR", "or")),
    "!": ("NOT", "not"),
    "+": ("PLUS", "+"),
    **dict.fromkeys("-−–‑", ("MINUS", "-")),
    **dict.fromkeys("*×·", ("TIMES", "*")),
    **dict.fromkeys("/÷", ("TIMES", "/")),
    **dict.fromkeys(("^", "**"), ("POWER", "^")),
    "²": ("SUPERSCRIPT", "2"),
    "³": ("SUPERSCRIPT", "3"),
    "(": ("_OPEN", "("),
    ")": ("_CLOSE", ")"),
    ",": ("_COMMA", ","),
}

NUMBER = r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2})?)?"
_LETTER = r"(?:[^\W²³]|[\u0300-\u036f])"
_END = rf"(?![-−–‑.]?{_LETTER})"
_TOKEN = re.compile(
    rf"""(?P<SKIP>[\s\u200b\ufeff]+|\#[^\n]*)
    |(?P<QUOTED>"(?:[^"]|"")*+"|'(?:[^']|'')*+'|["“”„][^"“”„]*["“”]|['‘’][^'‘’]*['‘’])
    |(?P<DATE>{DATE}){_END}
    |(?P<NUMBER>{NUMBER}){_END}
    |(?P<AT_LEAST>(?i:at\s+least)){_END}
    |(?P<WORD>{_LETTER}+(?:[-−–‑.]{_LETTER}+)*)
    |(?P<SIGN>{"|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True)))})
    |(?P<OTHER>.)""",
    re.VERBOSE | re.DOTALL,
)


def quote(text: str) -> str:
    """A name or a level as it must be written in a condition: in quotes, unless it is a plain word."""
    found = _TOKEN.match(text)
    if found and found.lastgroup == "WORD" and found.group() == text and text.lower() not in KEYWORDS:
        return text
    return '"' + text.replace('"', '""') + '"'


def is_number(text: str) -> bool:
    return re.fullmatch(f"-?{NUMBER}", text) is not None and math.isfinite(float(text))


def is_date(text: str) -> bool:
    try:
        return bool(re.fullmatch(DATE, text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def quote_value(text: str) -> str:
    """Like `quote`, but numbers and dates stay bare."""
    return text if is_number(text) or is_date(text) else quote(text)


def span_of(first: Token, last: Token | None = None) -> Span:
    return first.start_pos or 0, (first if last is None else last).end_pos or 0


def tokenize(text: str) -> list[Token]:
    """The tokens of a text that is within the limits. A stray character is left for the parser to meet."""
    if len(text) > limits.CONDITION_CHARACTERS:
        raise Refusal(
            f"This has {len(text):,} characters, and the limit is {limits.CONDITION_CHARACTERS:,}.",
            "Split it into several rules or derived variables.",
        )
    tokens = list(_scan(text))
    for opener, word in zip(tokens, tokens[2:], strict=False):
        # "at", "least" and "of" are keywords only together, so a variable may be called AT.
        if opener.type == "AT_LEAST" and word.type == "WORD" and word.lower() == "of":
            word.type = "_OF"
    for word, bracket in pairwise(tokens):
        # Only the bracket makes it a function, so a variable may be called max.
        if word.type == "WORD" and word.lower() in FUNCTIONS and bracket.type == "_OPEN":
            word.type = "FUNCTION"
    _limit_nesting(tokens)
    return tokens


def _scan(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        kind, value = str(found.lastgroup), found.group()
        if kind == "SIGN":
            kind, value = _SIGNS[value]
        elif kind == "WORD":
            kind = KEYWORDS.get(value.lower(), kind)
        elif kind == "QUOTED":
            value = value[1:-1].replace(value[0] * 2, value[0])
        if kind != "SKIP":
            yield Token(kind, value, start_pos=found.start(), end_pos=found.end())


def _limit_nesting(tokens: list[Token]) -> None:
    """A bracket nests, and so does each repeat of `not` or of a minus sign."""
    depths, prefixes = [0], 0
    for token in tokens:
        if token.type == "_OPEN":
            depths.append(depths[-1] + max(prefixes, 1))
        elif token.type == "_CLOSE" and len(depths) > 1:
            depths.pop()
        prefixes = prefixes + 1 if token.type in ("NOT", "MINUS") else 0
        if depths[-1] + (prefixes if prefixes > 1 else 0) > limits.CONDITION_DEPTH:
            raise Refusal(
                f"This is nested more than {limits.CONDITION_DEPTH} levels deep.",
                "Remove some brackets, or move a part into a derived variable.",
                span=span_of(token),
            )
