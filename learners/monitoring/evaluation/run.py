"""One iteration of a monitoring study, its final policy, and the test of that on sealed or new stays."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from kb.effects.slips import slips
from kb.errors import Refusal
from kb.records import Records, notes_on
from kb.records.sign_units import with_units_fixed
from learners.definition.monitoring import MonitoringDefinition
from learners.evaluation import Evaluation
from learners.monitoring.evaluation.judging import HeldOutResults, judge
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.fitting import Shortages, fit_policy, shortages, usual_dosing
from learners.monitoring.learning.policy import Policy
from learners.monitoring.learning.training import BASELINE
from learners.monitoring.study.check import StudyFile, Tables, as_records, checked
from learners.monitoring.study.overlap import overlap_of
from learners.monitoring.study.sealing import only
from learners.monitoring.summary import MonitoringSummary
from learners.monitoring.summary.drugs import UsualDosing
from learners.progress import Progress, silent, within


def evaluate(
    tables: Tables, definition: StudyFile, *, open_sealed: bool = False, progress: Progress | None = None
) -> Evaluation[MonitoringDefinition, MonitoringSummary]:
    report = progress or silent
    report(0, "Reading the records")
    study = checked(tables, definition)
    if open_sealed and study.sealed.stays.empty:
        raise Refusal(
            "No stay is sealed, so there is nothing to open.", "Seal some first.", where="task.sealed"
        )
    examples = Examples.of(study.records, study.definition, study.spec)
    stay_fold = examples.stay_folds()
    short = shortages(examples, stay_fold.reindex(examples["stay"]).to_numpy())
    trained, judged = (0.65, 0.85) if open_sealed else (0.8, 1)
    policies = _fit_folds(examples, stay_fold, short, within(report, 0.05, trained))
    results = judge(examples, stay_fold, policies, short, _dosing(examples), within(report, trained, judged))
    never_applying = slips(study.definition.knowledge, study.records)
    slip_notes = [f"Part of the knowledge base can never apply. {slip.message}" for slip in never_applying]
    notes = (*notes_on(study.records), *slip_notes, *results.summary.notes)
    summary = results.summary.model_copy(
        update={"folds": len(policies), "sealed": len(study.sealed.stays), "notes": notes}
    )
    kept = dict(results.tables)
    if open_sealed:
        opened = _test(examples, study.sealed, within(report, judged, 1))
        validation = opened.summary.model_copy(update={"source": "sealed"})
        summary = summary.model_copy(update={"validation": validation})
        kept["validation"] = opened.scores
    models = {label: policy.models for label, policy in policies.items()}
    return Evaluation(summary, results.scores, models, study.definition, kept)


def fit_final(
    tables: Tables, definition: StudyFile, arm: str | None = None, *, progress: Progress | None = None
) -> Policy:
    """One arm, by default the fullest, trained on all development stays. Sealed stays stay sealed."""
    study = checked(tables, definition)
    arms = _arms(study.definition)
    arm = arm or arms[-1]
    if arm not in arms:
        raise Refusal(f'This study has no arm "{arm}".', f"Choose from: {', '.join(arms)}.", where="arm")
    examples = Examples.of(study.records, study.definition, study.spec)
    short = shortages(examples)
    if all(why["intervention"] for why in short.values()):
        words = " ".join(f"{drug}: {why['intervention']}" for drug, why in short.items())
        raise Refusal(f"No drug could be learned. {words}", "Add more stays.", where="task.drugs")
    policy = _fit_all(examples, short, arm, progress or silent)
    unused = (f"/{BASELINE}", "/data_rules") if arm == "data" else (f"/{BASELINE}",)
    used = {name: model for name, model in policy.models.items() if not name.endswith(unused)}
    return replace(policy, models=used)


def validate(
    development: Tables,
    new: Tables,
    definition: StudyFile,
    *,
    same_ids: bool | None = None,
    progress: Progress | None = None,
) -> MonitoringSummary:
    """Train on the development tables and test on new ones.

    The stays of patients who were trained on are left out, and counted as `seen`. `same_ids` says whether
    both have one hospital's ids. Unsaid, `IdsInDoubt` asks where it must.
    """
    study = checked(development, definition)
    units = {name: sign.unit for name, sign in study.records.signs.items()}
    vitals = with_units_fixed(study.definition.vitals, units)
    records = as_records(new, study.definition.model_copy(update={"vitals": vitals}))
    seen = overlap_of(study.records.stays, records.stays).known_patients(same_ids)
    if seen.all():
        raise Refusal(
            "Every patient in the new tables is among the development stays.", "Use other patients."
        )
    trained = Examples.of(study.records, study.definition, study.spec)
    summary = _test(trained, only(records, ~seen), progress or silent).summary
    notes = summary.notes
    if seen.any():
        notes += (f"Stays left out, as their patients were trained on: {seen.sum():,}.",)
    return summary.model_copy(update={"notes": notes, "source": "table", "seen": int(seen.sum())})


def _test(trained: Examples, records: Records, progress: Progress) -> HeldOutResults:
    short = shortages(trained)
    policy = _fit_all(trained, short, _arms(trained.definition)[-1], within(progress, 0, 0.5))
    examples = Examples.of(records, trained.definition, trained.spec)
    one_fold = pd.Series(0, records.stays.index)
    results = judge(examples, one_fold, {0: policy}, short, _dosing(trained), within(progress, 0.5, 1))
    summary = results.summary.model_copy(update={"trained_on": len(trained.records.stays)})
    return replace(results, summary=summary)


def _arms(definition: MonitoringDefinition) -> tuple[str, ...]:
    return ("data", "data_rules") if definition.rules else ("data",)


def _dosing(examples: Examples) -> dict[str, UsualDosing]:
    everyone = np.ones(len(examples.state), bool)
    return {
        drug: UsualDosing(**dict(usual_dosing(examples, drug, everyone)), unit=examples.dictionary[drug].unit)
        for drug in examples.moves
    }


def _fit_folds(
    examples: Examples, stay_fold: pd.Series, short: Shortages, progress: Progress
) -> dict[int, Policy]:
    """For each fold, the policy that was trained on the others."""
    fold = stay_fold.reindex(examples["stay"]).to_numpy()
    labels = np.unique(stay_fold).tolist()
    policies = {}
    for done, label in enumerate(labels):
        tick = partial(progress, done / len(labels), f"Training fold {done + 1} of {len(labels)}")
        tick()
        policies[label] = fit_policy(examples, fold != label, short, _arms(examples.definition)[-1], tick)
    return policies


def _fit_all(examples: Examples, short: Shortages, arm: str, progress: Progress) -> Policy:
    tick = partial(progress, 0, "Training on all stays")
    tick()
    return fit_policy(examples, np.ones(len(examples.state), bool), short, arm, tick)
