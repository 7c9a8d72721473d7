"""A prediction study's results as plain text."""

from collections.abc import Iterator

from learners.definition.prediction import PredictionDefinition
from learners.prediction.summary import Report
from learners.training import registry
from learners.words.tables import columns, shown

ARM_NAMES = {"baseline": "Baseline", "data": "Data", "rules": "Rules", "data_rules": "Data + rules"}


def describe(summary: Report, definition: PredictionDefinition) -> str:
    method = f"{summary['folds']} folds"
    if definition.task.patient_id:
        method += " by patient"
    parts = [definition.name, *_results(summary, method)]
    if repeats := summary["repeats"]:
        parts.append(_steadiness(repeats[summary["arm"]]))
    parts += [entry["sentence"] for entry in summary["giveaways"]]
    if "validation" in summary:
        validation = summary["validation"]
        parts += [
            "Validation on the sealed cases",
            *_results(validation, f"trained on {summary['cases']:,} others"),
        ]
    elif summary["sealed"]:
        parts.append(f"{summary['sealed']:,} cases stay sealed. --open-sealed validates the model on them.")
    return "\n\n".join(filter(None, parts))


def _results(summary: Report, method: str) -> Iterator[str]:
    words = summary["words"]
    yield summary["headline"]
    left_out = [f"{step['words']}: {step['cases']:,}." for step in summary["flow"]["left_out"]]
    rule = (
        f"a risk of {summary['threshold']:.1%}"
        if summary["is_risk"]
        else f"a score of {summary['threshold']:g}"
    )
    yield (
        " ".join([f"{summary['cases']:,} cases, {summary['events']:,} {words['event']}.", *left_out])
        + f"\nLearner: {registry.named(summary['learner']).title}, {method}. Acts at {rule} or more."
    )
    yield _arms_table(summary)
    if summary["advice"]:
        yield f"Did the advice help? {summary['advice_helped']['sentence']}"
        yield _advice_table(summary)
    for rule_report in summary["advice"]:
        if rule_report["against_direction"]:
            yield f'The learner uses "{rule_report["name"]}" against its stated direction.'
    yield from summary["notes"]


def _arms_table(summary: Report) -> str:
    words = summary["words"]
    arms = {ARM_NAMES[name]: arm for name, arm in summary["arms"].items() if arm}
    rows = [["", *arms]]
    counts = {
        "tp": f"Found ({words['event']})",
        "fn": f"Missed ({words['event']})",
        "fp": f"Needless {words['action']}",
        "tn": f"Spared ({words['non_event']})",
    }
    rows += [[label, *(f"{arm[key]:,}" for arm in arms.values())] for key, label in counts.items()]
    for label, form in (("Sensitivity", ".1%"), ("Specificity", ".1%"), ("PPV", ".1%"), ("AUC", ".3f")):
        found = [arm["intervals"][label.lower()] for arm in arms.values()]
        rows.append([label, *(shown(one["value"], form) for one in found)])
        rows.append(["  95% interval", *(_interval(one, form) for one in found)])
    if not any(arm["fold_test"] for arm in arms.values()):
        return columns(rows)
    rows.append(["p *", *(_p_value(arm["p_value"]) for arm in arms.values())])
    return (
        columns(rows)
        + "\n* One-sided t-test of each fold's specificity against the baseline. It ignores misses."
    )


def _advice_table(summary: Report) -> str:
    rows = [["Rule", "Risk", "Verdict", "Holds", "Unknown", "Rate with", "Rate without", "Contradicted by"]]
    for rule in summary["advice"]:
        counts = (f"{rule[key]:,}" for key in ("fires", "unknown"))
        rates = (shown(rule[key]["value"], ".1%") for key in ("rate_with", "rate_without"))
        rows.append(
            [rule["name"], rule["risk"], rule["verdict"], *counts, *rates, f"{rule['contradictions']:,}"]
        )
    return columns(rows, left=3)


def _steadiness(repeats: Report) -> str:
    areas, missed = repeats["auc"], repeats["fn"]
    return (
        f"Over {len(areas)} repeats the AUC ran from {min(areas):.3f} to {max(areas):.3f} and the misses "
        f"from {min(missed):,} to {max(missed):,}. Cases that changed side: {repeats['changed_side']:,}."
    )


def _interval(found: Report, form: str) -> str:
    return "-" if found["low"] is None else f"{found['low']:{form}}-{found['high']:{form}}".replace("%-", "-")


def _p_value(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else shown(value, ".3f")
