"""One iteration of a monitoring study, its final policy, and the test of that on sealed or new stays."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kb.errors import Refusal
from kb.patients import recognisable
from kb.records import Records
from learners.evaluation import Evaluation
from learners.metrics.estimates import Report
from learners.monitoring.evaluation.summary import Results, results
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.fitting import Shortages, fit_policy, shortages, usual_dosing
from learners.monitoring.learning.policy import Policy
from learners.monitoring.learning.training import BASELINE
from learners.monitoring.study.check import Checked, Study, Tables, as_records, checked
from learners.monitoring.study.sealing import only
from learners.progress import Progress, silent, within


def evaluate(
    tables: Tables, definition: Study, *, open_sealed: bool = False, progress: Progress | None = None
) -> Evaluation:
    report = progress or silent
    report(0, "Reading the records")
    study = checked(tables, definition)
    if open_sealed and study.sealed.stays.empty:
        raise Refusal(
            "No stay is sealed, so there is nothing to open.", "Seal some first.", where="task.sealed"
        )
    examples = _examples(study)
    stay_fold = examples.stay_folds()
    fold = stay_fold.reindex(examples["stay"]).to_numpy()
    short, labels, policies = shortages(examples, fold), np.unique(stay_fold).tolist(), {}
    trained, done = (0.65, 0.85) if open_sealed else (0.8, 1)
    for at, label in enumerate(labels):
        step = within(report, 0.05, trained), at / len(labels), f"Training fold {at + 1} of {len(labels)}"
        policies[label] = _fit(examples, fold != label, short, _arms(study)[-1], *step)
    summary, scores, kept = results(
        examples, stay_fold, policies, short, _dosing(examples), within(report, trained, done)
    )
    summary |= {"folds": len(labels), "sealed": len(study.sealed.stays)}
    if open_sealed:
        opened = _test(study, examples, study.sealed, within(report, done, 1))
        summary["validation"], kept["validation"] = opened.summary | {"source": "sealed"}, opened.scores
    models = {label: policy.models for label, policy in policies.items()}
    return Evaluation(summary, scores, models, study.definition, kept)


def fit_final(
    tables: Tables, definition: Study, arm: str | None = None, *, progress: Progress | None = None
) -> Policy:
    """One arm, by default the fullest, trained on all development stays. Sealed stays stay sealed."""
    study = checked(tables, definition)
    arms, examples = _arms(study), _examples(study)
    if (arm := arm or arms[-1]) not in arms:
        raise Refusal(f'This study has no arm "{arm}".', f"Choose from: {', '.join(arms)}.", where="arm")
    short = shortages(examples)
    if all(why["intervention"] for why in short.values()):
        words = " ".join(f"{drug}: {why['intervention']}" for drug, why in short.items())
        raise Refusal(f"No drug could be learned. {words}", "Add more stays.", where="task.drugs")
    policy = _fit_all(examples, short, arm, progress or silent)
    unused = (f"/{BASELINE}", "/data_rules") if arm == "data" else (f"/{BASELINE}",)
    return replace(policy, models={k: model for k, model in policy.models.items() if not k.endswith(unused)})


def validate(
    development: Tables, new: Tables, definition: Study, *, progress: Progress | None = None
) -> Report:
    """Train on the development tables and test on new ones. The summary has the shape of an evaluation's.

    The stays of patients who were trained on are left out, and counted as `seen`.
    """
    study = checked(development, definition)
    records = as_records(new, study.definition)
    seen = (
        recognisable(records.stays["patient"]).isin(recognisable(study.records.stays["patient"])).to_numpy()
    )
    if seen.all():
        raise Refusal(
            "Every patient in the new tables is among the development stays.",
            "Use other patients. If other patients merely have the same ids, change the ids.",
        )
    found = _test(study, _examples(study), only(records, ~seen), progress or silent)
    if seen.any():
        found.summary["notes"].append(f"Stays left out, as their patients were trained on: {seen.sum():,}.")
    return found.summary | {"source": "table", "seen": int(seen.sum())}


def _test(study: Checked, trained: Examples, records: Records, progress: Progress) -> Results:
    short = shortages(trained)
    policy = _fit_all(trained, short, _arms(study)[-1], within(progress, 0, 0.5))
    examples, one_fold = Examples.of(records, study.definition, study.spec), pd.Series(0, records.stays.index)
    found = results(examples, one_fold, {0: policy}, short, _dosing(trained), within(progress, 0.5, 1))
    found.summary.update(trained_on=len(study.records.stays))
    return found


def _examples(study: Checked) -> Examples:
    return Examples.of(study.records, study.definition, study.spec)


def _arms(study: Checked) -> tuple[str, ...]:
    return ("data", "data_rules") if study.definition.rules else ("data",)


def _dosing(examples: Examples) -> Report:
    everyone = np.ones(len(examples.state), bool)
    return {
        drug: usual_dosing(examples, drug, everyone).model_dump() | {"unit": examples.dictionary[drug].unit}
        for drug in examples.moves
    }


def _fit(
    examples: Examples,
    train: np.ndarray,
    short: Shortages,
    arm: str,
    progress: Progress,
    at: float,
    words: str,
) -> Policy:
    progress(at, words)
    return fit_policy(examples, train, short, arm, lambda: progress(at, words))


def _fit_all(examples: Examples, short: Shortages, arm: str, progress: Progress) -> Policy:
    return _fit(
        examples, np.ones(len(examples.state), bool), short, arm, progress, 0, "Training on all stays"
    )
