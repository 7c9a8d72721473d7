"""Suggestions as plain data; see docs/methods/suggestions.md."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from kb.conditions import Condition
from kb.errors import Refusal
from learners.cohort import Cohort
from learners.patterns.evidence import Sample
from learners.prediction.scores import arm_scores
from learners.suggestions.gain import held_out_gains
from learners.suggestions.model import ModelSearch
from learners.suggestions.proposal import Proposal, Round
from learners.suggestions.rule import RuleSearch
from learners.suggestions.wording import describe, gain_sentence, overall_sentence


def for_rule(cohort: Cohort, name: str) -> dict[str, Any]:
    """Exceptions, added conditions and moved cut-offs for the advice of this name, best first."""
    if name not in cohort.rules:
        raise Refusal(f'This iteration has no rule "{name}".', "Switch the rule on, and run again.")
    sign = cohort.directions[list(cohort.rules).index(name)]
    rule = Condition.parse(cohort.rules[name])
    search = RuleSearch(rule, sign, cohort.table, cohort.dictionary, cohort.variables)
    return _report(search.propose, cohort, name)


def for_model(cohort: Cohort, scores: pd.DataFrame) -> dict[str, Any]:
    """New rules, then the groups in which the model errs. `scores` are an evaluation's, of the same cases."""
    if not cohort.table.index.isin(scores.index).all():
        raise Refusal("These scores belong to other cases than the study's.", "Run the iteration again.")
    held_out = arm_scores(scores).loc[cohort.table.index]
    search = ModelSearch(
        cohort.table[list(cohort.variables)],
        held_out["score"].to_numpy(float),
        held_out["act"].to_numpy(bool),
        [(sign, truth == 1) for sign, truth in zip(cohort.directions, cohort.truths.T, strict=True)],
    )
    return _report(search.propose, cohort, None)


def _report(
    propose: Callable[[Sample, np.ndarray], Round], cohort: Cohort, rule: str | None
) -> dict[str, Any]:
    sample = Sample(cohort.y, np.zeros(len(cohort), np.intp), cohort.clusters)
    tested, proposals = propose(sample, np.ones(len(cohort), bool))[:2] if len(cohort) else (0, [])
    gains = held_out_gains(propose, sample, proposals, cohort.definition.parameters.seed) if proposals else []
    return {
        "tested": tested,
        "sentence": overall_sentence(len(proposals), tested),
        "suggestions": [
            {"rule": rule} | _suggestion(proposal, gain, cohort)
            for proposal, gain in zip(proposals, gains, strict=True)
        ],
    }


def _suggestion(proposal: Proposal, gain: dict[str, Any], cohort: Cohort) -> dict[str, Any]:
    counts: dict[str, int] = {}
    for prefix, mask in (("", proposal.group), ("other_", proposal.others), ("rule_", proposal.holds)):
        counts |= {f"{prefix}cases": int(mask.sum()), f"{prefix}events": int(cohort.y[mask].sum())}
    return {
        "kind": proposal.kind,
        "when": proposal.when,
        "change": proposal.change,
        "risk": "raises" if proposal.sign > 0 else "lowers",
        **describe(proposal, counts, cohort.definition),
        "counts": counts,
        "p_value": proposal.p_value,
        "gain": gain | {"sentence": gain_sentence(proposal, gain)},
    }
