"""What running an iteration, and showing it beside others, needs of each kind of study."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

import pandas as pd

from ableapp.studies.cases import Cases
from ableapp.studies.models import Iteration, Validation
from ableapp.studies.parts.base import F, Panel, S
from ableapp.studies.results import HeldOutCases, Results
from ableapp.studies.tables import Tables
from ableapp.studies.values import Headline
from learners.evaluation import Evaluation
from learners.overlap.matching import Overlap
from learners.progress import Progress


@dataclass(frozen=True)
class Decisions:
    """The held-out answers to one question that an iteration asks."""

    title: str
    rows: pd.DataFrame  # as `learners.compare.paired` takes them, with the key of each row's `case`
    # Where the event is only what a doctor chose, and no truth, that choice: "raise dopamine".
    choice: str | None = None


@dataclass(frozen=True)
class Verdict:
    """What the cases say of one rule."""

    verdict: str  # supported, contradicted or inconclusive
    contradictions: int
    little_effect: bool = False  # it is inconclusive, and not for want of cases


@dataclass(frozen=True)
class Tested(Generic[S]):
    summary: S
    scores: pd.DataFrame | None = None  # by the key of each case


class ResultsPart(ABC, Generic[F, S]):
    @abstractmethod
    def evaluate(self, cases: Cases[F], progress: Progress) -> Evaluation[F, S]: ...

    def follow_up(self, iteration: Iteration, summary: S) -> None:
        """Queue any slower work on an iteration, in the transaction that saves its results."""

    @abstractmethod
    def validate(
        self, development: Tables, new: Tables, definition: F, same_ids: bool | None, progress: Progress
    ) -> Tested[S]:
        """The results of the model that is fitted on `development` and tried on `new`."""

    @abstractmethod
    def overlap(self, old: Tables, new: Tables, definition: F) -> Overlap:
        """The evidence on whether two sets of tables share patients. Its masks follow the new main table."""

    def validation(self, validation: Validation, summary: S, definition: F) -> Panel:
        """A finished validation's results, for its tab."""
        return Panel("studies/validation_brief.html", {"brief": self.brief(summary, definition)})

    @abstractmethod
    def headline(self, summary: S) -> Headline: ...

    @abstractmethod
    def brief(self, summary: S, definition: F, listed_by: Iteration | None = None) -> Panel:
        """The main matrix and figures, half a screen wide. They link to the cases of `Results.listed_by`."""

    @abstractmethod
    def comparison(self, compared: Sequence[Results[F, S]]) -> Panel:
        """Results side by side, from the summaries alone."""

    @abstractmethod
    def verdicts(self, summary: S) -> dict[str, Verdict]:
        """By the rule's name."""

    @abstractmethod
    def decisions(self, held_out: HeldOutCases[F, S]) -> list[Decisions]: ...

    @abstractmethod
    def scores_by_case(self, held_out: HeldOutCases[F, S]) -> pd.DataFrame:
        """The stored scores as the API gives them: indexed by the key of each row's case."""
