"""An iteration's advice, with what the doctors' changes say of it."""

import pandas as pd

from ableapp.monitoring.doors import MonitoringHeldOut, MonitoringResults
from ableapp.monitoring.links import rule_url
from learners.monitoring.evaluation.results import contradictions
from learners.monitoring.summary.drugs import DosingVerdict
from learners.words.advice import opening, strength_words


class JudgedRule(DosingVerdict):
    key: str  # permanent, through rewordings
    url: str
    said: str  # its condition, or its calculation, in words
    advises: str  # the whole of it, as a sentence
    is_trend: bool
    columns: tuple[str, ...]  # the variables that it names
    author: str
    suggested: bool

    @property
    def high_side(self) -> str:
        return "in its highest quarter" if self.is_trend else "where it held"

    @property
    def low_side(self) -> str:
        return "in its lowest quarter" if self.is_trend else "where it did not hold"


def judged_rules(results: MonitoringResults) -> list[JudgedRule]:
    keys = {rule.name: key for key, rule in results.iteration.rules.items()}
    rules = {rule.name: rule for rule in results.definition.rules}
    dictionary = results.summary.state.dictionary
    judged = []
    for verdict in results.summary.advice:
        rule = rules[verdict.name]
        advises = f"{opening(rule.parsed, dictionary)}, {rule.drug} should go {rule.dose}"
        judged.append(
            JudgedRule(
                **dict(verdict),
                key=keys[rule.name],
                url=rule_url(results.iteration, keys[rule.name]),
                said=rule.parsed.words(dictionary),
                advises=f"{advises}: {strength_words(rule)}.",
                is_trend=bool(rule.trend),
                columns=tuple(rule.parsed.columns(dictionary)),
                author=rule.author,
                suggested=rule.suggested,
            )
        )
    return judged


def contradicting(held_out: MonitoringHeldOut, judged: JudgedRule) -> pd.DataFrame:
    """The changes that went against the rule, by moment."""
    [rule] = (one for one in held_out.definition.rules if one.name == judged.name)
    return contradictions(held_out.table("interventions"), held_out.table("truths"), rule)
