"""An iteration's advice, with what the doctors' changes say of it."""

import pandas as pd

from ableapp.monitoring.doors import MonitoringHeldOut, MonitoringResults
from ableapp.monitoring.links import rule_url
from kb.conditions import Condition
from learners.monitoring.evaluation.results import contradictions
from learners.monitoring.summary.drugs import DosingVerdict


class JudgedRule(DosingVerdict):
    key: str  # permanent, through rewordings
    url: str
    said: str  # its condition in words
    columns: tuple[str, ...]  # the variables that it names
    author: str
    suggested: bool


def judged_rules(results: MonitoringResults) -> list[JudgedRule]:
    keys = {rule.name: key for key, rule in results.iteration.rules.items()}
    rules = {rule.name: rule for rule in results.definition.rules}
    dictionary = results.summary.state.dictionary
    judged = []
    for verdict in results.summary.advice:
        rule = rules[verdict.name]
        condition = Condition.parse(rule.when)
        judged.append(
            JudgedRule(
                **dict(verdict),
                key=keys[rule.name],
                url=rule_url(results.iteration, keys[rule.name]),
                said=condition.words(dictionary),
                columns=tuple(condition.columns(dictionary)),
                author=rule.author,
                suggested=rule.suggested,
            )
        )
    return judged


def contradicting(held_out: MonitoringHeldOut, judged: JudgedRule) -> pd.DataFrame:
    """The changes that went against the rule, by moment."""
    [rule] = (one for one in held_out.definition.rules if one.name == judged.name)
    return contradictions(held_out.table("interventions"), held_out.table("truths"), rule)
