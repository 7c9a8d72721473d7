"""Data abstraction: outliers, level changes and stable intervals of vital signs."""

from kb.levels.abstraction import Abstraction, abstract
from kb.levels.response import OBSERVED, observed
from kb.levels.series import level_changes

__all__ = ["OBSERVED", "Abstraction", "abstract", "level_changes", "observed"]
