"""The minutes, as a meeting's row stores them. No later change to the study but a purge touches them."""

from typing import Literal

from ableapp.studies.values import ChangeInWords, Headline
from kb.frozen import Result


class MinutedItem(Result):
    subject: str
    key: str
    title: str
    why: str
    shown: bool
    sentence: str = ""  # an iteration's result
    changes: tuple[ChangeInWords, ...] = ()


class MinutedDecision(Result):
    subject: str
    key: str
    title: str
    text: str
    present: tuple[str, ...]
    meeting: int  # the number of the one that took it
    state: str
    reason: str  # for closing it
    result: str = ""  # of the model that it accepted


class Minutes(Result):
    format: Literal[1]
    study: str
    present: tuple[str, ...]
    presenters: tuple[str, ...] = ()
    iteration: int  # the number of the current one
    headline: Headline | None
    flags: tuple[str, ...]
    items: tuple[MinutedItem, ...]
    decisions: tuple[MinutedDecision, ...]
    earlier: tuple[MinutedDecision, ...]  # those of earlier meetings that were still open
