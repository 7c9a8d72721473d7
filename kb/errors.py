"""The one way to say no: what is wrong, where, and what to do about it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches


@dataclass(frozen=True)
class Problem:
    """One fault in a user's input, in a clinician's words.

    `where` is a dotted path into the study file (`task.outcome`, `advice.2.when`) or a place in a file
    (`line 12`). `span` holds the offsets of the fault inside a condition or a program.
    """

    what: str
    fix: str = ""
    where: str = ""
    span: tuple[int, int] | None = None

    @property
    def message(self) -> str:
        return f"{self.what} {self.fix}".strip()

    def __str__(self) -> str:
        return f"{self.where}: {self.message}" if self.where else self.message


def placed(problems: Iterable[Problem], where: str) -> list[Problem]:
    """The same problems, at the setting or field that their text came from."""
    return [replace(problem, where=where) for problem in problems]


def closest(typed: object, known: Iterable[str]) -> str | None:
    """The known name that was probably meant."""
    folded = {name.casefold(): name for name in known}
    close = get_close_matches(str(typed).casefold(), folded, n=1)
    return folded[close[0]] if close else None


def nearest(typed: object, known: Iterable[str], otherwise: str = "") -> str:
    """What to do about a name that is not one of `known`. If none is close, `otherwise` or else the list."""
    names = list(dict.fromkeys(known))
    if meant := closest(typed, names):
        return f'Did you mean "{meant}"?'
    return otherwise or f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else '.'}"


class Refusal(ValueError):
    """Input that cannot be used. Its text may quote patients' data: show it to the user, never log it."""

    def __init__(self, what: str, fix: str = "", *, where: str = "", span: tuple[int, int] | None = None):
        super().__init__(what)
        self.problems: tuple[Problem, ...] = (Problem(what, fix, where, span),)

    @classmethod
    def raise_if_any(cls, problems: Iterable[Problem]) -> None:
        if found := tuple(problems):
            refusal = cls(found[0].what)
            refusal.problems = found
            raise refusal

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


@contextmanager
def refusing_at(where: str) -> Iterator[None]:
    """Any refusal from inside is placed at this setting or field."""
    try:
        yield
    except Refusal as refusal:
        refusal.problems = tuple(placed(refusal.problems, where))
        raise
