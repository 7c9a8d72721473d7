"""What the scoring of a file stores beside its answers."""

from kb.frozen import Result


class AnswerCount(Result):
    answer: str
    recommendation: str  # the answer in the study's words
    patients: int


class ReasonCount(Result):
    """Why some patients were not scored."""

    reason: str
    patients: int


class ScoringSummary(Result):
    patients: int
    counts: tuple[AnswerCount, ...]
    reasons: tuple[ReasonCount, ...]
    notes: tuple[str, ...]
