"""A study's knowledge as one program."""

from functools import lru_cache

from kb.conditions.matching import fold
from kb.effects.model import Knowledge
from kb.errors import Refusal
from kb.logic import KnowledgeBase, Source, fact_text
from kb.records.units import spelled
from kb.records.vocabulary import DRUGS, plain

EFFECT = "interv_effect"

# The predicates that the tables and the records supply, and the one that rules conclude.
# `P`, `T`, `M` and `V` are the stay, the minute, the drug and the vital sign.
VOCABULARY = Source(
    """
    opposite(up,down). opposite(down,up).
    opposite(Dir,Back) reads "{Back} is the opposite of {Dir}".
    contains(M,S) reads "{M} contains {S}".
    drug_effect(S,V,Dir) reads "{S} sends {V} {Dir} at any dose".
    med_effect(S,From,To,V,Dir) reads "{S} sends {V} {Dir} at doses from {From} to {To}".
    no_effect(S,V) reads "{S} does not move {V}".
    follows(Follower,V,Way) reads "{Follower} follows {V} in the {Way} direction".
    vital(V) reads "{V} is a vital sign".

    dose_change(P,T,End,M,Change) reads "{M} was changed at minute {T}: {Change}".
    dose(P,T,M,Before,After) reads "the dose of {M} went from {Before} to {After}".
    change_percent(P,T,M,Percent) reads "the dose of {M} changed by {Percent}%".
    intervention(P,T,End,M,Dose) reads "{M} ran at {Dose} from minute {T} to {End}".
    other_drug(P,T,M,Other) reads "{Other} was running when {M} was changed".
    bolus_before(P,T,Given) reads "{Given} was given in the hour before minute {T}".
    level_change(P,From,To,V,Dir) reads "{V} went {Dir} between minutes {From} and {To}".

    age(P,Years) reads "the patient is {Years} years old".
    weight_kg(P,Kg) reads "the patient weighs {Kg} kg".
    height_cm(P,Cm) reads "the patient is {Cm} cm tall".
    sex(P,Sex) reads "the patient's sex is {Sex}".
    emergency(P,Value) reads "emergency admission is {Value}".
    patient(P,Column,Value) reads "the patient's {Column} is {Value}".

    interv_effect(P,T,End,M,V,Dir) reads "{V} should go {Dir} after the change of {M} at minute {T}".
    """,
    "knowledge",
)


@lru_cache(maxsize=16)
def program(knowledge: Knowledge) -> KnowledgeBase:
    if knowledge.file:
        raise Refusal(
            f'The knowledge file "{knowledge.file}" has not been read.',
            "Run the study from its study file, or give the file's text as a rule.",
            where="knowledge.file",
        )
    return KnowledgeBase.parse(VOCABULARY, Source(_table_facts(knowledge), "knowledge"), *sources(knowledge))


def sources(knowledge: Knowledge) -> list[Source]:
    rules = enumerate(knowledge.rules)
    return [Source(rule.text, f"knowledge.rules.{i}.text", rule.name) for i, rule in rules if rule.enabled]


@lru_cache(maxsize=16)
def contents(knowledge: Knowledge) -> list[tuple[str, str]]:
    """Each drug with each of its substances. A substance given under its own name needs no product row."""
    named = [(product.name, product.substance) for product in knowledge.products]
    own = [(effect.substance, effect.substance) for effect in knowledge.effects]
    # The records call norepinephrine noradrenaline, so its effects must hold under that name too.
    own += [(drug, name) for name, _ in own for drug, usual in DRUGS.items() if plain(name) in usual.sources]
    return sorted({(fold(drug), fold(substance)) for drug, substance in named + own})


def band_units(knowledge: Knowledge) -> dict[str, list[str]]:
    """The units of each drug's dose bands; more than one is a fault."""
    by_substance: dict[str, set[str]] = {}
    for row in knowledge.effects:
        if row.banded:
            by_substance.setdefault(fold(row.substance), set()).add(spelled(row.unit))
    by_drug: dict[str, set[str]] = {}
    for drug, substance in contents(knowledge):
        by_drug.setdefault(drug, set()).update(by_substance.get(substance, ()))
    return {drug: sorted(units) for drug, units in by_drug.items() if units}


def _table_facts(knowledge: Knowledge) -> str:
    facts = [fact_text("contains", pair) for pair in contents(knowledge)]
    for row in knowledge.effects:
        substance = fold(row.substance)
        vital = fold(row.vital)
        if row.direction == "none":
            facts.append(fact_text("no_effect", (substance, vital)))
        elif row.banded:
            band = (row.low or 0, row.high or "unlimited")
            facts.append(fact_text("med_effect", (substance, *band, vital, row.direction)))
        else:
            facts.append(fact_text("drug_effect", (substance, vital, row.direction)))
    facts += [fact_text("follows", (fold(r.follower), fold(r.vital), r.way)) for r in knowledge.relations]
    vitals = [row.vital for row in knowledge.effects] + [row.follower for row in knowledge.relations]
    facts += [fact_text("vital", [fold(vital)]) for vital in dict.fromkeys(vitals)]
    return "".join(f"{fact}.\n" for fact in facts)
