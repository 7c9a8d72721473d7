"""What the cases say of each piece of advice, taken by itself."""

from collections.abc import Sequence

import numpy as np

from learners.metrics.estimates import Codes, Flags, Report
from learners.metrics.odds import odds_ratio
from learners.metrics.patients import Patients
from learners.metrics.rates import rate

RELATED_RULES = 10
CASES_AT_ONCE = 20_000

SENTENCES = {
    "supported": "The cases support this rule.",
    "contradicted": "The cases point the other way.",
    "inconclusive": "Too few cases to tell; no reason to drop it.",
}


def advice_report(
    y: Flags, truths: Codes, directions: Sequence[int] | Codes, names: Sequence[str], patient: Codes | None
) -> list[Report]:
    """One entry a rule; see docs/methods/statistics.md.

    `truths` is cases × rules: 1 true, 0 false, -1 unknown. A direction is +1 for a rule that raises the
    risk and -1 for one that lowers it.
    """
    y = np.asarray(y, dtype=bool)
    patients = Patients(patient, len(y))
    together = _fired_together(truths)
    return [
        {"name": name}
        | rule_verdict(y, np.ascontiguousarray(truths[:, rule]), directions[rule], patients)
        | _related(rule, together, np.asarray(directions), names)
        for rule, name in enumerate(names)
    ]


def rule_verdict(y: Flags, truth: Codes, direction: int, patients: Patients) -> Report:
    """Compares the cases where the rule is true with those where it is false; unknown ones take no side."""
    held, failed, unknown = truth == 1, truth == 0, truth < 0
    ratio = odds_ratio(y, held, failed, patients)
    verdict = _verdict(ratio, direction)
    return {
        "risk": "raises" if direction > 0 else "lowers",
        "fires": int(np.count_nonzero(held)),
        "unknown": int(np.count_nonzero(unknown)),
        "verdict": verdict,
        "sentence": _nothing_to_compare(held, failed) or SENTENCES[verdict],
        "contradictions": int(np.count_nonzero(contradicts(y, truth, direction))),
        "rate_with": rate(y, held, patients),
        "rate_without": rate(y, failed, patients),
        "rate_unknown": rate(y, unknown, patients),
        "odds_ratio": ratio,
    }


def contradicts(y: Flags, truth: Codes, direction: int) -> Flags:
    """The rule held, and the outcome went the other way."""
    return (truth == 1) & (y != (direction > 0))


def _verdict(ratio: Report, direction: int) -> str:
    raises = ratio["low"] is not None and ratio["low"] > 1
    lowers = ratio["high"] is not None and ratio["high"] < 1
    if not (raises or lowers):
        return "inconclusive"
    return "supported" if raises == (direction > 0) else "contradicted"


def _nothing_to_compare(held: Flags, failed: Flags) -> str:
    if not held.any():
        return "This rule is true for none of these cases, so they cannot test it; no reason to drop it."
    if not failed.any():
        return "This rule is false for none of these cases, so they cannot test it; no reason to drop it."
    return ""


def _fired_together(truths: Codes) -> Codes:
    """Rules × rules: the cases in which both held. In blocks, so that single precision counts exactly."""
    together = np.zeros((truths.shape[1],) * 2, dtype=int)
    for start in range(0, len(truths), CASES_AT_ONCE):
        held = (truths[start : start + CASES_AT_ONCE] == 1).astype(np.float32)
        together += (held.T @ held).astype(int)
    return together


def _related(rule: int, together: Codes, directions: Codes, names: Sequence[str]) -> Report:
    """The rules that most often hold with this one, pointing the same way or the other."""
    both = together[rule]
    others = np.argsort(-both, kind="stable")
    others = others[(others != rule) & (both[others] > 0)]
    agrees = directions[others] == directions[rule]
    return {
        relation: [
            {"name": names[other], "both": int(both[other]), "share": float(both[other] / both[rule])}
            for other in found[:RELATED_RULES]
        ]
        for relation, found in (("overlaps", others[agrees]), ("opposes", others[~agrees]))
    }
