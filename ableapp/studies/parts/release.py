"""What releasing a model needs of each kind of study."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol

from ableapp.studies.cases import Cases
from ableapp.studies.parts.base import F, S
from ableapp.studies.results import Results
from learners.definition.schema import Plain
from learners.progress import Progress


class FrozenModel(Protocol):
    """A `learners.released.ReleasedModel` or a `learners.monitoring.Policy`."""

    @property
    def required(self) -> tuple[str, ...]: ...

    @property
    def holds_cases(self) -> bool: ...

    def to_data(self) -> Plain: ...


class Requirable(NamedTuple):
    """A variable without which a release can be told to give no answer."""

    label: str
    by_default: bool


@dataclass(frozen=True)
class ArmResult:
    """How one arm did, in cross-validation or on new cases."""

    sentence: str
    is_a_test: bool = True  # false if the cases had too little to judge it by, such as one outcome only
    caveats: tuple[str, ...] = ()
    shortfalls: tuple[str, ...] = ()  # with any of these, a test on new cases does not validate it


class ReleasePart(ABC, Generic[F, S]):
    scores_patients: bool  # whether its releases score a form or a table
    required_hint: str  # what ticking a variable as required does

    @abstractmethod
    def arms(self, results: Results[F, S]) -> dict[str, str]:
        """The title of each arm that can be released. The first is the default."""

    @abstractmethod
    def requirable(self, results: Results[F, S]) -> dict[str, Requirable]:
        """By the variable's name."""

    @abstractmethod
    def result(self, summary: S, arm: str) -> ArmResult | None:
        """None if the summary has nothing on this arm."""

    @abstractmethod
    def freeze(
        self, cases: Cases[F], definition: F, arm: str, required: Collection[str], progress: Progress
    ) -> FrozenModel: ...

    @abstractmethod
    def load(self, data: Plain) -> FrozenModel: ...
