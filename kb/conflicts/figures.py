"""The figures in which conformity is reported."""

from typing import Generic, Literal, TypeVar, get_args

from kb.frozen import Result

Verdict = Literal["strong", "weak", "contradictory", "not_assessable"]
AgainstChance = Literal["beats_chance", "worse_than_chance", "no_evidence", "too_few"]
Grouping = Literal["total", "rule", "drug", "vital"]

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

Figure = TypeVar("Figure")


class Share(Result):
    """`count` of `of` effects, with a 95% interval. It has no value where there is no effect."""

    value: float | None
    low: float | None
    high: float | None
    count: int
    of: int


class ByVerdict(Result, Generic[Figure]):
    """A figure for each verdict that an assessable effect can get."""

    strong: Figure
    weak: Figure
    contradictory: Figure


class VerdictCounts(Result):
    strong: int
    weak: int
    contradictory: int
    not_assessable: int

    def count(self, verdict: Verdict) -> int:
        return getattr(self, verdict)


class Conformity(VerdictCounts):
    """How the expected effects of one rule, drug or vital sign fared, beside quiet times."""

    name: str
    effects: int
    patients: int
    rates: ByVerdict[Share]
    matched: int  # the effects for which there were quiet times at the same level
    observed: ByVerdict[float] | None  # among the matched effects
    chance: ByVerdict[float] | None  # at their quiet times
    gain: float | None
    interval: tuple[float, float] | None
    p_value: float | None  # after Holm's correction for the rows of its table
    verdict: AgainstChance
    words: str


class ConflictReport(Result):
    total: Conformity
    by_rule: tuple[Conformity, ...]
    by_drug: tuple[Conformity, ...]
    by_vital: tuple[Conformity, ...]
    response_minutes: dict[str, float]  # by vital sign: how soon an effect had to show
    opposed: int  # how often one change was expected to move a vital sign both ways

    def rows(self, grouping: Grouping) -> tuple[Conformity, ...]:
        tables = {"total": (self.total,), "rule": self.by_rule, "drug": self.by_drug, "vital": self.by_vital}
        return tables[grouping]
