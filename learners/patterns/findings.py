"""The strict half of the search: which of the promising conjunctions may be reported."""

from dataclasses import dataclass
from math import comb, exp
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from learners.metrics.patients import Patients
from learners.patterns.atoms import Atoms
from learners.patterns.beam import Beam, Conjunction
from learners.patterns.evidence import Sample, alike

DEPTH = 3
MOST_FINDINGS = 5
SIGNS = {"more": (1,), "fewer": (-1,), "either": (1, -1)}

Direction = Literal["more", "fewer", "either"]


@dataclass(frozen=True)
class Finding:
    """The cases in which `condition` is true, beside the rest, which include those where it is unknown."""

    condition: str
    parts: tuple[str, ...]
    columns: tuple[str, ...]
    direction: Literal["more", "fewer"]
    cases: int
    events: int
    patients: int
    other_cases: int
    other_events: int
    p_value: float  # corrected


@dataclass(frozen=True)
class Search:
    """`tested` conjunctions were counted, out of `possible`. No findings means that nothing separates."""

    tested: int
    possible: int
    findings: list[Finding]


class _Candidate(NamedTuple):
    """Candidates sort from the best. A group and its complement tie in their evidence, and then the one
    without a negation, or else the smaller, is named."""

    log_p: float  # corrected
    negations: int
    cases: int
    conjunction: Conjunction
    sign: int
    level: float  # the corrected significance level


def search(
    table: pd.DataFrame,
    y: np.ndarray,
    *,
    patient: np.ndarray | None = None,
    strata: np.ndarray | None = None,
    direction: Direction = "either",
    alpha: float = 0.05,
) -> Search:
    """Find groups, of up to three conditions on a typed table, in which `y` is more or less often true.

    `patient` and `strata` hold a label for each row; rows are compared only within their stratum.
    Where `y` has nothing to do with the table, the chance of any finding is at most about `alpha`.

    >>> table = pd.DataFrame({"age": range(40, 90)})
    >>> search(table, table["age"] >= 75).findings[0].condition
    'age >= 75'
    """
    stratum = np.zeros(len(table), np.intp)
    if strata is not None:
        stratum = pd.factorize(pd.Series(strata), use_na_sentinel=False)[0]
    sample = Sample(np.asarray(y, bool), stratum, Patients(patient, len(table)).codes)
    return search_atoms(Atoms.of(table), sample, direction, alpha)[0]


def search_atoms(
    atoms: Atoms, sample: Sample, direction: Direction, alpha: float
) -> tuple[Search, list[Conjunction]]:
    """`search` on prepared atoms, which folds can share. Also gives each finding's conjunction."""
    count = len(atoms.all)
    possible = sum(comb(count, length) for length in range(1, DEPTH + 1))
    if not count or sample.y.all() or not sample.y.any():
        return Search(0, possible, []), []
    beam = Beam(atoms, sample)
    candidates = [
        candidate
        for sign in SIGNS[direction]
        for conjunction in beam.shortlist(sign, DEPTH)
        if (candidate := _candidate(atoms, sample, conjunction, sign, direction, alpha))
    ]
    chosen = _distinct(sorted(candidates), atoms, sample, alpha)
    findings = [_finding(atoms, sample, candidate) for candidate in chosen]
    return Search(beam.tested, possible, findings), [candidate.conjunction for candidate in chosen]


def _candidate(
    atoms: Atoms, sample: Sample, conjunction: Conjunction, sign: int, direction: Direction, alpha: float
) -> _Candidate | None:
    """None unless it is significant. The outcome steers the beam, so the correction is for all that the
    beam could have reached."""
    tries = len(SIGNS[direction]) * DEPTH * comb(len(atoms.all), len(conjunction))
    group = atoms.mask(conjunction)
    evidence = sample.evidence(group, sign)
    if not evidence.holds(alpha / tries):
        return None
    return _Candidate(
        log_p=round(evidence.log_p + np.log(tries), 4),
        negations=sum(atoms.all[place].negated for place in conjunction),
        cases=int(np.count_nonzero(group)),
        conjunction=conjunction,
        sign=sign,
        level=alpha / tries,
    )


def _distinct(candidates: list[_Candidate], atoms: Atoms, sample: Sample, alpha: float) -> list[_Candidate]:
    """Those that are unlike the better ones, and still hold after allowing for them."""
    chosen = []
    groups: list[np.ndarray] = []
    unexplained = sample
    for candidate in candidates:
        group = atoms.mask(candidate.conjunction)
        if any(alike(group, other) or alike(~group, other) for other in groups):
            continue
        if not unexplained.evidence(group, candidate.sign).holds(candidate.level):
            continue
        if not _each_earns_its_place(atoms, sample, candidate, alpha / len(atoms.all)):
            continue
        chosen.append(candidate)
        groups.append(group)
        unexplained = unexplained.given(group)
        if len(chosen) == MOST_FINDINGS:
            break
    return chosen


def _each_earns_its_place(atoms: Atoms, sample: Sample, candidate: _Candidate, level: float) -> bool:
    """Among the cases that meet the other conditions, each one must still separate.

    Unknown values take no side, or `size < 900` would earn its place by meaning that a size was recorded.
    """
    for atom in candidate.conjunction:
        rest = atoms.mask(set(candidate.conjunction) - {atom}) & atoms.decided(atom)
        if not sample.take(rest).evidence(atoms.mask([atom])[rest], candidate.sign).holds(level):
            return False
    return True


def _finding(atoms: Atoms, sample: Sample, candidate: _Candidate) -> Finding:
    group = atoms.mask(candidate.conjunction)
    inside = sample.take(group)
    outside = sample.y[~group]
    parts = [atoms.all[place] for place in candidate.conjunction]
    return Finding(
        condition=" and ".join(part.text for part in parts),
        parts=tuple(part.text for part in parts),
        columns=tuple(dict.fromkeys(atoms.names[part.column] for part in parts)),
        direction="more" if candidate.sign > 0 else "fewer",
        cases=len(inside.y),
        events=int(inside.y.sum()),
        patients=len(inside.y if inside.patient is None else np.unique(inside.patient)),
        other_cases=len(outside),
        other_events=int(outside.sum()),
        p_value=exp(candidate.log_p),
    )
