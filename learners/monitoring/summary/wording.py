"""The sentence and the few figures that open every account of a result."""

from collections.abc import Collection
from dataclasses import dataclass

from learners.monitoring.summary.drugs import DirectionFigures, InterventionFigures
from learners.monitoring.summary.study import KeyFigure, MonitoringSummary
from learners.words.numbers import percent

PRESSURE_ALONE = "mean pressure alone"
COMMONEST = "the commonest answer"


@dataclass(frozen=True)
class _Agreement:
    """How many of the doctors' decisions, over all learned drugs, each way of answering shares."""

    of: int
    model: int
    pressure: int
    commonest: int

    def share(self, count: int) -> float | None:
        return count / self.of if self.of else None


def _agreement(drugs: Collection[DirectionFigures | InterventionFigures]) -> _Agreement:
    return _Agreement(
        of=sum(drug.n for drug in drugs),
        model=sum(drug.interval.count for drug in drugs),
        pressure=sum(drug.pressure.interval.count for drug in drugs),
        commonest=sum(drug.commonest.count for drug in drugs),
    )


def headline(summary: MonitoringSummary) -> str:
    """Such as: Gives the doctor's direction for 972 of 1,357 dose changes (72%; mean pressure alone, 70%),
    and the records contradict 310 of 3,100 expected effects (10%)."""
    right = _agreement(summary.learned_directions.values())
    learned = "No drug has enough changes to learn their direction"
    if right.of:
        learned = (
            f"Gives the doctor's direction for {right.model:,} of {right.of:,} dose changes "
            f"({percent(right.share(right.model))}; {PRESSURE_ALONE}, {percent(right.share(right.pressure))})"
        )
    effects = summary.conflicts.total.rates.contradictory
    if effects.value is None:
        return f"{learned}, and no expected effect could be assessed."
    found = f"{effects.count:,} of {effects.of:,} expected effects ({percent(effects.value)})"
    return f"{learned}, and the records contradict {found}."


def key_figures(summary: MonitoringSummary) -> tuple[KeyFigure, ...]:
    return _direction(summary), _intervention(summary), _foreseen(summary), _contradicted(summary)


def _direction(summary: MonitoringSummary) -> KeyFigure:
    right = _agreement(summary.learned_directions.values())
    return KeyFigure(
        key="direction",
        label="Right direction",
        baseline=right.share(right.pressure),
        baseline_label=PRESSURE_ALONE,
        better="higher",
        value=right.share(right.model),
        count=right.model,
        of=right.of,
    )


def _intervention(summary: MonitoringSummary) -> KeyFigure:
    same = _agreement(summary.learned_interventions.values())
    return KeyFigure(
        key="intervention",
        label="Same as the doctor",
        baseline=same.share(max(same.commonest, same.pressure)),
        baseline_label=PRESSURE_ALONE if same.pressure > same.commonest else COMMONEST,
        better="higher",
        value=same.share(same.model),
        count=same.model,
        of=same.of,
    )


def _foreseen(summary: MonitoringSummary) -> KeyFigure:
    bedside = summary.bedside
    return KeyFigure(
        key="foreseen",
        label="Changes foreseen",
        baseline=bedside.chance if bedside else None,
        baseline_label="chance",
        better="higher",
        value=bedside.foreseen.value if bedside else None,
        count=bedside.foreseen.count if bedside else 0,
        of=bedside.foreseen.of if bedside else 0,
    )


def _contradicted(summary: MonitoringSummary) -> KeyFigure:
    total = summary.conflicts.total
    return KeyFigure(
        key="contradicted",
        label="Effects contradicted",
        baseline=total.chance.contradictory if total.chance else None,
        baseline_label="chance",
        better="lower",
        value=total.rates.contradictory.value,
        count=total.rates.contradictory.count,
        of=total.rates.contradictory.of,
    )
