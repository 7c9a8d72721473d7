"""Which of several values for one time counts, such that sending a batch again undoes no correction."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

Value = list[float | str]  # a reading's value, or a dose's size and unit
Corrections = list[tuple[int, Value]]  # as a row stores them; empty if it was never corrected or revised


def second_of(time: datetime) -> float:
    return round(time.timestamp() % 60, 6)


@dataclass(frozen=True)
class Version:
    second: float
    revision: int
    value: Value
    replaced: tuple[Value, ...] = ()  # earlier values of the same second and revision

    @classmethod
    def stored(cls, second: float, value: Value, corrections: Corrections) -> Self:
        revision = corrections[-1][0] if corrections else 0
        return cls(second, revision, value, tuple(earlier for _, earlier in corrections[:-1]))

    @property
    def corrections(self) -> Corrections:
        """Its revision with each value that it has had, the present one last."""
        if not (self.revision or self.replaced):
            return []
        return [(self.revision, value) for value in (*self.replaced, self.value)]


@dataclass
class Arbiter:
    """Decides between versions, and counts the values that came again after they had been corrected."""

    outdated: int = 0

    def successor(self, held: Version | None, sent: Version) -> Version | None:
        """What takes the place of the version that is held; None if it stays."""
        if held is None or (sent.second, sent.revision) > (held.second, held.revision):
            return sent
        if sent.second < held.second or sent.value == held.value:
            return None
        if sent.revision < held.revision or sent.value in held.replaced:
            self.outdated += 1
            return None
        return Version(sent.second, sent.revision, sent.value, (*held.replaced, held.value))
