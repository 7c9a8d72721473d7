"""A bed's recent interventions whose effect went against the rules."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil

import pandas as pd

from kb.conditions.matching import fold
from kb.effects import Reasoner
from kb.effects.program import EFFECT, program
from kb.frozen import Result
from kb.levels import Abstraction, observed
from kb.records import Records
from learners.definition.monitoring import WAYS
from learners.monitoring.bedside.opinions import Moments
from learners.monitoring.learning.policy import Policy

RECENT_MINUTES = 240  # shorter than a trend, since judging an effect takes the level before it


class Expectation(Result):
    """One effect of a change that a doctor made."""

    minute: int
    drug: str
    vital: str
    direction: str
    rule: str


class ContraryEffect(Result):
    vital: str
    direction: str
    rule: str
    observed: str


class Contradiction(Result):
    minute: int
    drug: str
    change: str
    unit: str
    before: float
    after: float
    effects: tuple[ContraryEffect, ...]


Expectations = Mapping[int, Sequence[Expectation]]  # by stay


def expectations(
    policy: Policy,
    records: Records,
    abstraction: Abstraction,
    changes: pd.DataFrame,
    moments: Moments,
    known: Expectations,
) -> Expectations:
    """Passing a stay's back as `known`, while its medication and findings stay the same, saves the work."""
    knowledge = policy.definition.knowledge
    if "level_change" in program(knowledge).needs([EFFECT]):  # then any new reading may change them
        known = {}
    found = {stay: list(known.get(stay, ())) for stay in moments}
    unknown = changes[~changes["stay"].isin(list(known))]
    if len(unknown):
        spelling = {fold(name): name for name in policy.spec.vitals}
        with Reasoner(knowledge, unknown, records.stays, records, abstraction.changes) as reasoner:
            effects = reasoner.effects().drop_duplicates(["intervention", "vital", "direction"])
        for row in effects.to_dict("records"):
            row["vital"] = spelling.get(row["vital"], row["vital"])
            found[row["stay"]].append(Expectation(**{name: row[name] for name in Expectation.model_fields}))
    return {
        stay: [one for one in own if moments[stay] - one.minute <= RECENT_MINUTES]
        for stay, own in found.items()
    }


def contradictions(
    policy: Policy, abstraction: Abstraction, changes: pd.DataFrame, expected: Expectations
) -> dict[int, list[Contradiction]]:
    """Each stay's interventions with the effects that went the other way, the latest first."""
    found: dict[int, list[Contradiction]] = defaultdict(list)
    pairs = [(stay, one) for stay, own in expected.items() for one in own]
    if not pairs or abstraction.changes.empty:
        return found
    asked = pd.DataFrame([dict(one) | {"stay": stay} for stay, one in pairs])
    window = ceil(policy.definition.knowledge.response_minutes or 0) or None
    responses = observed(abstraction, asked["stay"], asked["minute"], asked["vital"], window)
    against = defaultdict(list)
    for (stay, one), seen in zip(pairs, responses["observed"], strict=True):
        if seen in WAYS and seen != one.direction:
            contrary = ContraryEffect(vital=one.vital, direction=one.direction, rule=one.rule, observed=seen)
            against[stay, one.minute, one.drug].append(contrary)
    for row in reversed(changes.to_dict("records")):
        if effects := against.get((row["stay"], row["minute"], row["drug"])):
            row["effects"] = effects
            found[row["stay"]].append(
                Contradiction(**{name: row[name] for name in Contradiction.model_fields})
            )
    return found
