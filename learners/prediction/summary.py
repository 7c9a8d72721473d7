"""What is reported of held-out scores, whether they come from cross-validation or from new cases."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from learners.cohort import Cohort
from learners.metrics.arms import ARMS, Arm
from learners.metrics.cohort_table import cohort_table
from learners.metrics.confusion import classification
from learners.metrics.patients import Patients
from learners.metrics.ranking import Ranking, area, auc_difference
from learners.metrics.report import arms_report
from learners.metrics.subgroups import subgroup_report
from learners.prediction.scores import main_arm
from learners.prediction.wording import headline
from learners.training.crossval import HeldOut
from learners.training.model import Model
from learners.verdicts import advice_report

Report = dict[str, Any]
NEGLIGIBLE_WEIGHT = 0.01  # moves the odds by 1%


def summarise(cohort: Cohort, held: HeldOut) -> Report:
    task, parameters = cohort.definition.task, cohort.definition.parameters
    y, arm, is_risk = cohort.y, main_arm(held.scores), parameters.cost_method == "threshold"
    scores = {name: held.scores[name] for name in ARMS if name in held.scores}
    acts: dict[Arm, np.ndarray] = {"baseline": cohort.baseline}
    acts |= {name: held.acts(name) for name in scores}
    ratio = _cost_ratio(cohort, held.threshold)
    fold = held.fold if len(held.models) > 1 else None
    report = arms_report(
        y,
        scores,
        acts,
        fold,
        cohort.clusters,
        is_risk=is_risk,
        threshold=held.threshold,
        cost_ratio=ratio,
    ).to_data()
    models = [by_arm[arm] for by_arm in held.models.values()]
    summary = {
        "kind": "prediction",
        "name": cohort.definition.name,
        "words": {"event": task.event, "non_event": task.non_event, "action": task.action},
        "cases": len(y),
        "events": int(y.sum()),
        "patients": cohort.patients,
        "flow": cohort.flow,
        "learner": parameters.learner,
        "cost_method": parameters.cost_method,
        "is_risk": is_risk,
        "cost_ratio": ratio,
        "threshold": held.threshold,
        "arm": arm,
        **report,
        "at_sensitivity": _at_sensitivity(cohort, held),
        "advice": _advice(cohort, held, models),
        "uses_suggested": any(rule.suggested for rule in cohort.definition.rules),
        "settings": _settings(models),
        "notes": list(_notes(cohort, held, models)),
        "subgroups": [
            one.to_data()
            for one in subgroup_report(
                cohort.table[list(dict.fromkeys(task.subgroups))],
                y,
                held.scores[arm],
                held.acts(arm),
                cohort.clusters,
            )
        ],
        "cohort": [one.to_data() for one in cohort_table(cohort.table[list(cohort.variables)], y)],
    }
    return {"headline": headline(summary)} | summary


def _cost_ratio(cohort: Cohort, threshold: float) -> float | None:
    parameters = cohort.definition.parameters
    if isinstance(parameters.cost_ratio, float):
        return parameters.cost_ratio
    if parameters.cost_method == "threshold":
        return (1 - threshold) / threshold
    return float((~cohort.y).sum() / cohort.y.sum()) if cohort.y.any() else None


def _at_sensitivity(cohort: Cohort, held: HeldOut) -> Report:
    """What each arm achieves at the thresholds that its training folds picked for the target sensitivity."""
    patients = Patients(cohort.clusters, len(cohort))
    arms = {
        arm: classification(cohort.y, acts, patients).to_data()
        | {"thresholds": [models[arm].sensitivity_threshold for models in held.models.values()]}
        for arm, acts in held.at_sensitivity.items()
    }
    return {"target": cohort.definition.parameters.target_sensitivity, "arms": arms}


def _advice(cohort: Cohort, held: HeldOut, models: list[Model]) -> list[Report]:
    entries = advice_report(cohort.y, cohort.truths, cohort.directions, list(cohort.rules), cohort.clusters)
    weights = np.mean([model.rule_weights() for model in models], axis=0)
    losses: list[Report | None] = [*_losses(cohort, held)] or [None] * len(entries)
    return [
        entry.to_data()
        | {
            "when": rule.when,
            "risk": rule.risk,
            "suggested": rule.suggested,
            "weight": float(weight),
            "against_direction": bool(weight * rule.direction < -NEGLIGIBLE_WEIGHT),
            "without": loss,
        }
        for entry, rule, weight, loss in zip(entries, cohort.definition.rules, weights, losses, strict=True)
    ]


def _losses(cohort: Cohort, held: HeldOut) -> Iterator[Report]:
    """For each rule, what the model loses when it is trained without it."""
    if not len(held.without):
        return
    y, patients = cohort.y, Patients(cohort.clusters, len(cohort))
    full, acts = area(Ranking(y, held.scores["data_rules"])), held.acts("data_rules")
    for score in held.without:
        more_acts = (score >= held.threshold).astype(np.int8) - acts
        yield {
            "auc_lost": auc_difference(area(Ranking(y, score)), full, y, patients).to_data(),
            "more_missed": -int(more_acts[y].sum()),
            "fewer_spared": int(more_acts[~y].sum()),
        }


def _settings(models: list[Model]) -> list[Report]:
    """The kernels and values of C that were used, and by how many folds."""
    used = Counter(model.scorer.tuned for model in models if model.scorer.tuned)
    return [
        {"kernel": setting.kernel, "C": setting.C, "folds": folds} for setting, folds in used.most_common()
    ]


def _notes(cohort: Cohort, held: HeldOut, models: list[Model]) -> Iterator[str]:
    """What a reader must know before trusting the figures."""
    folded = len(held.models) > 1

    def where(count: int) -> str:
        return f" in {count} of {len(models)} folds" if folded else ""

    if flat := sum(model.is_flat for model in models):
        yield (
            f"The model found nothing that separates the outcomes{where(flat)}, "
            "and gave each such case the same risk: the share of events among its training cases."
        )
    if stuck := sum(not all(m.scorer.converged for m in by_arm.values()) for by_arm in held.models.values()):
        yield f"Training did not converge{where(stuck)}, so the scores are approximate. Try a smaller C."
    if folded and any(rule.suggested for rule in cohort.definition.rules):
        yield (
            "A suggested rule is in use. It was mined from these same cases, so these results flatter it; "
            "only sealed or new cases can test it."
        )
