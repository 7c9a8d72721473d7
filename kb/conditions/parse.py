"""Tokens to a syntax tree. The parser keeps its own stack, so no input can exhaust Python's."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from kb.conditions import slips
from kb.conditions.functions import takes_several
from kb.conditions.syntax import (
    Among,
    Arithmetic,
    AtLeast,
    Between,
    Call,
    Compare,
    Date,
    Level,
    Missing,
    Name,
    Negative,
    Node,
    Not,
    Number,
    Span,
    Test,
    join,
    literal,
)
from kb.conditions.tokens import is_number, span_of, tokenize
from kb.conditions.trends import trend_in
from kb.conditions.write import write
from kb.errors import Refusal


def parse(text: str) -> Node:
    """A test or a value."""
    tokens = tokenize(text)
    slips.refuse_misleading(text, tokens)
    parser = _parser().parse_interactive("")
    tokens.append(Token("$END", "", start_pos=len(text), end_pos=len(text)))
    for position, token in enumerate(tokens):
        try:
            tree = parser.feed_token(token)
        except UnexpectedToken:
            trend = trend_in(text)
            raise (trend.refusal(text) if trend else slips.explain(text, tokens, position)) from None
    return tree


def require_tests(parts: Sequence[Node]) -> tuple[Node, ...]:
    for position, part in enumerate(parts):
        if not isinstance(part, Test):
            raise slips.not_a_test(part, parts[position - 1] if position else None)
    return tuple(parts)


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer="basic", transformer=_Build())


def _value(node: Node) -> Node:
    if isinstance(node, Test):
        raise Refusal(
            f"“{write(node)}” is true or false, so it cannot be compared or calculated with.",
            "To count findings, write: at least 2 of (…, …, …). To score one, make it a derived variable.",
            span=node.span,
        )
    return node


def _over(first: Node | Token, last: Node | Token) -> Span:
    start, end = (span_of(item) if isinstance(item, Token) else item.span for item in (first, last))
    return start[0], end[1]


def _reversed(low: Node, high: Node) -> bool:
    if isinstance(low, Date) and isinstance(high, Date):
        # A day without a time includes all its hours.
        return low.text.replace("T", " ")[: len(high.text)] > high.text.replace("T", " ")
    first, second = (None if isinstance(end, Name | Date) else literal(end) for end in (low, high))
    return first is not None and second is not None and float(first) > float(second)


@v_args(inline=True)
class _Build(Transformer):
    def either(self, *parts: Node) -> Node:
        return join("or", require_tests(parts))

    def both(self, *parts: Node) -> Node:
        return join("and", require_tests(parts))

    def negated(self, word: Token, operand: Node) -> Node:
        return Not(require_tests([operand])[0], span=_over(word, operand))

    def compare(self, subject: Node, operator: Token, other: Node) -> Node:
        return Compare(_value(subject), str(operator), _value(other), span=_over(subject, other))

    def between(self, subject: Node, _is: Token | None, negated: Token | None, low: Node, high: Node) -> Node:
        if _reversed(low, high):
            raise Refusal(
                f"Nothing lies between {write(low)} and {write(high)}: the lower end comes first.",
                f"Write: {write(Between(subject, high, low, bool(negated)))}",
                span=_over(low, high),
            )
        return Between(_value(subject), _value(low), _value(high), bool(negated), span=_over(subject, high))

    def among(self, subject: Node, _is: Token | None, negated: Token | None, *levels: Level) -> Node:
        return Among(_value(subject), levels, bool(negated), span=_over(subject, levels[-1]))

    def missing(self, subject: Node, _is: Token, negated: Token | None, word: Token) -> Node:
        return Missing(_value(subject), bool(negated), span=_over(subject, word))

    def at_least(self, word: Token, count: Token, *parts: Node) -> Node:
        tests = require_tests(parts)
        if not (float(count).is_integer() and 1 <= float(count) <= len(tests)):
            raise Refusal(
                f"“At least {count}” does not fit a list of {len(tests)}.",
                f"Give a whole number from 1 to {len(tests)}, and put commas between the conditions.",
                span=span_of(count),
            )
        return AtLeast(int(float(count)), tests, span=_over(word, parts[-1]))

    def level(self, *tokens: Token) -> Level:
        return Level("".join(tokens), span=span_of(tokens[0], tokens[-1]))

    def sum(self, *items: Any) -> Node:
        operands, operators = tuple(map(_value, items[::2])), tuple(map(str, items[1::2]))
        return Arithmetic(operands, operators, span=_over(items[0], items[-1]))

    product = power = sum

    def superscript(self, base: Node, digit: Token) -> Node:
        return self.sum(base, "^", self.number(digit))

    def negative(self, sign: Token, operand: Node) -> Node:
        return Negative(_value(operand), span=_over(sign, operand))

    def call(self, word: Token, *rest: Node | Token) -> Node:
        function = word.lower()
        arguments = tuple(_value(item) for item in rest if isinstance(item, Node))
        call = Call(function, arguments, span=_over(word, rest[-1]))
        if takes_several(function) != (len(arguments) > 1):
            raise slips.wrong_arguments(call)
        return call

    def name(self, token: Token) -> Node:
        return Name(str(token), span=span_of(token))

    def number(self, token: Token) -> Node:
        if not is_number(token):
            raise Refusal(
                "This number is too large.", "If it is a level, put it in quotes.", span=span_of(token)
            )
        return Number(str(token), span=span_of(token))

    def date(self, token: Token) -> Node:
        return Date(str(token), span=span_of(token))
