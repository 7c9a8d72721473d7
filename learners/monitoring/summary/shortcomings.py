"""Where a model loses to a simpler rival, or never recommends one direction, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from learners.definition.monitoring import WAYS
from learners.metrics.estimates import Estimate
from learners.metrics.multiclass import Matrix
from learners.monitoring.summary.drugs import MOVES, DirectionFigures, InterventionFigures
from learners.monitoring.summary.study import MonitoringSummary
from learners.monitoring.summary.wording import PRESSURE_ALONE
from learners.words.grammar import listed
from learners.words.numbers import fixed, percent

_PROTOCOL = "the titration protocol"
_VERBS = {"up": "raising", "down": "lowering"}


@dataclass(frozen=True)
class _Contest:
    """The model against one rival, on one drug."""

    rival: str
    figures: str  # the model's and the rival's, in words
    lead: Estimate  # the model's


def shortcomings(summary: MonitoringSummary, *, beyond_chance: bool = False) -> tuple[str, ...]:
    """The gravest come first: a missing direction, then a lost direction, then lost timing.

    With `beyond_chance`, a loss whose interval allows for a draw is left out.
    """

    def worst(contests: Iterable[_Contest]) -> _Contest | None:
        return _worst_loss(one for one in contests if one.lead.lies_below(0) or not beyond_chance)

    directions = {
        drug: worst(_by_auc(figures)) or worst(_by_accuracy(figures))
        for drug, figures in summary.learned_directions.items()
    }
    timings = {drug: worst(_by_accuracy(figures)) for drug, figures in summary.learned_interventions.items()}
    return (
        *_never_recommended(summary),
        *_losses("On which way a dose goes", directions),
        *_losses("On when to change a dose", timings),
    )


def _never_recommended(summary: MonitoringSummary) -> Iterator[str]:
    """Agreement can rise while a model falls silent one way."""
    for drug in sorted(summary.direction):
        timing = summary.learned_interventions.get(drug)
        direction = summary.learned_directions.get(drug)
        for way, verb in _VERBS.items():
            if timing and (missed := _all_missed(timing.matrix, MOVES.index(way))):
                yield f"The model never recommends {verb} {drug}, though the doctors did so {missed:,} times."
            elif direction and (missed := _all_missed(direction.matrix, list(WAYS).index(way))):
                yield (
                    f"Asked which way {drug} was changed, the model never answers “{way}”, "
                    f"though it went {way} {missed:,} times."
                )


def _all_missed(matrix: Matrix, answer: int) -> int:
    """How often the doctors gave this answer, if the model never did."""
    return 0 if any(matrix[answer]) else sum(row[answer] for row in matrix)


def _by_auc(figures: DirectionFigures) -> Iterator[_Contest]:
    for name, rival in ((PRESSURE_ALONE, figures.pressure), (_PROTOCOL, figures.protocol)):
        if rival:
            yield _Contest(name, f"AUC {fixed(figures.auc, 3)} against {fixed(rival.auc, 3)}", rival.auc_gain)


def _by_accuracy(figures: DirectionFigures | InterventionFigures) -> Iterator[_Contest]:
    def against(share: float | None) -> str:
        digits = 1 if percent(figures.accuracy) == percent(share) else 0
        return f"right in {percent(figures.accuracy, digits)} against {percent(share, digits)}"

    for name, rival in ((PRESSURE_ALONE, figures.pressure), (_PROTOCOL, figures.protocol)):
        if rival:
            yield _Contest(name, against(rival.accuracy), rival.gain)
    commonest = figures.commonest
    yield _Contest(f"always saying “{commonest.label}”", against(commonest.value), figures.over_commonest)


def _worst_loss(contests: Iterable[_Contest]) -> _Contest | None:
    lost = [contest for contest in contests if (contest.lead.value or 0) < 0]
    return min(lost, key=lambda contest: contest.lead.value or 0, default=None)


def _losses(question: str, by_drug: Mapping[str, _Contest | None]) -> Iterator[str]:
    """A sentence for each rival that is the strongest for some drug."""
    by_rival = defaultdict(list)
    for drug, contest in sorted(by_drug.items()):
        if contest:
            doubt = "" if contest.lead.lies_below(0) else ", which may be chance"
            by_rival[contest.rival].append(f"{drug} ({contest.figures}{doubt})")
    for rival, drugs in by_rival.items():
        yield f"{question}, the model loses to {rival} for {listed(drugs)}."
