"""The interview: one answer for each variable, and the piece of advice that says the same.

| Answer | Advice |
| --- | --- |
| a number or date raises, or lowers, the risk | the trend `age` |
| both extremes of a number raise it | the trend `abs(age - 27)` |
| some levels of a category raise, or lower, it | the rule `margin in (spiculated, obscured)` |

Nothing but the advice is stored, so an answer is read back from it, whoever wrote it and wherever.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from kb.conditions import Formula, quote
from kb.conditions.matching import Levels
from kb.conditions.syntax import (
    Among,
    Arithmetic,
    Call,
    Compare,
    Level,
    Name,
    Node,
    Number,
    as_level_test,
)
from kb.conditions.write import write
from kb.dictionary import Dictionary, Variable
from kb.errors import Problem, Refusal, nearest
from kb.frozen import Result
from learners.definition.base import Strength
from learners.definition.prediction import Advice

Effect = Literal["raises", "lowers", "both_extremes", "unknown"]

_EFFECTS: dict[str | None, tuple[Effect, ...]] = {
    "number": ("raises", "lowers", "both_extremes", "unknown"),
    "date": ("raises", "lowers", "unknown"),
    "category": ("raises", "lowers", "unknown"),
}


class Answer(Result):
    """What one variable does to the risk."""

    risk: Effect = "unknown"
    strength: Strength = "moderate"
    levels: tuple[str, ...] = ()  # of a category: those that raise or lower the risk
    safest: float | None = None  # between both extremes: the value at which the risk is lowest

    @property
    def words(self) -> str:
        """Such as "raises the risk when it is yes: a strong effect"."""
        if self.risk == "unknown":
            return "don't know"
        said = f"{self.risk} the risk"
        if self.safest is not None:
            said = f"both extremes raise the risk, which is lowest near {self.safest:g}"
        where = f" when it is {' or '.join(self.levels)}" if self.levels else ""
        return f"{said}{where}: a {self.strength} effect"


UNKNOWN = Answer()


@dataclass(frozen=True)
class Topic:
    """One variable of the interview, with the advice that reads it alone."""

    name: str
    variable: Variable
    answer: Answer = UNKNOWN
    key: str | None = None  # of the advice that holds the answer; it is switched off if that is "unknown"
    fixed_by: tuple[
        str, ...
    ] = ()  # the keys of advice that says more than an answer can, and takes its place

    @property
    def label(self) -> str:
        return self.variable.label or self.name

    @property
    def effects(self) -> tuple[Effect, ...]:
        """The answers on offer."""
        return () if self.fixed_by else _EFFECTS.get(self.variable.type, ())

    def tidied(self, answer: Answer) -> Answer:
        """Without what its effect leaves meaningless, so that answers which say the same are equal."""
        if answer.risk == "unknown":
            return UNKNOWN
        spellings = Levels(self.variable)
        chosen = {spellings.declared(level) or level for level in answer.levels}
        known = [level for level in self.variable.levels or () if level in chosen]
        return Answer(
            risk=answer.risk,
            strength=answer.strength,
            levels=(*known, *sorted(chosen.difference(known))),
            safest=answer.safest if answer.risk == "both_extremes" else None,
        )

    def problems(self, answer: Answer) -> Iterator[Problem]:
        for what, fix in self._faults(self.tidied(answer)):
            yield Problem(what, fix, f"answers.{self.name}")

    def _faults(self, answer: Answer) -> Iterator[tuple[str, str]]:
        called = f"“{self.label}”"
        levels = self.variable.levels or ()
        if self.fixed_by:
            yield f"{called} has advice that says more than an answer can.", "Edit that advice instead."
        elif answer.risk not in self.effects:
            yield (
                f"That answer does not fit {called}, which is a {self.variable.type}.",
                "Write a rule instead.",
            )
        elif answer.risk == "both_extremes" and answer.safest is None:
            yield f"Between its extremes, where is {called} safest?", "Give a number."
        elif strange := [level for level in answer.levels if level not in levels]:
            yield f"{called} has no level “{strange[0]}”.", nearest(strange[0], levels) if levels else ""
        elif answer.risk != "unknown" and levels and len(answer.levels) in (0, len(levels)):
            verb = answer.risk.removesuffix("s")
            yield f"Which levels of {called} {verb} the risk?", "Choose some of them, but not all."

    def advice_for(self, answer: Answer) -> Advice:
        """For a tidied answer that has no problems, and is not "unknown"."""
        name = Name(self.name)
        risk: Literal["raises", "lowers"] = "lowers" if answer.risk == "lowers" else "raises"
        if answer.levels:
            when = write(Among(name, tuple(map(Level, answer.levels)), negated=False))
            return Advice(name=self.label, when=when, risk=risk, strength=answer.strength)
        trend = quote(self.name)
        if answer.safest is not None:
            trend = f"abs({trend} {'+' if answer.safest < 0 else '-'} {abs(answer.safest):.12g})"
        return Advice(name=self.label, trend=trend, risk=risk, strength=answer.strength)


def topics(variables: Dictionary, advice: Mapping[str, Advice]) -> list[Topic]:
    """`variables` are those to ask about, and `advice` is the study's, under any keys."""
    about: dict[str, dict[str, Advice]] = {name: {} for name in variables}
    for key, piece in advice.items():
        try:
            read = Formula.parse(piece.text).columns(variables)
        except Refusal:
            continue
        if len(read) == 1:
            about[read[0]][key] = piece
    return [_topic(name, variable, about[name]) for name, variable in variables.items()]


def _topic(name: str, variable: Variable, advice: Mapping[str, Advice]) -> Topic:
    blank = Topic(name, variable)
    answers = {key: _answer_in(piece, variable) for key, piece in advice.items()}
    switched_on = [key for key, piece in advice.items() if piece.enabled]
    if not switched_on:
        return Topic(name, variable, key=next((key for key, answer in answers.items() if answer), None))
    answer = answers[switched_on[0]]
    if len(switched_on) > 1 or answer is None or any(blank.problems(answer)):
        return Topic(name, variable, fixed_by=tuple(switched_on))
    return Topic(name, variable, blank.tidied(answer), switched_on[0])


def _answer_in(piece: Advice, variable: Variable) -> Answer | None:
    """None if the advice says what no answer can."""
    if piece.odds_ratio or piece.suggested:
        return None
    strength = piece.strength or "moderate"
    tree: Node | None = Formula.parse(piece.text).tree
    if isinstance(tree, Compare):
        tree = as_level_test(tree)
    match variable.type, tree:
        case "category", Among(Name(), levels, False):
            return Answer(risk=piece.risk, strength=strength, levels=tuple(level.text for level in levels))
        case "number" | "date", Name():
            return Answer(risk=piece.risk, strength=strength)
        case "number", Call("abs", (Arithmetic((Name(), Number(offset)), ("-" | "+" as sign,)),)):
            safest = float(offset) if sign == "-" else -float(offset)
            return (
                Answer(risk="both_extremes", strength=strength, safest=safest)
                if piece.direction > 0
                else None
            )
    return None
