"""Expected effects against what the vital signs did (Morik et al. 1999, section 4.1)."""

from kb.conflicts.detection import Conflicts, detect_conflicts
from kb.conflicts.figures import VERDICTS
from kb.conflicts.report import distinct

__all__ = ["VERDICTS", "Conflicts", "detect_conflicts", "distinct"]
