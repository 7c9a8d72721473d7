"""The parameters that training reads, in either kind of study."""

from typing import Literal

from pydantic import Field, PositiveFloat, model_validator

from kb.frozen import Frozen
from learners.estimators.weighting import Weighting


class Settings(Frozen):
    learner: str = "additive"
    cost_method: Literal["threshold", "reweight"] = "threshold"
    cost_ratio: PositiveFloat | Literal["balanced"] | None = None
    threshold: float | None = Field(default=None, gt=0, lt=1)
    target_sensitivity: float = Field(default=0.95, gt=0, le=1)
    C: PositiveFloat | None = None  # tuned inside the training folds when unset
    kernel: Literal["linear", "rbf", "tuned"] = "linear"
    seed: int = Field(default=0, ge=0, lt=2**31)

    @model_validator(mode="before")
    @classmethod
    def _default_learner(cls, given: object) -> object:
        """Reweighting is the ABLe paper's method, so it comes with the paper's learner."""
        if isinstance(given, dict) and given.get("cost_method") == "reweight":
            return {"learner": "naive_bayes"} | given
        return given

    @property
    def reweights(self) -> bool:
        """Whether the costs enter training. The scores are then no risks."""
        return self.cost_method == "reweight"

    @property
    def weighting(self) -> Weighting:
        """How training counts an event, unless the learner has a reason to differ."""
        ratio = self.cost_ratio if self.reweights else None
        return Weighting(ratio or 1.0, keeps_total=True)

    def decision_threshold(self, prevalence: float) -> float:
        """The score at or above which to act."""
        if self.threshold is not None:
            return self.threshold
        if self.reweights:
            return 0.5
        if isinstance(self.cost_ratio, float):
            return 1 / (1 + self.cost_ratio)
        return prevalence
