"""Names and levels in a knowledge base that the records never have, so that what says them cannot apply."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd

from kb.conditions.matching import fold
from kb.effects.inputs import PERSON
from kb.effects.model import Knowledge
from kb.effects.program import program
from kb.errors import Problem, Refusal, nearest
from kb.logic.syntax import Atom, Clause, Value, Var
from kb.records import DRUGS, Records
from kb.records.changes import CHANGES
from kb.records.drug_names import usual_drug

# The arguments of the supplied predicates that name a drug.
_DRUG_PLACES = {
    "dose_change": (3,),
    "dose": (2,),
    "change_percent": (2,),
    "intervention": (3,),
    "other_drug": (2, 3),
    "bolus_before": (2,),
}


class _Domain(NamedTuple):
    """The words that one argument can be. There are none where it is a number."""

    name: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class _Recorded:
    """What the records can say, as rules spell it."""

    drugs: _Domain
    findings: dict[str, _Domain]

    @classmethod
    def of(cls, records: Records) -> Self:
        given = (*records.doses["drug"].unique(), *records.boluses["drug"].unique(), *DRUGS)
        findings = {fold(name): _finding(name, column) for name, column in records.stays.items()}
        return cls(_Domain("drug", tuple(dict.fromkeys(map(fold, given)))), findings)

    def domain(self, atom: Atom, place: int) -> _Domain | None:
        if place in _DRUG_PLACES.get(atom.predicate, ()):
            return self.drugs
        if (atom.predicate, place) == ("dose_change", 4):
            return _Domain("change", tuple(CHANGES.categories))
        if atom.predicate in PERSON and place == 1:
            return self.findings[atom.predicate]
        if (atom.predicate, place) == ("patient", 1):
            return _Domain("column of the stays", tuple(self.findings))
        if (atom.predicate, place) == ("patient", 2) and isinstance(atom.terms[1], str):
            return self.findings.get(atom.terms[1])
        return None


def _finding(name: str, column: pd.Series) -> _Domain:
    is_number = column.dtype.kind in "iufb"
    return _Domain(name, () if is_number else tuple(sorted({fold(str(one)) for one in column.dropna()})))


def _words_used(clause: Clause, recorded: _Recorded) -> Iterator[tuple[Value, _Domain]]:
    """Each constant that stands in a supplied predicate, or is compared with a variable that does."""
    of_variable = {}
    for atom in clause.atoms:
        for place, term in enumerate(atom.terms):
            domain = recorded.domain(atom, place)
            if domain and isinstance(term, Var):
                of_variable[term.name] = domain
            elif domain and isinstance(term, str):
                yield term, domain
    for comparison in clause.comparisons:
        for one, other in (comparison.terms, comparison.terms[::-1]):
            if isinstance(one, Var) and one.name in of_variable and isinstance(other, str):
                yield other, of_variable[one.name]


def _unknown(word: str, domain: _Domain, where: str) -> Problem:
    if not domain.words:
        fix = "Write 1 for yes and 0 for no." if domain.name == "emergency" else "Compare it with a number."
        return Problem(f'The records hold {domain.name} as a number, so it is never "{word}".', fix, where)
    meant = usual_drug(word) if domain.name == "drug" else None
    fix = f'They call it "{meant}".' if meant else nearest(word, domain.words)
    return Problem(f'The records have no {domain.name} "{word}".', fix, where)


def _in_tables(knowledge: Knowledge, drugs: _Domain) -> Iterator[Problem]:
    def is_drug(name: str) -> bool:
        return fold(name) in drugs.words or usual_drug(name) is not None

    contained = {fold(product.substance) for product in knowledge.products}
    for name in dict.fromkeys(row.substance for row in knowledge.effects):
        if not is_drug(name) and fold(name) not in contained:
            fix = nearest(name, drugs.words, "Add it under Products, with the drug that contains it.")
            yield Problem(f'No drug in the records is "{name}" or contains it.', fix, "knowledge.effects")
    acting = {fold(row.substance) for row in knowledge.effects}
    for product in knowledge.products:
        if not is_drug(product.name):
            yield _unknown(product.name, drugs, "knowledge.products")
        if not is_drug(product.substance) and fold(product.substance) not in acting:
            fix = nearest(product.substance, acting, "Give it a row under Drug effects.")
            yield Problem(f'The substance "{product.substance}" has no effect.', fix, "knowledge.products")


def slips(knowledge: Knowledge, records: Records) -> list[Problem]:
    """They do not stop a run, since a knowledge base may serve several wards; but a form refuses new ones."""
    recorded = _Recorded.of(records)
    found = list(_in_tables(knowledge, recorded.drugs))
    try:
        clauses = program(knowledge).clauses
    except Refusal:  # a faulty rule is reported by itself
        return found
    for clause in clauses:
        for word, domain in _words_used(clause, recorded):
            if word not in domain.words:
                found.append(_unknown(str(word), domain, "knowledge.rules"))
    return list(dict.fromkeys(found))
