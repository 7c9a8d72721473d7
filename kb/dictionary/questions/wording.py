"""What the questions about a column have in common."""

from collections.abc import Iterable

from kb.doubts import Answer, Question

CATEGORY = Answer("these are categories, not measurements", {"type": "category"}, "each value is a level")
_QUOTED = 5


def about(name: str, kind: str, text: str, answers: Iterable[Answer], likely: int | None = None) -> Question:
    """A question whose answers set keys of `[variables.NAME]`."""
    return Question(kind, text, tuple(answers), likely=likely).under("variables", name)


def quoted(texts: Iterable[str]) -> str:
    every = list(texts)
    listed = ", ".join(f'"{text[:40]}"' for text in every[:_QUOTED])
    return listed + (", and others" if len(every) > _QUOTED else "")


def counted(count: int, noun: str = "case") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def as_missing(texts: Iterable[str]) -> Answer:
    return Answer("not known: treat as missing", {"missing": [*texts]})
