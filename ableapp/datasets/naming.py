"""Which table each uploaded file becomes. Next month's files have other names, and the same columns."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from kb.dictionary.dates import MONTH_NUMBERS

Headers = frozenset[str]


def undated(name: str) -> str:
    """
    >>> [undated(name) for name in ("pumps_2026-03", "2026 April SpO2 (1)", "d_items", "MAR")]
    ['pumps', 'SpO2', 'd_items', 'MAR']
    """
    words = re.findall(r"[^\W_]+", name)
    kept = [word for word in words if not (word.isdigit() or word.lower() in MONTH_NUMBERS)]
    return "_".join(kept) if 0 < len(kept) < len(words) else name


def table_names(files: Sequence[tuple[str, Headers]], present: Mapping[str, Headers]) -> list[str]:
    """For each file's own name and columns, its table. Files that differ only by a date are one table.

    A table that the study has is recognised by its name or else by its columns, so that it keeps its mapping.
    """
    groups = defaultdict(list)
    for name, headers in files:
        groups[undated(name), headers].append(name)
    stems = [stem for stem, _ in groups]
    chosen = {}
    for (stem, headers), names in groups.items():
        known = [name for name in (*names, stem) if name in present]
        chosen[stem, headers] = next(iter(known), stem) if stems.count(stem) == 1 else names[0]
    for (stem, headers), name in chosen.items():
        alike = [other for other in present if present[other] == headers and other not in chosen.values()]
        rivals = [one for (_, theirs), one in chosen.items() if theirs == headers and one not in present]
        if len(alike) == 1 and rivals == [name]:
            chosen[stem, headers] = alike[0]
    return [chosen[undated(name), headers] for name, headers in files]
