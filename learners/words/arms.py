"""What the arms are called."""

from learners.metrics.arms import Arm

ARM_NAMES: dict[Arm, str] = {
    "baseline": "Current practice",
    "data": "Data",
    "rules": "Advice",
    "data_rules": "Data + advice",
}
