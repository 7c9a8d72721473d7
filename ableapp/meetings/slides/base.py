from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ableapp.meetings.models import Item
from ableapp.studies.kinds import kind_of
from ableapp.studies.results import Withheld


@dataclass(frozen=True, kw_only=True)
class Slide:
    template: ClassVar[str]

    cases: Sequence[int] = ()  # the keys of those that can be opened from it, in order
    withheld: Withheld | None = None  # why it shows no case


@dataclass(frozen=True)
class CaseLink:
    name: str
    url: str


def case_links(item: Item, keys: Iterable[int]) -> list[CaseLink]:
    """They open each case without leaving the meeting."""
    label = kind_of(item.meeting.study).links.case_label
    return [CaseLink(label(key), item.url(key)) for key in keys]
