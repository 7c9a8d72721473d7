"""A syntax tree as canonical text, which parses to the same tree."""

from collections.abc import Callable

from kb.conditions.syntax import (
    Among,
    Arithmetic,
    AtLeast,
    Between,
    Call,
    Compare,
    Joined,
    Leaf,
    Level,
    Missing,
    Name,
    Negative,
    Node,
    Not,
)
from kb.conditions.tokens import quote, quote_value

_STRENGTH = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_NEGATIVE, _LEAF = 3, 5


def write(node: Node) -> str:
    match node:
        case Joined(word, parts):
            # Brackets round `and` inside `or` are not needed, but few readers know that.
            return f" {word} ".join([f"({write(p)})" if isinstance(p, Joined) else write(p) for p in parts])
        case AtLeast(count, parts):
            return f"at least {count} of ({', '.join(map(write, parts))})"
        case Not(operand):
            return f"not ({write(operand)})"
        case Compare(subject, operator, other):
            return f"{write(subject)} {operator} {write(other)}"
        case Between(subject, low, high, negated):
            return f"{write(subject)} {'not ' * negated}between {write(low)} and {write(high)}"
        case Among(subject, (level,), negated):
            return f"{write(subject)} is {'not ' * negated}{write(level)}"
        case Among(subject, levels, negated):
            return f"{write(subject)} {'not ' * negated}in ({', '.join(map(write, levels))})"
        case Missing(subject, negated):
            return f"{write(subject)} is {'not ' * negated}missing"
    return write_value(node, quote, {})


def write_value(node: Node, name: Callable[[str], str], signs: dict[str, str]) -> str:
    """A value with only the brackets that it needs, given how names and signs are to be shown."""

    def operand(child: Node, weakest: int) -> str:
        text = write_value(child, name, signs)
        return text if _strength(child) >= weakest else f"({text})"

    match node:
        case Negative(child):
            return "-" + operand(child, _NEGATIVE + 1)
        case Arithmetic(operands, operators):
            texts = [operand(child, _strength(node) + 1) for child in operands]
            rest = (
                f" {signs.get(sign, sign)} {text}" for sign, text in zip(operators, texts[1:], strict=True)
            )
            return texts[0] + "".join(rest)
        case Call(function, arguments):
            listed = ", ".join(write_value(argument, name, signs) for argument in arguments)
            return f"{function}({listed})"
        case Name(text):
            return name(text)
        case Level(text):
            return quote_value(text)
    assert isinstance(node, Leaf)
    return node.text


def _strength(node: Node) -> int:
    if isinstance(node, Arithmetic):
        return _STRENGTH[node.operators[0]]
    return _NEGATIVE if isinstance(node, Negative) else _LEAF
