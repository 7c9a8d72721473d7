"""Training on one fold: every arm, its inner held-out margins, and the model without each rule."""

from dataclasses import dataclass

import numpy as np

from learners.training.scorers import Scorer

# Which of (the variables, the rules) each arm learns from.
ARMS = {"data": (True, False), "rules": (False, True), "data_rules": (True, True)}
CALIBRATION_CASES = 50_000


@dataclass(frozen=True)
class Trained:
    """The rows of the margin matrices follow the arms, and then the last arm without each rule.

    `inner` and `own` may stop after the arms; the last arm's calibration then serves the rest.
    """

    scorers: list[Scorer]  # one per arm
    held: np.ndarray  # margins of the held-out cases
    inner: np.ndarray  # margins of training cases, each from a model that did not see it
    inner_y: np.ndarray
    own: np.ndarray  # margins of the events among those cases, from the arms' final models
