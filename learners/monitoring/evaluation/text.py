"""A monitoring study's results as plain text."""

from collections.abc import Iterator

from learners.definition.monitoring import MonitoringDefinition
from learners.metrics.estimates import Report
from learners.monitoring.evaluation.heldout import MOVES
from learners.monitoring.learning.training import BASELINE
from learners.training import registry
from learners.words.tables import columns, shown


def describe(summary: Report, definition: MonitoringDefinition) -> str:
    parts = [definition.name, *_results(summary, f"{summary['folds']} folds by patient")]
    if "validation" in summary:
        parts.append("Validation on the sealed stays")
        parts += _results(summary["validation"], f"trained on {summary['stays']:,} other stays")
    elif summary["sealed"]:
        parts.append(f"{summary['sealed']:,} stays are sealed. --open-sealed validates the models on them.")
    elif definition.task.sealed:
        parts.append("No stay meets the sealing condition, so none was set aside. Check its spelling.")
    return "\n\n".join(filter(None, parts))


def _results(summary: Report, method: str) -> Iterator[str]:
    yield summary["headline"]
    yield (
        f"{summary['stays']:,} stays of {summary['patients']:,} patients, {summary['readings']:,} readings, "
        f"{summary['interventions']:,} interventions with the task's drugs.\n"
        f"Learner: {registry.named(summary['learner']).title}, {method}."
    )
    for task, title, table in (
        ("direction", "Direction: up or down, given that a running infusion changed", _direction),
        ("intervention", "When to intervene: up, keep or down, at minutes when any drug changed", _timing),
    ):
        learned = {drug: figures for drug, figures in summary[task].items() if not figures["too_few"]}
        short = [
            f"{drug}: {figures['too_few']}" for drug, figures in summary[task].items() if figures["too_few"]
        ]
        yield "\n".join([title, *([table(learned)] if learned else []), *short])
    if learned:
        yield from (_matrix(drug, figures["matrix"]) for drug, figures in learned.items())
        yield _equivalence(learned, summary["dosing"])
    if summary["bedside"]:
        yield _bedside(summary["bedside"])
    if summary["advice"]:
        yield _advice(summary["advice"])
    yield _conformity(summary)
    found = summary["explanation"]
    yield "\n".join([found["words"], *(f"- {finding['words']}" for finding in found["findings"])])
    if summary["dropped"]:
        rows = [[row["table"], row["reason"], f"{row['count']:,}"] for row in summary["dropped"]]
        yield columns([["Table", "Dropped or altered", "Rows"], *rows], left=2)
    yield from summary["oppositions"] + summary["notes"]


def _direction(by_drug: Report) -> str:
    rows = [
        ["Drug", "Changes", "Accuracy", "SE", "Commonest", "Pressure alone", "AUC (95%)", "Pressure's AUC"]
    ]
    for drug, found in by_drug.items():
        shares = (
            found["accuracy"],
            found["standard_error"],
            found["commonest"]["value"],
            found[BASELINE]["accuracy"],
        )
        areas = _estimate(found["auc_interval"], ".3f"), shown(found[BASELINE]["auc"], ".3f")
        rows.append([drug, f"{found['n']:,}", *map(shown, shares), *areas])
    return columns(rows)


def _timing(by_drug: Report) -> str:
    rows = [["Drug", "Minutes", "Accuracy (95%)", "Commonest", "Pressure alone", "Opposite"]]
    for drug, found in by_drug.items():
        shares = found["commonest"]["value"], found[BASELINE]["accuracy"], found["opposite"]["value"]
        rows.append([drug, f"{found['n']:,}", _estimate(found["interval"]), *map(shown, shares)])
    return columns(rows)


def _matrix(drug: str, matrix: list[list[int]]) -> str:
    rows = [
        [f"recommended {move}", *(f"{n:,}" for n in row)] for move, row in zip(MOVES, matrix, strict=True)
    ]
    return columns([[drug, *(f"actual {move}" for move in MOVES)], *rows])


def _equivalence(by_drug: Report, dosing: Report) -> str:
    keys = ("same_pressure", "same_heart_rate", "same_effects", "same_behaviour", "doctor_kept")
    rows = [["Drug", "Step", "Assessable", "Pressure", "Heart rate", "All", "Behaviour", "Doctor kept"]]
    for drug, found in by_drug.items():
        same, own = found["equivalence"], dosing[drug]
        step = f"{own['step']:g} {own['unit']}" if own["step"] else "unknown"
        rows.append([drug, step, f"{same['assessable']:,}", *(f"{same[key]['count']:,}" for key in keys)])
    return f"The same expected effects as the doctor's intervention\n{columns(rows, left=2)}"


def _bedside(bedside: Report) -> str:
    rows = [["Drug", "Advised", "Doctors", "Changes foreseen (95%)", "Chance", "Chance, any hour"]]
    for drug, found in (bedside["by_drug"] | {"all": bedside}).items():
        rates = (shown(found[key], ".3f") for key in ("per_bed_hour", "doctors_per_bed_hour"))
        rows.append(
            [
                drug,
                *rates,
                _estimate(found["foreseen"]),
                shown(found["chance"]),
                shown(found["plain_chance"]),
            ]
        )
    verdict = "beats" if bedside["beats_chance"] else "is not shown to beat"
    return (
        f"At the bedside: changes per bed-hour, over {bedside['hours']:,} held-out hours\n{columns(rows)}\n"
        f"The advice {verdict} chance that knows which drugs are running."
    )


def _advice(advice: list[Report]) -> str:
    rows = [["Rule", "Says", "Verdict", "Holds", "Unknown", "Up with", "Up without", "Contradicted by"]]
    for rule in advice:
        counts = (f"{rule[key]:,}" for key in ("fires", "unknown"))
        rates = (shown(rule[key]["value"]) for key in ("rate_with", "rate_without"))
        says = f"{rule['drug']} {rule['dose']}"
        rows.append([rule["name"], says, rule["verdict"], *counts, *rates, f"{rule['contradictions']:,}"])
    return columns(rows, left=3)


def _conformity(summary: Report) -> str:
    report = summary["conflicts"]
    rows = [["Expected effects", "Against chance", "Strong", "Weak", "Contradictory", "Not assessable"]]
    for row in (*report["by_rule"], report["total"]):
        counts = (f"{row[verdict]:,}" for verdict in summary["conformity"])
        rows.append([row["name"], row["verdict"].replace("_", " "), *counts])
    approval = "" if summary["approved_by"] else " No physician has approved this knowledge base."
    return f"{columns(rows, left=2)}\n{report['total']['words']}{approval}"


def _estimate(found: Report, form: str = ".1%") -> str:
    return "{} ({}-{})".format(*(shown(found[key], form) for key in ("value", "low", "high")))
