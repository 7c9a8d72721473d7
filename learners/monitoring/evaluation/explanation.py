"""Conflict explanation: what separates contradicted effects from those that conform."""

from typing import Any

import numpy as np
import pandas as pd

from kb.conditions import Condition, quote
from kb.conflicts import Conflicts, distinct
from kb.conflicts.detection import patients_of
from kb.effects.context import context
from kb.effects.model import Knowledge
from kb.effects.reasoner import Reasoner
from kb.effects.revision import revise
from kb.records import Records, interventions
from learners.patterns import Finding, search

__all__ = ["explain_conflicts", "revise"]

# Among thousands of effects, 4% against 2% is significant, and no reason to change a rule.
RELEVANT = 0.10
_TO_SPARE = 20  # effects on a vital sign, before the rules are believed to hold for it


def explain_conflicts(knowledge: Knowledge, records: Records, conflicts: Conflicts) -> dict[str, Any]:
    """Groups of patients and medication in which effects are contradicted more often, or less.

    A finding's `condition`, `rules` and `how` are the arguments of `revise`. Its `p_value` is that of the
    group on all vital signs. Groups that differ by less than RELEVANT are only listed, under `slight`.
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
    findings = [_finding(finding, table.loc[once.index], once) for finding in found.findings]
    for finding in findings:
        inside = Condition.parse(finding["condition"]).truth(table) == 1
        finding["rules"] = assessed.loc[inside, "rule"].value_counts().index.tolist()
    clear = [finding for finding in findings if abs(finding["difference"]) >= RELEVANT]
    return {
        "tested": found.tested,
        "possible": found.possible,
        "predicates": list(table.columns),
        "effects": len(once),
        "contradictions": int(contradicted.sum()),
        "findings": clear,
        "slight": [finding["words"] for finding in findings if finding not in clear],
        "words": _conclusion(len(clear), found.tested, int(contradicted.sum())),
    }


def _finding(finding: Finding, table: pd.DataFrame, effects: pd.DataFrame) -> dict[str, Any]:
    contradicted = effects["verdict"] == "contradictory"
    parts = list(finding.parts)
    if finding.direction == "more":
        inside = Condition.parse(finding.condition).truth(table) == 1
        parts += _vitals_concerned(table["vital"], inside, contradicted)
    condition = Condition.parse(" and ".join(parts))
    inside = condition.truth(table) == 1
    group, others = contradicted[inside], contradicted[~inside]
    patients = int(effects.loc[inside, "patient"].nunique())
    return {
        "condition": str(condition),
        "parts": parts,
        "how": "exception" if finding.direction == "more" else "premise",
        "direction": finding.direction,
        "cases": len(group),
        "events": int(group.sum()),
        "patients": patients,
        "other_cases": len(others),
        "other_events": int(others.sum()),
        "difference": float(group.mean() - others.mean()),
        "p_value": finding.p_value,
        "words": f"When {condition.words()}, {group.mean():.0%} of effects were contradicted "
        f"({group.sum():,} of {len(group):,}, in {patients:,} patients), "
        f"against {others.mean():.0%} of the others.",
    }


def _vitals_concerned(vital: pd.Series, inside: np.ndarray, contradicted: pd.Series) -> list[str]:
    """A test that spares the vital signs on which the rules still hold in the group, if there are any."""
    group = contradicted[inside].groupby(vital[inside], observed=True)
    excess = (group.mean() - contradicted[~inside].groupby(vital[~inside], observed=True).mean()).dropna()
    spared = [
        name for name in excess.index if excess[name] < RELEVANT / 2 and group.size()[name] >= _TO_SPARE
    ]
    concerned = [quote(name) for name in group.size().index if name not in spared]
    return [f"vital in ({', '.join(concerned)})"] if spared and excess.max() >= RELEVANT else []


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
