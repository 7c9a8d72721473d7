"""What the doctors' changes say of each piece of advice."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from learners.definition.monitoring import Advice
from learners.metrics.patients import Patients
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.policy import Policy
from learners.monitoring.summary.drugs import DosingVerdict, TimingVerdict
from learners.verdicts import advice_report, rule_verdict

_NO_WEIGHT = 1e-6


def advice_verdicts(examples: Examples, policies: Collection[Policy]) -> tuple[DosingVerdict, ...]:
    """In the order of the study's rules. The `policies` give only the weights."""
    verdicts = {one.name: one for drug in examples.moves for one in _of_drug(examples, drug, policies)}
    return tuple(verdicts[rule.name] for rule in examples.definition.rules)


def _of_drug(examples: Examples, drug: str, policies: Collection[Policy]) -> Iterator[DosingVerdict]:
    rules = examples.definition.rules_for(drug)
    names = [rule.name for rule in rules]
    moves = examples.moves[drug]
    verdicts = advice_report(
        moves.sign[moves.titrated] > 0,
        examples.truths[names].to_numpy(np.int8)[moves.titrated],
        [rule.direction for rule in rules],
        names,
        examples["patient"][moves.titrated],
    )
    weights = _mean_weights(policies, drug) or [None] * len(rules)
    for rule, verdict, weight in zip(rules, verdicts, weights, strict=True):
        yield DosingVerdict(
            **dict(verdict),
            drug=drug,
            dose=rule.dose,
            weight=weight,
            against_direction=(weight or 0) * rule.direction < -_NO_WEIGHT,
            when_to_intervene=_timing_verdict(examples, rule),
        )


def _mean_weights(policies: Collection[Policy], drug: str) -> Sequence[float | None]:
    models = [model for policy in policies if (model := policy.model(drug, "direction"))]
    return np.mean([model.rule_weights() for model in models], axis=0).tolist() if models else []


def _timing_verdict(examples: Examples, rule: Advice) -> TimingVerdict:
    rows = examples["attended"]
    followed = examples.moves[rule.drug].sign[rows] == rule.direction
    patients = Patients(examples["patient"][rows], len(followed))
    verdict = rule_verdict(followed, examples.truths[rule.name].to_numpy()[rows], 1, patients)
    return TimingVerdict(**dict(verdict), drug=rule.drug, dose=rule.dose)
