"""Conflict explanation: what separates contradicted effects from those that conform."""

import numpy as np
import pandas as pd

from kb.conditions import Condition, quote
from kb.conflicts import Conflicts, distinct
from kb.conflicts.detection import patients_of
from kb.effects.context import context
from kb.effects.model import Knowledge
from kb.effects.reasoner import Reasoner
from kb.records import Records, interventions
from learners.monitoring.summary.knowledge import ConflictExplanation, ConflictGroup
from learners.patterns import Finding, search

# Among thousands of effects, 4% against 2% is significant, and no reason to change a rule.
RELEVANT = 0.10
_TO_SPARE = 20  # effects on a vital sign, before the rules are believed to hold for it


def explain_conflicts(knowledge: Knowledge, records: Records, conflicts: Conflicts) -> ConflictExplanation:
    """Groups of patients and medication in which effects are contradicted more often, or less.

    Groups that differ by less than RELEVANT are only listed, under `slight`.
    """
    assessed = conflicts.effects[conflicts.effects["verdict"] != "not_assessable"]
    once = distinct(assessed)
    once = once.assign(patient=patients_of(records).reindex(once["stay"]).to_numpy())
    contradicted = (once["verdict"] == "contradictory").to_numpy()
    with Reasoner(knowledge, interventions(records), records.stays, records) as reasoner:
        table = context(reasoner, assessed)
    found = search(
        table.loc[once.index],
        contradicted,
        patient=once["patient"].to_numpy(),
        # Some vital signs are simply more restless than others, which explains nothing.
        strata=once["vital"].to_numpy(),
    )
    groups = [_group(finding, table, once, assessed["rule"]) for finding in found.findings]
    clear = tuple(group for group in groups if abs(group.difference) >= RELEVANT)
    contradictions = int(contradicted.sum())
    return ConflictExplanation(
        tested=found.tested,
        possible=found.possible,
        predicates=tuple(table.columns),
        effects=len(once),
        contradictions=contradictions,
        findings=clear,
        slight=tuple(group.words for group in groups if group not in clear),
        words=_conclusion(len(clear), found.tested, contradictions),
    )


def _group(finding: Finding, table: pd.DataFrame, effects: pd.DataFrame, rules: pd.Series) -> ConflictGroup:
    """`effects` are the distinct ones. `table` and `rules` have a row for each rule that gave one."""
    contradicted = effects["verdict"] == "contradictory"
    of_effects = table.loc[effects.index]
    parts = list(finding.parts)
    if finding.direction == "more":
        inside = Condition.parse(finding.condition).truth(of_effects) == 1
        parts += _vitals_concerned(of_effects["vital"], inside, contradicted)
    condition = Condition.parse(" and ".join(parts))
    inside = condition.truth(of_effects) == 1
    group = contradicted[inside]
    others = contradicted[~inside]
    patients = int(effects.loc[inside, "patient"].nunique())
    return ConflictGroup(
        condition=str(condition),
        parts=tuple(parts),
        how="exception" if finding.direction == "more" else "premise",
        direction=finding.direction,
        cases=len(group),
        events=int(group.sum()),
        patients=patients,
        other_cases=len(others),
        other_events=int(others.sum()),
        difference=float(group.mean() - others.mean()),
        p_value=finding.p_value,
        words=f"When {condition.words()}, {group.mean():.0%} of effects were contradicted "
        f"({group.sum():,} of {len(group):,}, in {patients:,} patients), "
        f"against {others.mean():.0%} of the others.",
        rules=tuple(rules[condition.truth(table) == 1].value_counts().index),
    )


def _vitals_concerned(vital: pd.Series, inside: np.ndarray, contradicted: pd.Series) -> list[str]:
    """A test that spares the vital signs on which the rules still hold in the group, if there are any."""
    group = contradicted[inside].groupby(vital[inside], observed=True)
    others = contradicted[~inside].groupby(vital[~inside], observed=True)
    excess = (group.mean() - others.mean()).dropna()
    sizes = group.size()
    spared = [name for name in excess.index if excess[name] < RELEVANT / 2 and sizes[name] >= _TO_SPARE]
    if not spared or excess.max() < RELEVANT:
        return []
    concerned = [quote(name) for name in sizes.index if name not in spared]
    return [f"vital in ({', '.join(concerned)})"]


def _conclusion(findings: int, tested: int, contradictions: int) -> str:
    if not contradictions:
        return "No effect was contradicted, so there is nothing to explain."
    if not tested:
        return "There are too few effects to search for an explanation."
    search_words = f"{tested:,} hypotheses were tested, allowing for their number and for repeated patients."
    if not findings:
        return (
            f"Nothing in these records clearly separates contradicted effects from the rest. {search_words}"
        )
    groups = "One group stands" if findings == 1 else f"{findings} groups stand"
    return f"{groups} out. {search_words} A revision fits these patients; only new ones can confirm it."
