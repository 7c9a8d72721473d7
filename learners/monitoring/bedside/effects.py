"""What the knowledge base expects of a dose that is only supposed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.conditions.matching import fold
from kb.effects import Knowledge, Reasoner
from kb.frozen import Result
from kb.logic import Proof
from kb.records import Records
from learners.monitoring.state.variables import StateSpec


class Effect(Result):
    vital: str
    label: str
    direction: str
    rule: str


class CheckedEffect(Effect):
    """An effect beside where its vital sign stood."""

    conflict: bool
    value: float | None
    low: float | None
    high: float | None
    proof: Proof | None = None  # given only on request


class Supposition(NamedTuple):
    """A change of dose to reason about. A rate is None where it cannot be converted."""

    stay: int
    minute: int
    drug: str
    move: str  # start, up, down or keep
    before: float | None
    after: float | None
    unit: str


def _as_intervention(supposed: Supposition) -> Supposition:
    """A drug that is kept running does what starting it at that dose would do."""
    if supposed.move == "keep":
        return supposed._replace(move="start", before=0.0)
    if supposed.after == 0:
        return supposed._replace(move="stop")
    return supposed


def expect(
    knowledge: Knowledge, spec: StateSpec, records: Records, suppositions: Sequence[Supposition]
) -> list[tuple[Effect, ...]]:
    """The effects of each, reasoned about alone: a physician may follow one and not another."""
    if not suppositions:
        return []
    spelling = {fold(name): name for name in spec.vitals}
    found: list[list[Effect]] = [[] for _ in suppositions]
    with _reasoner(knowledge, records, suppositions) as reasoner:
        derived = reasoner.effects()[["intervention", "vital", "direction", "rule"]]
    for position, folded, direction, rule in derived.to_numpy().tolist():
        vital = spelling.get(folded, folded)
        label = spec.dictionary[vital].label if vital in spec.dictionary else vital
        found[position].append(Effect(vital=vital, label=label, direction=direction, rule=rule))
    return [tuple(sorted(own, key=lambda effect: (effect.vital, effect.rule))) for own in found]


def prove(
    knowledge: Knowledge, records: Records, supposed: Supposition, effects: Sequence[CheckedEffect]
) -> tuple[CheckedEffect, ...]:
    """The effects, each with its proof. `records` need hold only the stay and its medication."""
    if not effects:
        return ()
    proved = []
    with _reasoner(knowledge, records, [supposed]) as reasoner:
        rows = {(row.vital, row.direction, row.rule): row for _, row in reasoner.effects().iterrows()}
        for effect in effects:
            proof = reasoner.proof(rows[fold(effect.vital), effect.direction, effect.rule])
            proved.append(effect.model_copy(update={"proof": proof}))
    return tuple(proved)


def _reasoner(knowledge: Knowledge, records: Records, suppositions: Sequence[Supposition]) -> Reasoner:
    table = pd.DataFrame(map(_as_intervention, suppositions)).rename(columns={"move": "change"})
    table = table.astype({"before": float, "after": float})
    table = table.assign(comparable=table["after"].notna(), case=np.arange(len(table)))
    return Reasoner(knowledge, table, records.stays, records)
