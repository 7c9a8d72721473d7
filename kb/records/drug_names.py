"""Which drug a table's name stands for: for certain, by the study's answer, or as a proposal."""

import re
from functools import lru_cache

from kb.records import units
from kb.records.settings import IGNORE, Product, RecordSettings
from kb.records.terms import Choice, Term
from kb.records.vital_names import NameAndUnit
from kb.records.vocabulary import DRUGS, OTHER_DRUGS, drug_label, plain

_UNIT_IN_NAME = re.compile(r"\(([^()]*/[^()]*|unknown|)\)$", re.IGNORECASE)
# Words that describe the bag or syringe, and cannot make it another drug or another route.
_PACKAGING = {
    *("in", "ad", "per", "ns", "nacl", "sodium", "chloride", "saline", "normal", "dextrose", "glucose"),
    *("d", "w", "g", "iv", "infusion", "drip", "perfusor", "syringe", "premix", "glass", "bottle"),
    *("std", "max", "hcl", "hydrochloride", "bitartrate", "tartrate", "base"),
}
# Words that make a drug's name unlikely to mean its infusion. They only choose the preselected answer.
_NOT_INFUSED = re.compile(
    r"_(antagonist|agonist|neb\w*|inh\w*|with|topical|oral|po|tab\w*|spray|patch|ointment|paste|drops|"
    r"sublingual|sl|im|sc|racemic|\w+caine?)_"
)


def split_unit(name: str) -> NameAndUnit:
    """("Dopamine", "ml/hr") from "Dopamine (ml/hr)". A strength in brackets is part of the name."""
    found = _UNIT_IN_NAME.search(name)
    if not found or units.strength(found[1]):
        return NameAndUnit(name, "")
    return NameAndUnit(name[: found.start()].strip(), found[1])


def answers_for(name: str, settings: RecordSettings) -> Product:
    """What the study says of a name, whatever its case."""
    if name in settings.products:
        return settings.products[name]
    same = (answers for own, answers in settings.products.items() if own.casefold() == name.casefold())
    return next(same, Product())


def _words(name: str) -> str:
    """The name's words without numbers, each between underscores."""
    return "_" + "_".join(re.findall(r"[^\W\d_]+", name.casefold())) + "_"


def mentioned(name: str) -> list[str]:
    """The usual drugs whose names occur in this one."""
    words = _words(name)
    return [drug for drug, usual in DRUGS.items() if any(f"_{own}_" in words for own in usual.sources)]


@lru_cache(maxsize=4096)
def usual_drug(name: str) -> str | None:
    """The usual drug that a name certainly stands for: it has no other words than a strength and a diluent.

    >>> usual_drug("NORepinephrine 4 mg in 250 mL D5W"), usual_drug("Adrenaline nebulised")
    ('noradrenaline', None)
    """
    bare, unit = split_unit(name)
    drugs = mentioned(bare)
    if len(drugs) != 1 or not units.is_understood(units.spelled(unit)):
        return None
    words = _words(bare)
    for source in DRUGS[drugs[0]].sources:
        words = words.replace(f"_{source}_", "_")
    others = set(words.split("_")) - _PACKAGING - {""}
    return drugs[0] if all(units.is_amount(units.spelled(word)) for word in others) else None


def listed_drug(name: str, settings: RecordSettings) -> str | None:
    """The study's or the usual drug that a name certainly stands for."""
    spellings = {plain(name), plain(split_unit(name).name)}
    for drug, own in settings.drugs.items():
        sources = own.sources if drug in DRUGS else (drug, *own.sources)
        if spellings & {plain(source) for source in sources}:
            return drug
    return usual_drug(name)


def own_name(name: str) -> str:
    """The name of a drug that is none of the usual ones, and must not pass for one."""
    bare = plain(split_unit(name).name)
    if bare not in DRUGS:
        return bare or name
    return f"{bare}_other" if bare == plain(name) else plain(name)


def drug_of(name: str, settings: RecordSettings) -> str:
    """The drug that a name stands for, going by what is certain or answered."""
    return answers_for(name, settings).meaning or listed_drug(name, settings) or own_name(name)


def _likely_drug(name: str) -> str | None:
    words = _words(name)
    if _NOT_INFUSED.search(words):
        return None
    drugs = mentioned(name) or [drug for drug in OTHER_DRUGS if words.startswith(f"_{drug}_")]
    return drugs[0] if len(drugs) == 1 else None


def name_term(name: str, count: int, typical: str, settings: RecordSettings, *, others: str | None) -> Term:
    """`others` is the certain meaning of a name that mentions no usual drug, if there is one."""
    own = own_name(name)
    known = listed_drug(name, settings)
    if not known and not mentioned(name):
        known = others or (own if own in OTHER_DRUGS else None)
    likely = _likely_drug(name) or own
    choices = {own: Choice(own, own.capitalize() if own in OTHER_DRUGS else "A drug of its own")}
    choices[IGNORE] = Choice(IGNORE, "Leave it out")
    for drug in (likely, *DRUGS, *settings.drugs):
        choices.setdefault(drug, Choice(drug, drug_label(drug)))
    return Term(
        "drug",
        name,
        f'Which drug is given as "{name}"?',
        ("products", name, "is"),
        tuple(choices.values()),
        count,
        typical,
        answered=answers_for(name, settings).meaning,
        known=known,
        likely=likely,
    )
