from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from learners.definition import Definition, Draft
from learners.evaluation import Summary

D = TypeVar("D", bound=Draft)
F = TypeVar("F", bound=Definition)
S = TypeVar("S", bound=Summary)


@dataclass(frozen=True)
class Panel:
    """A template to include, and its context: `{% panel it %}`."""

    template: str
    context: Mapping[str, object] = field(default_factory=dict)
