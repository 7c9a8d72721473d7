"""Conformity in total and by rule, drug and vital sign, each beside chance."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtr, stdtrit

from kb.conflicts.chance import Comparison, QuietTimes, moves
from kb.conflicts.figures import VERDICTS, AgainstChance, ByVerdict, ConflictReport, Conformity, Share

_FEWEST_PATIENTS = 5
_FEWEST_EFFECTS = 20
_LEVEL = 0.05
_WORDS: dict[AgainstChance, str] = {
    "beats_chance": "Beats chance",
    "worse_than_chance": "Worse than chance",
    "no_evidence": "Not shown to beat chance",
    "too_few": "Too few patients or effects to compare with chance",
}


def distinct(effects: pd.DataFrame) -> pd.DataFrame:
    """An effect that two rules give counts once."""
    return effects.drop_duplicates(["stay", "minute", "drug", "vital", "direction"])


def conformity_report(effects: pd.DataFrame, quiet: QuietTimes) -> ConflictReport:
    effects = effects.assign(
        band=quiet.band_of,
        expected=moves(effects["direction"]),
        move=moves(effects["observed"]),
        who=quiet.patient.reindex(effects["stay"]).to_numpy(int),
    )
    once = distinct(effects)
    [total] = _table({"All effects": once}, quiet)
    return ConflictReport(
        total=total,
        by_rule=_table(_grouped(effects, "rule"), quiet),
        by_drug=_table(_grouped(once, "drug"), quiet),
        by_vital=_table(_grouped(once, "vital"), quiet),
        response_minutes=quiet.response_minutes,
        opposed=int(once.duplicated(["stay", "minute", "drug", "vital"]).sum()),
    )


def _grouped(effects: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    return {str(name): group for name, group in effects.groupby(column, observed=True)}


def _table(groups: Mapping[str, pd.DataFrame], quiet: QuietTimes) -> tuple[Conformity, ...]:
    comparisons = {name: _against_quiet_times(effects, quiet) for name, effects in groups.items()}
    p_values = {name: _p_value(found) for name, found in comparisons.items() if found and _suffices(found)}
    corrected = _holm(p_values)
    return tuple(_row(name, groups[name], comparisons[name], corrected.get(name)) for name in groups)


def _against_quiet_times(effects: pd.DataFrame, quiet: QuietTimes) -> Comparison | None:
    matched = effects[effects["band"] >= 0]
    if matched.empty:
        return None
    return quiet.compare(*(matched[key].to_numpy() for key in ("band", "expected", "move", "who")))


def _suffices(comparison: Comparison) -> bool:
    return comparison.patients >= _FEWEST_PATIENTS and comparison.matched >= _FEWEST_EFFECTS


def _standard_error(comparison: Comparison) -> float:
    # A few effects that all stayed stable look precise, so allow for one more that moved either way.
    return float(np.sqrt(comparison.variance + 2 / comparison.matched**2))


def _p_value(comparison: Comparison) -> float:
    return float(2 * stdtr(comparison.patients - 1, -abs(comparison.gain) / _standard_error(comparison)))


def _interval(comparison: Comparison) -> tuple[float, float]:
    reach = float(stdtrit(comparison.patients - 1, 1 - _LEVEL / 2) * _standard_error(comparison))
    return comparison.gain - reach, comparison.gain + reach


def _holm(p_values: Mapping[str, float]) -> dict[str, float]:
    corrected = {}
    highest = 0.0
    for rank, name in enumerate(sorted(p_values, key=p_values.__getitem__)):
        highest = max(highest, min(1.0, p_values[name] * (len(p_values) - rank)))
        corrected[name] = highest
    return corrected


def _row(
    name: str, effects: pd.DataFrame, comparison: Comparison | None, p_value: float | None
) -> Conformity:
    counts = effects["verdict"].value_counts()
    assessed = effects[effects["verdict"] != "not_assessable"]
    who = assessed["who"].to_numpy()
    strong, weak, contradictory = (_share((assessed["verdict"] == v).to_numpy(), who) for v in VERDICTS[:3])
    verdict = _verdict(comparison, p_value)
    return Conformity(
        name=name,
        effects=len(effects),
        patients=len(np.unique(who)),
        **{verdict: int(counts[verdict]) for verdict in VERDICTS},
        rates=ByVerdict[Share](strong=strong, weak=weak, contradictory=contradictory),
        matched=comparison.matched if comparison else 0,
        observed=comparison.observed if comparison else None,
        chance=comparison.chance if comparison else None,
        gain=comparison.gain if comparison else None,
        interval=_interval(comparison) if comparison and _suffices(comparison) else None,
        p_value=p_value,
        verdict=verdict,
        words=_words(verdict, comparison),
    )


def _share(hit: np.ndarray, who: np.ndarray) -> Share:
    """With an exact interval for as many independent effects as the patients are worth."""
    count = int(hit.sum())
    of = len(hit)
    if not of:
        return Share(value=None, low=None, high=None, count=0, of=0)
    share = count / of
    per_patient = np.bincount(who)
    worth = of**2 / float(per_patient @ per_patient)
    if 0 < count < of and worth >= _FEWEST_PATIENTS:
        residuals = np.bincount(who, hit - share)
        spread = float(residuals @ residuals) * worth / (worth - 1) / (of * share * (1 - share))
        worth = max(worth, of / max(spread, 1))
    hits = share * worth
    misses = (1 - share) * worth
    low = float(betaincinv(hits, misses + 1, _LEVEL / 2)) if count else 0.0
    high = float(betaincinv(hits + 1, misses, 1 - _LEVEL / 2)) if count < of else 1.0
    return Share(value=share, low=low, high=high, count=count, of=of)


def _verdict(comparison: Comparison | None, p_value: float | None) -> AgainstChance:
    if comparison is None or p_value is None:
        return "too_few"
    if p_value >= _LEVEL:
        return "no_evidence"
    return "beats_chance" if comparison.gain > 0 else "worse_than_chance"


def _words(verdict: AgainstChance, comparison: Comparison | None) -> str:
    if comparison is None or verdict == "too_few":
        return f"{_WORDS[verdict]}."
    seen = comparison.observed
    chance = comparison.chance
    return (
        f"{_WORDS[verdict]}: the vital sign moved as expected after {seen.strong:.0%} "
        f"of the changes and the other way after {seen.contradictory:.0%}; from the same level "
        f"with no intervention at that time, {chance.strong:.0%} and {chance.contradictory:.0%}."
    )
