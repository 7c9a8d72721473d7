"""What an inference stores: the stay's picture until the next one, and a recommendation's basis for good."""

import zlib
from typing import Self

from ableapp.bedside.entries import Findings
from ableapp.bedside.models import Recommendation
from ableapp.bedside.trends import Drawing
from kb.frozen import Result
from learners.monitoring.bedside.beds import Slips
from learners.monitoring.bedside.checks import Answer
from learners.monitoring.bedside.contradictions import Contradiction, Expectation
from learners.monitoring.bedside.opinions import Opinion
from learners.monitoring.bedside.recommendations import JustifiedState

FORMAT = 2
Administration = tuple[int, str, float, str]  # the minute, the drug, the rate or amount, and the unit


class Treatment(Result):
    """A stay's findings and medication, with times in minutes since admission."""

    findings: Findings = {}
    doses: tuple[Administration, ...] = ()
    boluses: tuple[Administration, ...] = ()


class Picture(Result):
    """All that takes time to work out, and depends on neither the clock nor an approval's withdrawal."""

    origin: int = 0  # the admission as it was then known, from which its minutes count
    opinion: Opinion | None = None
    unreadable: str = ""
    slips: Slips = Slips()
    was_approved: bool = False
    drawings: tuple[Drawing, ...] = ()
    contradictions: tuple[Contradiction, ...] = ()
    treatment: Treatment = Treatment()
    expected: tuple[Expectation, ...] = ()
    recommendation: int | None = None  # the one that was kept with it
    gist: str = ""  # of that one, to tell news from a repetition


class Basis(JustifiedState, Treatment):
    """What the board showed, and all that it rested on."""

    format: int

    @classmethod
    def of_kept(cls, kept: Recommendation) -> Self:
        # Format 1 holds the model's answers alone.
        unrecorded = dict.fromkeys(("alarms", "signs", "unwatched", "hindrances"), ())
        return cls.model_validate({**unrecorded, **kept.stored})

    def packed(self) -> bytes:
        return zlib.compress(self.model_dump_json(exclude_unset=True).encode())

    def answer_for(self, drug: str) -> Answer | None:
        return next((answer for answer in self.drugs if answer.drug == drug), None)
