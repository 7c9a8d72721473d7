"""Where a kind of study has its pages."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ableapp.studies.models import Iteration, Study


class Link(NamedTuple):
    label: str
    url: str


class LinksPart(ABC):
    """A `key` is a case's, or that of a row of `ResultsPart.decisions`, such as a minute of a stay."""

    @abstractmethod
    def draft_pages(self, study: Study) -> list[Link]:
        """The pages on which the draft is written, in order."""

    @abstractmethod
    def result_pages(self, iteration: Iteration) -> list[Link]:
        """The tabs of the results."""

    def results_url(self, iteration: Iteration) -> str:
        return self.result_pages(iteration)[0].url

    @abstractmethod
    def rule_url(self, iteration: Iteration, key: str) -> str:
        """The page with a rule's verdict and contradictory cases."""

    @abstractmethod
    def case_url(self, study: Study, key: int | str, iteration: Iteration | None = None) -> str: ...

    @abstractmethod
    def case_label(self, key: int) -> str: ...

    @abstractmethod
    def case_of(self, key: int) -> int:
        """The key of the case to which a row belongs."""
