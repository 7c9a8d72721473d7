"""A column that is gone, beside a new one, may have been renamed."""

from collections.abc import Collection, Mapping
from difflib import SequenceMatcher

import pandas as pd

from kb.dictionary.levels import fold
from kb.doubts import Answer, Question
from kb.records.columns import unit_in_header
from kb.versions.sameness import meant

_SAMPLE = 5000
_OFFERED = 4


def applicable(renamed: Mapping[str, str], headers: Collection[str]) -> dict[str, str]:
    """Those of the renamings that these headers have, and that give no two columns one name."""
    chosen = {header: name for header, name in renamed.items() if header in headers and name != header}
    while True:
        names = [fold(chosen.get(header, header)) for header in headers]
        clashing = [header for header, name in chosen.items() if names.count(fold(name)) > 1]
        if not clashing:
            return chosen
        del chosen[clashing[0]]


def rename_questions(
    old: pd.DataFrame,
    new: pd.DataFrame,
    *,
    expected: Collection[str],
    settled: Collection[str],
    converts_units: bool,
) -> list[Question]:
    """`expected` holds the columns that the draft names, and `settled` the new ones not to ask about."""
    gone = [name for name in dict.fromkeys([*old, *expected]) if name not in new]
    added = [name for name in new if name not in old and name not in expected and name not in settled]
    if not (gone and added):
        return []
    before = {name: _values(old[name]) for name in gone if name in old}
    likeness: dict[tuple[str, str], float] = {}
    for header in added:
        values = _values(new[header])
        for name in gone:
            if converts_units or unit_in_header(header) == unit_in_header(name):
                shared = len(values & before.get(name, set())) / max(1, len(values))
                in_place = name in old and _neighbours(old, name) & _neighbours(new, header)
                signs = [_alike(header, name), shared if shared >= 0.5 else 0, 0.5 if in_place else 0]
                likeness[header, name] = sum(signs)

    ranked = sorted(likeness, key=lambda pair: -likeness[pair])
    proposed: dict[str, str] = {}
    for header, name in ranked:
        if likeness[header, name] and header not in proposed and name not in proposed.values():
            proposed[header] = name
    questions = []
    unclaimed = set(gone).difference(proposed.values())
    for header in proposed:
        similar = [
            name for one, name in ranked if one == header and (likeness[one, name] or name in unclaimed)
        ]
        questions.append(_question(header, proposed, similar))
    return questions


def _values(cells: pd.Series) -> set[str]:
    return set(meant(cells.iloc[:_SAMPLE].drop_duplicates())) - {""}


def _neighbours(cells: pd.DataFrame, name: str) -> set[tuple[str, str]]:
    place = cells.columns.get_loc(name)
    sides = {
        "after": cells.columns[max(0, place - 1) : place],
        "before": cells.columns[place + 1 : place + 2],
    }
    return {(side, other) for side, others in sides.items() for other in others}


def _alike(header: str, name: str) -> float:
    one, other = (fold(text.split("(")[0].split("[")[0]) for text in (header, name))
    ratio = SequenceMatcher(None, one, other).ratio()
    return ratio if ratio >= 0.7 or one in other or other in one else 0


def _question(header: str, proposed: dict[str, str], candidates: list[str]) -> Question:
    likeliest = proposed[header]
    text = f"The file has a new column “{header}”, and lacks “{likeliest}”. Was it renamed?"
    names = [*dict.fromkeys([likeliest, *candidates])][:_OFFERED]
    answers = [Answer(f"it is “{name}”", {"renamed": {header: name}}) for name in names]
    answers.append(Answer("it is a new column", {"renamed": {header: header}}))
    if others := [f"“{one}” may be “{name}”" for one, name in proposed.items() if one != header]:
        text += f" Likewise, {', '.join(others)}."
        answers.append(Answer("all were renamed so", {"renamed": {**proposed}}))
        answers.append(Answer("all are new", {"renamed": {one: one for one in proposed}}))
    return Question("renamed", text, tuple(answers))
