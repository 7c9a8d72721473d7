"""From held-out scores to their summary, whether they come from cross-validation or from new cases."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from learners.cohort import Cohort
from learners.metrics.arms import Arm, arms_among
from learners.metrics.cohort_table import cohort_table
from learners.metrics.confusion import classification
from learners.metrics.report import ArmsReport, arms_report
from learners.metrics.subgroups import subgroup_report
from learners.prediction.advice import advice_results, judge_advice
from learners.prediction.costs import cost_ratio
from learners.prediction.follow_up import follow_up_summary
from learners.prediction.safeguards import safeguard_results
from learners.prediction.scores import main_arm
from learners.prediction.summary import ArmAtSensitivity, AtSensitivity, PredictionSummary, SettingUsed
from learners.training.crossval import HeldOut
from learners.training.model import Model
from learners.words.study import StudyWords


def summarise(cohort: Cohort, held: HeldOut, further_notes: Sequence[str] = ()) -> PredictionSummary:
    definition = cohort.definition
    arm = main_arm(held.scores)
    models = [by_arm[arm] for by_arm in held.models.values()]
    report = _arms_report(cohort, held)
    main = report.evaluated[arm]
    words = StudyWords.of(definition.task)
    grouped_by = cohort.table[list(dict.fromkeys(definition.task.subgroups))]
    verdicts, borne_out = judge_advice(cohort)
    return PredictionSummary(
        **dict(report),
        headline=words.headline(main, main.intervals.sensitivity, report.baseline),
        kind="prediction",
        name=definition.name,
        words=words,
        names_current_practice=bool(definition.task.baseline),
        cases=len(cohort),
        events=int(cohort.y.sum()),
        patients=cohort.patients,
        flow=cohort.flow,
        follow_up=follow_up_summary(cohort, held.scores[arm]),
        learner=definition.parameters.learner,
        cost_method=definition.parameters.cost_method,
        is_risk=not definition.parameters.reweights,
        cost_ratio=cost_ratio(cohort, held.threshold),
        threshold=held.threshold,
        arm=arm,
        at_sensitivity=_at_sensitivity(cohort, held),
        safeguards=safeguard_results(cohort, held.scores[arm] >= held.threshold),
        advice=advice_results(cohort, verdicts, held, models),
        borne_out=borne_out,
        uses_suggested=_uses_suggested(cohort),
        settings=_settings(models),
        notes=(*_notes(cohort, held, models), *further_notes),
        data_notes=cohort.cell_notes,
        subgroups=subgroup_report(
            grouped_by, cohort.y, held.scores[arm], held.acts(arm), cohort.clusters, cohort.follow_up
        ),
        cohort=cohort_table(cohort.columns, cohort.y, cohort.known),
    )


def _arms_report(cohort: Cohort, held: HeldOut) -> ArmsReport:
    scores = {arm: held.scores[arm] for arm in arms_among(held.scores)}
    acts: dict[Arm, np.ndarray] = {"baseline": cohort.baseline}
    acts |= {arm: held.acts(arm) for arm in scores}
    return arms_report(
        cohort.y,
        scores,
        acts,
        held.fold if len(held.models) > 1 else None,
        cohort.clusters,
        is_risk=not cohort.definition.parameters.reweights,
        threshold=held.threshold,
        cost_ratio=cost_ratio(cohort, held.threshold),
        overruling=held.overruling,
        follow_up=cohort.follow_up,
    )


def _at_sensitivity(cohort: Cohort, held: HeldOut) -> AtSensitivity:
    arms = {}
    for arm in arms_among(held.at_sensitivity):
        figures = classification(cohort.y, held.at_sensitivity[arm], cohort.as_patients)
        thresholds = tuple(models[arm].sensitivity_threshold for models in held.models.values())
        arms[arm] = ArmAtSensitivity(**dict(figures), thresholds=thresholds)
    return AtSensitivity(target=cohort.definition.parameters.target_sensitivity, arms=arms)


def _settings(models: list[Model]) -> tuple[SettingUsed, ...]:
    used = Counter(model.scorer.tuned for model in models if model.scorer.tuned)
    return tuple(
        SettingUsed(kernel=tuned.kernel, C=tuned.C, folds=folds) for tuned, folds in used.most_common()
    )


def _uses_suggested(cohort: Cohort) -> bool:
    return any(rule.suggested for rule in cohort.definition.rules)


def _notes(cohort: Cohort, held: HeldOut, models: list[Model]) -> Iterator[str]:
    is_cross_validation = len(held.models) > 1

    def in_folds(count: int) -> str:
        return f" in {count} of {len(models)} folds" if is_cross_validation else ""

    if flat := sum(model.is_flat for model in models):
        yield (
            f"The model found nothing that separates the outcomes{in_folds(flat)}, "
            "and gave each such case the same risk: the share of events among its training cases."
        )
    converged = [all(model.scorer.converged for model in by_arm.values()) for by_arm in held.models.values()]
    if stuck := converged.count(False):
        yield f"Training did not converge{in_folds(stuck)}, so the scores are approximate. Try a smaller C."
    if is_cross_validation and _uses_suggested(cohort):
        yield (
            "A suggested rule is in use. It was mined from these same cases, so these results flatter it; "
            "only sealed or new cases can test it."
        )
