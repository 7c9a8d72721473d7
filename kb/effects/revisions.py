"""A knowledge base's exceptions and premises: whose they are, what they cover, and their removal."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from kb.effects.model import Knowledge, KnowledgeRule
from kb.effects.reasoner import Reasoner
from kb.errors import Refusal
from kb.logic import KnowledgeBase

_CONCLUSION = re.compile(r"->\s*((?:exception|premise)_\d+)\(")
_SECONDS = 10  # someone is waiting at the page


@dataclass(frozen=True)
class Reach:
    """Where a revision's condition holds."""

    interventions: int
    stays: int
    all_interventions: int


def predicate_of(rule: KnowledgeRule) -> str | None:
    """What the rule concludes, if `revise` wrote it."""
    found = _CONCLUSION.search(rule.text)
    return found[1] if found else None


def _use_of(predicate: str) -> re.Pattern[str]:
    return re.compile(rf"\s*&\s*(?:not\s+)?{predicate}\([^()]*\)")


def revisions_of(rule: KnowledgeRule, knowledge: Knowledge) -> list[KnowledgeRule]:
    """The exceptions and premises that have been added to a rule."""
    return [one for one in knowledge.rules if (name := predicate_of(one)) and _use_of(name).search(rule.text)]


def without_revision(knowledge: Knowledge, revision: KnowledgeRule, rules: Collection[str]) -> Knowledge:
    """With the revision taken out of the named rules, and gone altogether once no rule uses it."""
    use = _use_of(str(predicate_of(revision)))
    kept = [
        rule.model_copy(update={"text": use.sub("", rule.text)}) if rule.name in rules else rule
        for rule in knowledge.rules
    ]
    if not any(use.search(rule.text) for rule in kept):
        kept.remove(revision)
    return knowledge.model_copy(update={"rules": tuple(kept)})


def reach(revision: KnowledgeRule, reasoner: Reasoner) -> Reach:
    """Among the interventions of a reasoner whose knowledge has the revision. None at all is a refusal."""
    predicate = str(predicate_of(revision))
    any_vital = ",_" * (KnowledgeBase.parse(revision.text).arities[predicate] - 3)
    holding = reasoner.query(f"{predicate}(P,T,M{any_vital})", _SECONDS).drop_duplicates()
    everything = len(reasoner.inputs.given)
    if holding.empty:
        raise Refusal(
            f"This holds at none of the {everything:,} interventions.", "Check its numbers and names."
        )
    return Reach(len(holding), holding["P"].nunique(), everything)
