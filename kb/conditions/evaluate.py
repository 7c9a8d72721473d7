"""Kleene logic over whole columns. A truth is an int8 array: 1 true, 0 false, -1 unknown."""

import operator
from datetime import datetime

import numpy as np
import pandas as pd

from kb.conditions.check import compares_flags
from kb.conditions.column import DAY, Column, Quantity
from kb.conditions.functions import apply
from kb.conditions.kinds import call_kind, level_as_value, not_a_quantity, require_comparable, result_kind
from kb.conditions.matching import Names
from kb.conditions.syntax import (
    Among,
    Arithmetic,
    AtLeast,
    Between,
    Call,
    Compare,
    Date,
    Joined,
    Missing,
    Name,
    Negative,
    Node,
    Not,
    Number,
    as_level_test,
    children,
)
from kb.dictionary.variable import Dictionary
from kb.errors import Refusal

# A rise in creatinine from 0.9 to 1.2 must count as 0.3, though binary fractions make it 0.2999….
DIGITS = 12
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}


class Evaluator:
    def __init__(self, table: pd.DataFrame, dictionary: Dictionary | None):
        self._table = table
        self._dictionary = dictionary or {}
        self._names = Names(table.columns.tolist())
        self._columns: dict[str, Column] = {}

    def truth(self, node: Node) -> np.ndarray:
        match node:
            case Joined(word, parts):
                return self._at_least(len(parts) if word == "and" else 1, parts)
            case AtLeast(count, parts):
                return self._at_least(count, parts)
            case Not(operand):
                return _negate(self.truth(operand), True)
            case Between(subject, low, high, negated):
                ends = Compare(subject, ">=", low), Compare(subject, "<=", high)
                return _negate(self._at_least(2, ends), negated)
            case Among(negated=negated):
                return _negate(self._among(node), negated)
            case Missing(subject, negated):
                blank = (
                    self.column(subject).missing
                    if isinstance(subject, Name)
                    else np.isnan(self.quantity(subject).values)
                )
                return self._per_case(blank != negated)
        assert isinstance(node, Compare)
        among = as_level_test(node)
        return self.truth(among) if among and self._means_level(node) else self._compare(node)

    def quantity(self, node: Node) -> Quantity:
        match node:
            case Number(text):
                return Quantity(np.array(float(text)), "number")
            case Date(text):
                return Quantity(np.array(_seconds(text)), "date")
            case Negative(operand):
                values, kind = self.quantity(operand)
                return Quantity(-values, result_kind("number", "*", kind, node))
            case Arithmetic(operands, operators):
                result = self.quantity(operands[0])
                for place, (sign, operand) in enumerate(zip(operators, operands[1:], strict=True), 1):
                    other = self.quantity(operand)
                    if result.kind == other.kind == "date":
                        by_day = self._whole_days(*operands[: place + 1])
                        result, other = _as_days(result, by_day), _as_days(other, by_day)
                    result = _calculate(result, sign, other, node)
                return result
            case Call(function, arguments):
                given = [self.quantity(argument) for argument in arguments]
                kind = call_kind(node, [argument.kind for argument in given])
                return Quantity(apply(function, [argument.values for argument in given]), kind)
        assert isinstance(node, Name)
        if (quantity := self.column(node).quantity) is None:
            raise not_a_quantity(node)
        return quantity

    def column(self, name: Name) -> Column:
        real = self._names.resolve(name)
        if real not in self._columns:
            cells = self._table[real]
            if isinstance(cells, pd.DataFrame):
                raise Refusal(f"Several columns are called “{real}”.", "Rename all but one.", span=name.span)
            self._columns[real] = Column(cells, self._dictionary.get(real))
        return self._columns[real]

    def _whole_days(self, *nodes: Node) -> np.ndarray:
        """The cases in which any of these dates rests on a cell without a time."""
        found = np.array(False)
        for node in nodes:
            if isinstance(node, Name):
                found = found | self.column(node).whole_days
            else:
                found = found | self._whole_days(*children(node))
        return found

    def _per_case(self, truth: np.ndarray) -> np.ndarray:
        return np.broadcast_to(truth, len(self._table)).astype(np.int8)

    def _at_least(self, count: int, parts: tuple[Node, ...]) -> np.ndarray:
        """True once enough parts are true; false once too few could be, whatever the unknown ones are."""
        certain, possible = np.zeros((2, len(self._table)), np.int16)
        for part in parts:
            truth = self.truth(part)
            certain += truth == 1
            possible += truth != 0
        return _truth(certain >= count, unknown=(certain < count) & (possible >= count))

    def _means_level(self, node: Compare) -> bool:
        assert isinstance(node.subject, Name)
        column = self.column(node.subject)
        if compares_flags(node, self._dictionary):
            return False
        if (
            column.is_untyped_text
            and isinstance(node.other, Name)
            and self._names.candidates(node.other.text)
        ):
            return column.quantity is None
        return column.takes_levels

    def _among(self, node: Among) -> np.ndarray:
        if isinstance(node.subject, Name) and (column := self.column(node.subject)).takes_levels:
            return column.among(level.text for level in node.levels)
        kind = self.quantity(node.subject).kind
        tests = (Compare(node.subject, "=", level_as_value(node, level, kind)) for level in node.levels)
        return self._at_least(1, tuple(tests))

    def _compare(self, node: Compare) -> np.ndarray:
        (left, kind), (right, other_kind) = self.quantity(node.subject), self.quantity(node.other)
        require_comparable(node.subject, kind, node.other, other_kind)
        if kind == other_kind == "date":
            by_day = self._whole_days(node.subject, node.other)
            left, right = (_as_days(Quantity(side, kind), by_day).values for side in (left, right))
        if _is_whole_day(node.subject) or _is_whole_day(node.other):
            left, right = np.floor(left / DAY), np.floor(right / DAY)
        elif isinstance(node.subject, Arithmetic | Call) or isinstance(node.other, Arithmetic | Call):
            left = np.where(_nearly_equal(left, right), right, left)
        holds = _COMPARISONS[node.operator](left, right)
        return self._per_case(_truth(holds, unknown=np.isnan(left) | np.isnan(right)))


def _truth(holds: np.ndarray, *, unknown: np.ndarray) -> np.ndarray:
    return holds.astype(np.int8) | -unknown.astype(np.int8)


def _negate(truth: np.ndarray, negated: bool) -> np.ndarray:
    return _truth(truth == 0, unknown=truth < 0) if negated else truth


def _is_whole_day(node: Node) -> bool:
    return isinstance(node, Date) and ":" not in node.text


def _as_days(dates: Quantity, by_day: np.ndarray) -> Quantity:
    """The chosen cases' dates without their time."""
    return Quantity(np.where(by_day, np.floor(dates.values / DAY) * DAY, dates.values), dates.kind)


def _seconds(date: str) -> float:
    return (datetime.fromisoformat(date) - datetime(1970, 1, 1)).total_seconds()


@np.errstate(all="ignore")
def _nearly_equal(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.abs(left - right) < 10.0**-DIGITS * np.abs(right)


@np.errstate(all="ignore")
def _calculate(left: Quantity, sign: str, right: Quantity, node: Node) -> Quantity:
    kind = result_kind(left.kind, sign, right.kind, node)
    first, second = (
        side.values * DAY if (kind, side.kind) == ("date", "number") else side.values
        for side in (left, right)
    )
    values = _ARITHMETIC[sign](first, second)
    if left.kind == right.kind == "date":
        values = values / DAY
    elif sign in "+-":
        # What is left of 0.3 - 0.1 - 0.2 is noise, and dividing by it must be unknown.
        values = np.where(np.abs(values) < 1e-15 * np.abs(first), 0.0, values)
    # NaN to the power 0 is 1 to numpy, but a missing value always gives unknown.
    known = np.isfinite(values) & ~np.isnan(first) & ~np.isnan(second)
    return Quantity(np.where(known, values, np.nan), kind)
