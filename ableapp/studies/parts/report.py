"""What the report on an iteration needs of each kind of study."""

from abc import ABC, abstractmethod
from typing import Generic

from ableapp.studies.parts.base import F, Panel, S
from ableapp.studies.results import Results


class ReportPart(ABC, Generic[F, S]):
    @abstractmethod
    def report(self, results: Results[F, S]) -> Panel:
        """A template that fills the blocks of releases/report/document.html, and its context."""

    @abstractmethod
    def validation(self, summary: S, definition: F) -> Panel:
        """The results of one validation."""
