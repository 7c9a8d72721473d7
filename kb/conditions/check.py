"""A syntax tree against the dictionary: every unknown name, unknown level and mistake of type."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from kb.conditions.kinds import (
    LEVELLED,
    Kind,
    call_kind,
    declared_kind,
    level_as_value,
    not_a_quantity,
    require_comparable,
    result_kind,
)
from kb.conditions.matching import Levels, Names
from kb.conditions.syntax import (
    Among,
    Arithmetic,
    Between,
    Call,
    Compare,
    Date,
    Missing,
    Name,
    Negative,
    Node,
    Test,
    as_level_test,
    children,
)
from kb.conditions.tokens import is_number
from kb.dictionary.variable import Dictionary, Variable
from kb.errors import Problem, Refusal

# Each suggestion searches the whole dictionary, and nobody reads a longer list.
_MOST_PROBLEMS = 10


class Checker:
    def __init__(self, dictionary: Dictionary):
        self._dictionary = dictionary
        self._names = Names(dictionary)
        self.problems: list[Problem] = []

    def visit(self, node: Node) -> Kind:
        """Note the faults under `node`, and return its kind."""
        if len(self.problems) < _MOST_PROBLEMS:
            with self._noting():
                if isinstance(node, Test):
                    self._test(node)
                    return "category"
                return self._quantity(node)
        return None

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.problems.extend(refusal.problems)

    def _variable(self, name: Name) -> Variable:
        return self._dictionary[self._names.resolve(name)]

    def _test(self, node: Test) -> None:
        match node:
            case Compare(subject, _, other):
                among = as_level_test(node)
                if among and self._takes_levels(subject) and not compares_flags(node, self._dictionary):
                    self._among(among)
                else:
                    self._comparison(subject, other)
            case Between(subject, low, high):
                self._comparison(subject, low, high)
            case Among():
                self._among(node)
            case Missing(Name() as name):
                self._variable(name)
            case _:
                for child in children(node):
                    self.visit(child)

    def _takes_levels(self, node: Node) -> bool:
        return isinstance(node, Name) and declared_kind(self._variable(node)) in (*LEVELLED, None)

    def _comparison(self, subject: Node, *others: Node) -> None:
        kind = self._quantity(subject)
        for other in others:
            require_comparable(subject, kind, other, self.visit(other))

    def _among(self, node: Among) -> None:
        if isinstance(node.subject, Name) and self._takes_levels(node.subject):
            self._levels(node.subject, node)
        else:
            kind = self._quantity(node.subject)
            self._comparison(node.subject, *(level_as_value(node, level, kind) for level in node.levels))

    def _levels(self, name: Name, node: Among) -> None:
        variable = self._variable(name)
        if variable.levels is None or (variable.type == "text" and not variable.separator):
            return
        levels = Levels(variable)
        unknown = [level for level in node.levels if levels.declared(level.text) is None]
        if variable.is_yes_no:  # it may be compared with any number
            unknown = [level for level in unknown if not is_number(level.text)]
        for level in unknown[:_MOST_PROBLEMS]:
            what = f"“{name.text}” has no level “{level.text}”."
            fix = levels.remedy(name.text, level.text)
            if self._names.candidates(level.text):
                fix = f"A category is compared with its levels, not with another variable. {fix}"
            self.problems.append(Problem(what, fix, span=level.span))

    def _quantity(self, node: Node) -> Kind:
        match node:
            case Name():
                variable = self._variable(node)
                if variable.is_yes_no:
                    return "number"
                if declared_kind(variable) in LEVELLED:
                    raise not_a_quantity(node, next(iter(variable.levels or ()), None))
                return variable.type
            case Negative(operand):
                return result_kind("number", "*", self._quantity(operand), node)
            case Arithmetic(operands, operators):
                kind = self._quantity(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    kind = result_kind(kind, operator, self._quantity(operand), node)
                return kind
            case Call(_, arguments):
                return call_kind(node, [self._quantity(argument) for argument in arguments])
        return "date" if isinstance(node, Date) else "number"


def compares_flags(test: Compare, dictionary: Dictionary) -> bool:
    """`smoker = drinker` compares two variables if the first is a column of 0 and 1."""
    if not (isinstance(test.subject, Name) and isinstance(test.other, Name)):
        return False
    names = Names(dictionary)
    is_flag = any(dictionary[name].is_yes_no for name in names.candidates(test.subject.text))
    return is_flag and bool(names.candidates(test.other.text))


def mentions(node: Node, available: Iterable[str]) -> list[str]:
    """The names in a tree, as typed, once each.

    The word after `=` counts if it is an available name, unless a dictionary shows that it is a level.
    """
    names = Names(available)

    def is_level(test: Compare) -> bool:
        if not (as_level_test(test) and isinstance(test.subject, Name) and isinstance(test.other, Name)):
            return False
        subjects = names.candidates(test.subject.text)
        variable = available[subjects[0]] if subjects and isinstance(available, Mapping) else None
        levelled = isinstance(variable, Variable) and declared_kind(variable) in LEVELLED
        if levelled and isinstance(available, Mapping) and compares_flags(test, available):
            return False
        return levelled or not names.candidates(test.other.text)

    found, pending = {}, [node]
    while pending:
        node = pending.pop()
        if isinstance(node, Name):
            found[node.text] = True
        elif isinstance(node, Compare) and is_level(node):
            pending.append(node.subject)
        else:
            pending.extend(reversed(list(children(node))))
    return list(found)
