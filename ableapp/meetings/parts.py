"""Keeping what is about a sealed case out of meetings."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from ableapp.studies import sealing
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Subject


class About(Protocol):
    subject: str
    key: str


T = TypeVar("T", bound=About)


def unsealed(study: Study, things: Iterable[T]) -> list[T]:
    """Without those that are about a case which has since been sealed."""
    sealed, case_of = sealing.keys_of(study), kind_of(study).links.case_of
    return [one for one in things if one.subject != Subject.CASE or case_of(int(one.key)) not in sealed]
