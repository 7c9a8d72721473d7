"""Where a knowledge base is silent. A bedside must not take that for safety."""

from collections.abc import Iterable
from dataclasses import dataclass

from kb.conditions.matching import fold
from kb.effects.model import DrugEffect, Knowledge
from kb.effects.program import contents


@dataclass(frozen=True)
class Gap:
    """The tables say nothing of what the drug does to the vital sign, from the dose `low` to `high`."""

    drug: str
    vital: str
    low: float = 0
    high: float | None = None
    unit: str = ""

    @property
    def doses(self) -> str:
        if self.high is None:
            return f"from {self.low:g} {self.unit}" if self.low else "at any dose"
        if self.low:
            return f"from {self.low:g} to {self.high:g} {self.unit}"
        return f"below {self.high:g} {self.unit}"


def _substances(knowledge: Knowledge, drug: str) -> set[str]:
    return {substance for product, substance in contents(knowledge) if product == fold(drug)}


def _rows(knowledge: Knowledge, substance: str, vital: str) -> list[DrugEffect]:
    """Those on the vital sign itself, and those that move a sign which it follows."""
    leaders = {fold(one.vital) for one in knowledge.relations if fold(one.follower) == fold(vital)}
    return [
        row
        for row in knowledge.effects
        if fold(row.substance) == substance
        and (fold(row.vital) == fold(vital) or (fold(row.vital) in leaders and row.direction != "none"))
    ]


def unmoved_by(knowledge: Knowledge, drug: str, vital: str) -> bool:
    """Whether the tables say of each of the drug's substances that it does not move the vital sign."""
    said = [
        {row.direction for row in _rows(knowledge, substance, vital)}
        for substance in _substances(knowledge, drug)
    ]
    return bool(said) and all(directions == {"none"} for directions in said)


def gaps(knowledge: Knowledge, drugs: Iterable[str], vitals: Iterable[str]) -> list[Gap]:
    """For each of the drugs and vital signs, the doses that no row of the tables covers.

    >>> row = DrugEffect(substance="a", vital="hr", direction="up", low=1, high=10, unit="mg/h")
    >>> [gap.doses for gap in gaps(Knowledge(effects=(row,)), ["a"], ["hr", "map"])]
    ['below 1 mg/h', 'from 10 mg/h', 'at any dose']
    """
    vitals = list(vitals)
    found = []
    for drug in drugs:
        substances = _substances(knowledge, drug)
        for vital in vitals:
            rows = [row for substance in substances for row in _rows(knowledge, substance, vital)]
            found += _uncovered(rows, drug, vital)
    return found


def _uncovered(rows: list[DrugEffect], drug: str, vital: str) -> list[Gap]:
    found = []
    reached = 0.0
    unit = ""
    for row in sorted(rows, key=lambda row: row.low or 0):
        unit = row.unit
        if row.low and row.low > reached:
            found.append(Gap(drug, vital, reached, row.low, unit))
        if row.high is None:
            return found
        reached = max(reached, row.high)
    return [*found, Gap(drug, vital, reached, None, unit)]
