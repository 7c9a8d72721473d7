"""What the records say of the knowledge base, besides the conformity of its effects."""

from typing import Literal

from kb.effects.revision import How
from kb.frozen import Result


class ConflictGroup(Result):
    """Patients or medication among whom effects are contradicted more often, or less.

    `condition`, `rules` and `how` are the arguments of `kb.effects.revision.revise`.
    """

    condition: str
    parts: tuple[str, ...]
    how: How
    direction: Literal["more", "fewer"]
    cases: int  # the group's effects
    events: int  # those that were contradicted
    patients: int
    other_cases: int
    other_events: int
    difference: float
    p_value: float  # of the group on all vital signs
    words: str
    rules: tuple[str, ...]  # those that gave the group's effects, the commonest first


class ConflictExplanation(Result):
    tested: int
    possible: int
    predicates: tuple[str, ...]
    effects: int
    contradictions: int
    findings: tuple[ConflictGroup, ...]
    slight: tuple[str, ...]  # the words of groups that differ too little to matter
    words: str


class Window(Result):
    """In minutes."""

    sampling: float
    window: float


class AbstractionCounts(Result):
    level_changes: int
    outliers: int
    windows: dict[str, Window]  # by vital sign
