"""What is wrong with a study's knowledge, and which of its facts oppose each other."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from kb.conditions.matching import fold, nearest
from kb.effects.model import Knowledge
from kb.effects.program import EFFECT, VOCABULARY, band_units, program, sources
from kb.errors import Problem, Refusal
from kb.logic import KnowledgeBase, Source
from kb.records.units import is_dose_rate, spelled
from kb.records.vocabulary import VITALS

_OPPOSING = Source(
    """
    drug_effect(S,V,Dir) -> opposition_band(S,0,unlimited,V,Dir).
    med_effect(S,From,To,V,Dir) -> opposition_band(S,From,To,V,Dir).
    opposition_band(S,From1,To1,V,up) & opposition_band(S,From2,To2,V,down)
      & not From1 >= To2 & not From2 >= To1 -> opposition_in_effects(S,V).
    no_effect(S,V) & opposition_band(S,_,_,V,_) -> opposition_to_none(S,V).
    follows(W,V,same) & follows(W,V,opposite) -> opposition_in_relations(W,V).
    follows(W,V,same) & follows(V,W,opposite) -> opposition_in_relations(W,V).
    """,
    "knowledge",
)
_OPPOSITIONS = {
    "opposition_in_effects": (
        "At the same dose, {} is said both to raise and to lower {}.",
        "Remove one of the two, or give them dose bands that do not overlap.",
        "knowledge.effects",
    ),
    "opposition_to_none": (
        "The tables say both that {} moves {} and that it does not.",
        "Keep one.",
        "knowledge.effects",
    ),
    "opposition_in_relations": (
        "{} is said to move both with and against {}.",
        "Keep one.",
        "knowledge.relations",
    ),
}


def check(knowledge: Knowledge, vitals: Collection[str] | None = None) -> list[Problem]:
    """Everything that would stop a run. `vitals` are the study's vital signs, beyond the usual eight."""
    problems = [*_bands(knowledge), *_names(knowledge), *_rules(knowledge)]
    return problems if vitals is None else problems + list(_vitals(knowledge, {*map(fold, vitals), *VITALS}))


def _bands(knowledge: Knowledge) -> Iterator[Problem]:
    for i, row in enumerate(knowledge.effects):
        where = f"knowledge.effects.{i}"
        if row.direction == "none" and row.banded:
            yield Problem(
                "That a drug has no effect is said of every dose.", "Clear both doses.", f"{where}.low"
            )
        if row.high is not None and row.high <= (row.low or 0):
            yield Problem(
                "This dose band does not end above its start.", "Check both doses.", f"{where}.high"
            )
        if row.banded and not is_dose_rate(spelled(row.unit)):
            fix = "Give an amount of drug in a time, such as mcg/kg/min or units/h."
            yield Problem("This dose band has no unit that doses can be converted to.", fix, f"{where}.unit")
    for drug, units in band_units(knowledge).items():
        if len(units) > 1:
            what = f"The dose bands of {drug} are in {' and in '.join(units)}."
            yield Problem(what, "Use one unit for them all.", "knowledge.effects")


def _names(knowledge: Knowledge) -> Iterator[Problem]:
    seen = set()
    for i, rule in enumerate(knowledge.rules):
        if fold(rule.name) in seen:
            yield Problem(f'Two rules are called "{rule.name}".', "Rename one.", f"knowledge.rules.{i}.name")
        seen.add(fold(rule.name))


def _vitals(knowledge: Knowledge, known: Collection[str]) -> Iterator[Problem]:
    cells = [(f"effects.{i}.vital", row.vital) for i, row in enumerate(knowledge.effects)]
    for i, row in enumerate(knowledge.relations):
        cells += [(f"relations.{i}.vital", row.vital), (f"relations.{i}.follower", row.follower)]
    with suppress(Refusal):  # a faulty rule is reported by itself
        rules = program(knowledge).rules.get(EFFECT, ())
        named = [(rule.source.where.removeprefix("knowledge."), rule.head.terms[-2]) for rule in rules]
        cells += [(where, vital) for where, vital in named if isinstance(vital, str)]
    for where, vital in cells:
        if fold(vital) not in known:
            close = nearest(vital, known)
            fix = f'Did you mean "{close}"?' if close else f"It has: {', '.join(sorted(known))}."
            yield Problem(f'This study has no vital sign "{vital}".', fix, f"knowledge.{where}")


def _rules(knowledge: Knowledge) -> list[Problem]:
    try:
        base = program(knowledge)
    except Refusal as refusal:  # it stops at the first fault, and each rule's editor should show its own
        return list(
            dict.fromkeys([*refusal.problems, *(p for one in sources(knowledge) for p in _alone(one))])
        )
    # Switching a rule off may leave a predicate without rules; a name found nowhere is a slip.
    known = {*base.rules, *base.stated, *KnowledgeBase.parse(VOCABULARY).arities}
    for rule in knowledge.rules:
        if not rule.enabled and not _alone(Source(rule.text)):
            resting = KnowledgeBase.parse(rule.text)
            known |= {*resting.rules, *resting.stated}
    problems = base.undefined(known)
    for clause in base.rules.get(EFFECT, ()):
        if isinstance(way := clause.head.terms[-1], str) and way not in ("up", "down"):
            problems += clause.source.refusal(
                clause.head.span, f"An effect is up or down, not {way}."
            ).problems
    for text in base.texts:
        if (EFFECT, base.arities[EFFECT]) in text.facts:
            span = text.first_use[EFFECT, base.arities[EFFECT]]
            problems += text.source.refusal(
                span, "An effect must follow from a rule.", "Give it premises."
            ).problems
    return problems


def _alone(source: Source) -> tuple[Problem, ...]:
    try:
        KnowledgeBase.parse(VOCABULARY, source)
    except Refusal as refusal:
        return refusal.problems
    return ()


def oppositions(knowledge: Knowledge) -> list[Problem]:
    """Facts, in the tables or in rules, that cannot both be right. They do not stop a run."""
    base = KnowledgeBase([*program(knowledge).texts, *KnowledgeBase.parse(_OPPOSING).texts])
    found = base.infer(only=list(_OPPOSITIONS))
    return [
        Problem(what.format(*names), fix, where)
        for predicate, (what, fix, where) in _OPPOSITIONS.items()
        for names in found[predicate].to_numpy()
    ]
