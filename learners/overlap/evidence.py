"""The question whether a new table's ids are the study's own, with what their findings say."""

from kb.errors import Refusal
from kb.frozen import Result
from learners.words.numbers import percent

TELLING = 20  # patients; fewer cannot show that findings are unrelated


class Agreement(Result):
    """The share of the patients whose finding is about the same in both tables."""

    finding: str
    by_id: float
    by_chance: float


class IdEvidence(Result):
    column: str
    shared: int  # patients of the new table whose id the earlier one has too
    identical: int  # of these, how many also have a case with the very same findings
    agreements: tuple[Agreement, ...] = ()  # the most telling first
    are_alike: bool = False  # more than chance explains

    @property
    def question(self) -> str:
        return (
            f"{self.shared:,} of the ids in “{self.column}” are also the ids of this study's patients. "
            "Are they the same hospital's ids, and so the same people?"
        )

    @property
    def reading(self) -> str:
        if not self.agreements:
            return "There are no findings to compare."
        how_many = f"{self.identical:,}" if self.identical else "None"
        counted = f"{how_many} of them have the very same findings in both tables."
        if self.are_alike:
            return f"{counted} Findings agree more often than chance explains, as the same people's would."
        if self.shared < TELLING:
            return f"{counted} They are too few for their findings to tell."
        return f"{counted} Findings agree no more often than by chance, as different people's would."


class IdsInDoubt(Refusal):
    """The question whether two tables' ids are the same hospital's."""

    def __init__(
        self, evidence: IdEvidence, how: str = "Answer with same_ids=True or same_ids=False."
    ) -> None:
        lines = [
            f"  {one.finding}: alike in {percent(one.by_id)}, and by chance in {percent(one.by_chance)}"
            for one in evidence.agreements
        ]
        super().__init__(f"{evidence.question} {evidence.reading}", "\n".join([how, *lines]))
        self.evidence = evidence
