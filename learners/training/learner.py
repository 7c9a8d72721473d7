"""What a learner must provide. To add one, subclass `Learner` and pass an instance to `registry.register`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from kb.errors import Problem
from learners.training.cases import Cases
from learners.training.demands import CENSORED_SLOWER, SECONDS_FOR_A_CELL, Demands, Size
from learners.training.scorer import Scorer, Stored
from learners.training.settings import Settings
from learners.training.trainer import RefittingTrainer, Tick, Trainer


@dataclass(frozen=True)
class Method:
    """A report's sentences on how a model was made."""

    model: str
    missing_values: str
    advice: str = "Each piece of advice was given to the learner beside the predictors."
    classes: str = "The classes were neither resampled nor reweighted."  # when the costs only set a threshold
    calibration: str = "Scores were turned into risks by Platt's calibration on inner folds."


class Learner(ABC):
    name: str  # as a study file gives it
    title: str  # as it stands inside a sentence
    about: str  # for a physician who has to choose
    margin_unit = "log-odds"
    reads_follow_up = False  # if not, see `training.censored`

    @abstractmethod
    def fit(self, cases: Cases, settings: Settings) -> Scorer:
        """Learn from all of these cases' variables and advice."""

    @abstractmethod
    def read_scorer(self, data: Stored) -> Scorer: ...

    @abstractmethod
    def method(self, settings: Settings) -> Method: ...

    def trainer(self, cases: Cases, settings: Settings, tick: Tick) -> Trainer:
        """Override this to share work between the folds and the arms."""
        return RefittingTrainer(self.fit, cases, settings, tick)

    def demands(self, size: Size) -> Demands:
        """Roughly what cross-validation would take. Override this if it takes more than counting does."""
        cells = size.folds * size.repeats * size.cases * (size.variables + 3 * size.pieces)
        return Demands(size.shared_seconds + 3 * SECONDS_FOR_A_CELL * cells, size.shared_bytes)

    def whole_demands(self, size: Size) -> Demands:
        """With the fit to the times that short follow-up adds to each fold."""
        plain = self.demands(size)
        return Demands(plain.seconds * CENSORED_SLOWER, plain.bytes) if size.is_censored else plain

    def problems(self, cases: int, settings: Settings) -> Iterator[Problem]:
        """Why it could not train on so many cases with these settings."""
        yield from ()
