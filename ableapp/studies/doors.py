"""The draft and the doors to cases and results, as one kind's own app sees them: with its own types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from ableapp.access.models import User
from ableapp.studies import draft
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.models import Iteration, Study
from ableapp.studies.results import Results, open_results, open_several
from learners.definition import Definition, Draft
from learners.evaluation import Summary

T = TypeVar("T")
D = TypeVar("D", bound=Draft)
F = TypeVar("F", bound=Definition)
S = TypeVar("S", bound=Summary)


@dataclass(frozen=True)
class Doors(Generic[D, F, S]):
    draft_type: type[D]
    definition_type: type[F]
    summary_type: type[S]

    def draft(self, study: Study) -> D:
        return _narrowed(draft.of(study), self.draft_type)

    def cases(
        self, study: Study, *, by: User, why: str, iteration: Iteration | None = None, download: bool = False
    ) -> Cases[D]:
        """See `open_cases`."""
        cases = open_cases(study, by=by, why=why, iteration=iteration, download=download)
        _narrowed(cases.draft, self.draft_type)
        return cast(Cases[D], cases)

    def results(self, iteration: Iteration, *, by: User) -> Results[F, S]:
        """See `open_results`."""
        return self._typed(open_results(iteration, by=by))

    def several_results(self, iterations: Sequence[Iteration], *, by: User) -> list[Results[F, S]]:
        """See `open_several`."""
        return [self._typed(results) for results in open_several(iterations, by=by)]

    def _typed(self, results: Results[Definition, Summary]) -> Results[F, S]:
        return Results(
            results.iteration,
            written=_narrowed(results.written, self.definition_type),
            definition=_narrowed(results.definition, self.definition_type),
            summary=_narrowed(results.summary, self.summary_type),
            reader=results.reader,
        )


def _narrowed(value: object, wanted: type[T]) -> T:
    if not isinstance(value, wanted):
        raise TypeError(f"This study is of another kind: it has a {type(value).__name__}.")
    return value
