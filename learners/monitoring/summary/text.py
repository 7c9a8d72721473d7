"""A monitoring study's results as plain text."""

from collections.abc import Iterator, Mapping, Sequence

from kb.conflicts import VERDICTS
from learners.definition.monitoring import MonitoringDefinition
from learners.metrics.estimates import Estimate
from learners.metrics.multiclass import Matrix
from learners.monitoring.summary.drugs import (
    MOVES,
    BedsideFigures,
    DirectionFigures,
    DosingVerdict,
    InterventionFigures,
    Unlearned,
)
from learners.monitoring.summary.study import MonitoringSummary
from learners.training import registry
from learners.words.numbers import fixed, fixed_range, percent, percent_range
from learners.words.tables import columns

_RIVALS = ("Commonest", "Pressure alone", "Protocol")


def describe(summary: MonitoringSummary, definition: MonitoringDefinition) -> str:
    parts = [definition.name, *_results(summary, f"{summary.folds} folds by patient")]
    if summary.validation:
        parts.append("Validation on the sealed stays")
        parts += _results(summary.validation, f"trained on {summary.stays:,} other stays")
    elif summary.sealed:
        parts.append(f"{summary.sealed:,} stays are sealed. --open-sealed validates the models on them.")
    elif definition.task.sealed:
        parts.append("No stay meets the sealing condition, so none was set aside. Check its spelling.")
    return "\n\n".join(filter(None, parts))


def _results(summary: MonitoringSummary, method: str) -> Iterator[str]:
    yield summary.headline
    yield "\n".join(summary.shortcomings)
    yield (
        f"{summary.stays:,} stays of {summary.patients:,} patients, {summary.readings:,} readings, "
        f"{summary.interventions:,} interventions with the task's drugs.\n"
        f"Learner: {registry.named(summary.learner).title}, {method}."
    )
    yield _task(
        "Direction: up or down, given that a running infusion changed",
        _direction(summary.learned_directions),
        summary.direction,
    )
    yield _task(
        "When to intervene: up, keep or down, at minutes when any drug changed",
        _timing(summary.learned_interventions),
        summary.intervention,
    )
    for drug, figures in summary.learned_interventions.items():
        yield _matrix(drug, figures.matrix)
    if summary.learned_interventions:
        yield _equivalence(summary)
    if summary.bedside:
        yield _bedside(summary.bedside)
    if summary.advice:
        yield _advice(summary.advice)
    yield _conformity(summary)
    yield "\n".join([summary.explanation.words, *(f"- {one.words}" for one in summary.explanation.findings)])
    if summary.dropped:
        rows = [[row.table, row.reason, f"{row.count:,}"] for row in summary.dropped]
        yield columns([["Table", "Dropped or altered", "Rows"], *rows], left=2)
    yield from summary.oppositions + summary.notes


def _task(
    title: str,
    table: list[list[str]],
    drugs: Mapping[str, DirectionFigures | InterventionFigures | Unlearned],
) -> str:
    lines = [title, columns(table)] if len(table) > 1 else [title]
    lines += [f"{drug}: {figures.too_few}" for drug, figures in drugs.items() if figures.too_few]
    return "\n".join(lines)


def _direction(drugs: Mapping[str, DirectionFigures]) -> list[list[str]]:
    rows = [["Drug", "Changes", "Accuracy", "SE", *_RIVALS, "AUC (95%)", "Pressure's AUC"]]
    for drug, found in drugs.items():
        own = f"{found.n:,}", _share(found.accuracy), _share(found.standard_error)
        areas = f"{fixed(found.auc, 3)} ({fixed_range(found.auc_interval, 3)})", fixed(found.pressure.auc, 3)
        rows.append([drug, *own, *_rivals(found), *areas])
    return rows


def _timing(drugs: Mapping[str, InterventionFigures]) -> list[list[str]]:
    rows = [["Drug", "Minutes", "Accuracy (95%)", *_RIVALS, "Opposite"]]
    for drug, found in drugs.items():
        opposite = _share(found.opposite.value if found.opposite else None)
        rows.append([drug, f"{found.n:,}", _with_interval(found.interval), *_rivals(found), opposite])
    return rows


def _rivals(found: DirectionFigures | InterventionFigures) -> list[str]:
    protocol = found.protocol.accuracy if found.protocol else None
    return [_share(found.commonest.value), _share(found.pressure.accuracy), _share(protocol)]


def _matrix(drug: str, matrix: Matrix) -> str:
    rows = [[drug, *(f"actual {move}" for move in MOVES)]]
    for move, counts in zip(MOVES, matrix, strict=True):
        rows.append([f"recommended {move}", *(f"{count:,}" for count in counts)])
    return columns(rows)


def _equivalence(summary: MonitoringSummary) -> str:
    rows = [["Drug", "Step", "Assessable", "Pressure", "Heart rate", "All", "Behaviour", "Doctor kept"]]
    for drug, figures in summary.learned_interventions.items():
        dosing = summary.dosing[drug]
        step = f"{dosing.step:g} {dosing.unit}" if dosing.step else "unknown"
        same = figures.equivalence
        rates = same.same_pressure, same.same_heart_rate, same.same_effects, same.same_behaviour
        counts = (f"{rate.count:,}" for rate in (*rates, same.doctor_kept))
        rows.append([drug, step, f"{same.assessable:,}", *counts])
    return f"The same expected effects as the doctor's intervention\n{columns(rows, left=2)}"


def _bedside(bedside: BedsideFigures) -> str:
    rows = [["Drug", "Advised", "Doctors", "Changes foreseen (95%)", "Chance", "Chance, any hour"]]
    for drug, found in [*bedside.by_drug.items(), ("all", bedside)]:
        rates = fixed(found.per_bed_hour, 3), fixed(found.doctors_per_bed_hour, 3)
        chances = _share(found.chance), _share(found.plain_chance)
        rows.append([drug, *rates, _with_interval(found.foreseen), *chances])
    verdict = "beats" if bedside.beats_chance else "is not shown to beat"
    return (
        f"At the bedside: changes per bed-hour, over {bedside.hours:,} held-out hours\n{columns(rows)}\n"
        f"The advice {verdict} chance that knows which drugs are running."
    )


def _advice(advice: Sequence[DosingVerdict]) -> str:
    rows = [["Rule", "Says", "Verdict", "Holds", "Unknown", "Up with", "Up without", "Contradicted by"]]
    for rule in advice:
        counts = f"{rule.fires:,}", f"{rule.unknown:,}"
        rates = _share(rule.rate_with.value), _share(rule.rate_without.value)
        says = f"{rule.drug} {rule.dose}"
        rows.append([rule.name, says, rule.verdict, *counts, *rates, f"{rule.contradictions:,}"])
    return columns(rows, left=3)


def _conformity(summary: MonitoringSummary) -> str:
    report = summary.conflicts
    rows = [["Expected effects", "Against chance", "Strong", "Weak", "Contradictory", "Not assessable"]]
    for row in (*report.by_rule, report.total):
        counts = (f"{row.count(verdict):,}" for verdict in VERDICTS)
        rows.append([row.name, row.verdict.replace("_", " "), *counts])
    approval = "" if summary.approved_by else " No physician has approved this knowledge base."
    return f"{columns(rows, left=2)}\n{report.total.words}{approval}"


def _share(value: float | None) -> str:
    return percent(value, 1)


def _with_interval(share: Estimate) -> str:
    return f"{percent(share.value, 1)} ({percent_range(share, 1)})"
