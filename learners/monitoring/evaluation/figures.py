"""Each drug's figures, from its held-out rows. A baseline stands beside every one."""

from collections.abc import Mapping
from itertools import zip_longest

import numpy as np
import pandas as pd

from learners.definition.monitoring import WAYS, Advice
from learners.metrics.estimates import Report
from learners.metrics.multiclass import matrix_report
from learners.metrics.patients import Patients
from learners.metrics.ranking import Ranking, area, auc_difference, auc_interval
from learners.metrics.rates import rate, rate_difference
from learners.monitoring.evaluation.equivalence import SAME
from learners.monitoring.evaluation.heldout import MOVES
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.policy import Policy
from learners.monitoring.learning.training import BASELINE, task_rows
from learners.verdicts import advice_report, rule_verdict

_OTHER_ARMS = ("data", BASELINE)


def unlearned(examples: Examples, drug: str, task: str, why: str) -> Report:
    figures = ("auc",) if task == "direction" else ("matrix", "same_effects")
    return {"n": int(task_rows(examples, drug, task).sum()), "too_few": why} | dict.fromkeys(
        ("accuracy", *figures)
    )


def direction_figures(rows: pd.DataFrame) -> Report:
    """The paper's Figure 4."""
    report, y = _answers(rows, tuple(WAYS)), (rows["actual"] == "up").to_numpy()
    patients = Patients(rows["patient"], len(rows))
    main = area(Ranking(y, rows["score"].to_numpy()))
    for arm in filter(report.get, _OTHER_ARMS):
        other = area(Ranking(y, rows[f"score_{arm}"].to_numpy()))
        interval = auc_interval(other, y, patients).to_data()
        gain = auc_difference(other, main, y, patients).to_data()
        report[arm] |= {"auc": interval["value"], "auc_interval": interval, "auc_gain": gain}
    interval = auc_interval(main, y, patients).to_data()
    return report | {"auc": interval["value"], "auc_interval": interval}


def intervention_figures(rows: pd.DataFrame) -> Report:
    """The paper's Figures 5 and 8."""
    patients, assessable = Patients(rows["patient"], len(rows)), (rows["same_effects"] >= 0).to_numpy()
    same = {name: (rows[name] == 1).to_numpy() for name in SAME}
    same["same_behaviour"] = (rows["recommended"] == rows["actual"]).to_numpy()
    rates = {name: rate(hit, assessable, patients).to_data() for name, hit in same.items()}
    kept = (rows["actual"] == "keep").to_numpy()  # there, always saying "keep" has the same effects too
    counts = {"assessable": int(assessable.sum()), "not_assessable": int((~assessable).sum())}
    return _answers(rows, MOVES) | {
        "same_effects": rates["same_effects"]["count"] if assessable.any() else None,
        "equivalence": rates | counts | {"doctor_kept": rate(kept, assessable, patients).to_data()},
    }


def _answers(rows: pd.DataFrame, labels: tuple[str, ...]) -> Report:
    patient, everyone = rows["patient"].to_numpy(), np.ones(len(rows), bool)
    patients, right = Patients(patient, len(rows)), (rows["recommended"] == rows["actual"]).to_numpy()
    report: Report = matrix_report(
        rows["recommended"], rows["actual"], labels, patient, opposites=tuple(WAYS)
    ).to_data()
    for arm in _OTHER_ARMS:
        report[arm] = None
        if f"recommended_{arm}" in rows and rows[f"recommended_{arm}"].notna().all():
            answers = rows[f"recommended_{arm}"]
            found = matrix_report(answers, rows["actual"], labels, patient, opposites=tuple(WAYS)).to_data()
            gain = rate_difference(
                (answers == rows["actual"]).to_numpy(), right, everyone, patients
            ).to_data()
            report[arm] = {key: found[key] for key in ("accuracy", "interval", "matrix", "opposite", "kappa")}
            report[arm]["gain"] = gain
    return report | {"patients": patients.count, "too_few": None}


def advice_figures(examples: Examples, policies: Mapping[int, Policy]) -> list[Report]:
    """A verdict from the changes of a running infusion, and one from all minutes with an intervention."""
    entries = {}
    for drug, moves in examples.moves.items():
        rules, rows = examples.definition.rules_for(drug), moves.titrated
        names, directions = [rule.name for rule in rules], [rule.direction for rule in rules]
        truths = examples.truths[names].to_numpy(np.int8)[rows]
        found = advice_report(moves.sign[rows] > 0, truths, directions, names, examples["patient"][rows])
        models = [model for policy in policies.values() if (model := policy.model(drug, "direction"))]
        weights = np.mean([model.rule_weights() for model in models], axis=0).tolist() if models else []
        for rule, entry, weight in zip_longest(rules, found, weights):
            entries[rule.name] = _for(rule, entry.to_data()) | {
                "weight": weight,
                "against_direction": (weight or 0) * rule.direction < -1e-6,
                "when_to_intervene": _for(rule, _followed(examples, rule)),
            }
    return [entries[rule.name] for rule in examples.definition.rules]


def _followed(examples: Examples, rule: Advice) -> Report:
    """Whether the doctors did as the rule says more often when it held."""
    rows = examples["attended"]
    followed = examples.moves[rule.drug].sign[rows] == rule.direction
    patients = Patients(examples["patient"][rows], len(followed))
    return rule_verdict(followed, examples.truths[rule.name].to_numpy()[rows], 1, patients).to_data()


def _for(rule: Advice, verdict: Report) -> Report:
    return {key: value for key, value in verdict.items() if key != "risk"} | {
        "drug": rule.drug,
        "dose": rule.dose,
    }
