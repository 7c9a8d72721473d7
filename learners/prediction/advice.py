"""Each rule's results: the verdict on it, its weight in the model, and what is lost without it."""

import numpy as np

from learners.cohort import Cohort
from learners.metrics.patients import Patients
from learners.metrics.ranking import Ranking, area, auc_difference
from learners.prediction.summary import AdviceResult, WithoutRule
from learners.training.crossval import HeldOut
from learners.training.model import Model
from learners.verdicts import advice_report

NEGLIGIBLE_WEIGHT = 0.01  # moves the odds by 1%


def advice_results(cohort: Cohort, held: HeldOut, models: list[Model]) -> tuple[AdviceResult, ...]:
    """`models` are those of the main arm, one for each fold."""
    verdicts = advice_report(cohort.y, cohort.truths, cohort.directions, list(cohort.rules), cohort.clusters)
    weights = np.mean([model.rule_weights() for model in models], axis=0)
    losses = _losses(cohort, held)
    return tuple(
        AdviceResult(
            **dict(verdicts[place]),
            when=rule.when,
            risk=rule.risk,
            suggested=rule.suggested,
            weight=float(weights[place]),
            against_direction=bool(weights[place] * rule.direction < -NEGLIGIBLE_WEIGHT),
            without=losses[place] if losses else None,
        )
        for place, rule in enumerate(cohort.definition.rules)
    )


def _losses(cohort: Cohort, held: HeldOut) -> list[WithoutRule]:
    """One for each rule; or none, if no model was trained without a rule."""
    if not len(held.without):
        return []
    y = cohort.y
    patients = Patients(cohort.clusters, len(cohort))
    with_all = area(Ranking(y, held.scores["data_rules"]))
    acts = held.acts("data_rules")
    losses = []
    for score in held.without:
        more_acts = held.acts_on(score).astype(np.int8) - acts
        loss = WithoutRule(
            auc_lost=auc_difference(area(Ranking(y, score)), with_all, y, patients),
            more_missed=-int(more_acts[y].sum()),
            fewer_spared=int(more_acts[~y].sum()),
        )
        losses.append(loss)
    return losses
