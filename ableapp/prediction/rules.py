"""An iteration's rules as its pages show them."""

from ableapp.prediction.doors import PredictionResults
from ableapp.studies.kinds import kind_of
from learners.prediction.summary import AdviceResult
from learners.words.advice import strength_words


class LinkedRule(AdviceResult):
    """A rule's results, with what the application knows of the rule."""

    key: str
    url: str
    author: str
    strength: str  # as its author stated it, in words


def linked_rules(results: PredictionResults) -> list[LinkedRule]:
    iteration = results.iteration
    keys = {rule.name: key for key, rule in iteration.rules.items()}
    linked = []
    for result in results.summary.advice:
        key = keys[result.name]
        url = kind_of(iteration.study).links.rule_url(iteration, key)
        rule = iteration.rules[key]
        linked.append(
            LinkedRule(**dict(result), key=key, url=url, author=rule.author, strength=strength_words(rule))
        )
    return linked
