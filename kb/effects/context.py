"""What is known of the patient and the medication at each effect, and the premise that tests each such thing.

The explanation searches these columns, and a revision turns what it found back into premises.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kb.effects.inputs import PERSON, symbols
from kb.effects.program import EFFECT
from kb.effects.reasoner import Reasoner
from kb.logic import KnowledgeBase
from kb.logic.syntax import Var, value_text

KEYS = "PTMV"  # the stay, the minute, the drug and the vital sign
VALUE = "X"
# Which key each argument of a supplied predicate is; "-" is none, and "!" is one that no effect can fill.
_SUPPLIED = dict.fromkeys(PERSON, "P-") | {
    "patient": "P--",
    "dose_change": "PT!M-",
    "dose": "PTM--",
    "change_percent": "PTM-",
    "intervention": "PT!M-",
    "other_drug": "PTM-",
    "bolus_before": "PT-",
    "drug_effect": "-V!",
    "med_effect": "---V!",
    "no_effect": "-V",
    "follows": "VV-",
    "vital": "V",
    "opposite": "!!",
}
_FAMILIES = {"with ": ("other_drug", "PTM"), "after ": ("bolus_before", "PT")}
# The columns that an effect carries itself, with their variables in a revision.
OWN = {"drug": "M", "change": "Change", "vital": "V"}


@dataclass(frozen=True)
class Feature:
    """A predicate as a column: its one argument that is no key is the value; with none, it is yes or no."""

    predicate: str
    arguments: str  # a key or VALUE for each

    def premise(self, value: str) -> str:
        return f"{self.predicate}({','.join(value if a == VALUE else a for a in self.arguments)})"


def features(base: KnowledgeBase) -> dict[str, Feature]:
    """The supplied findings, and each predicate of the knowledge base that describes an intervention."""
    roles = _roles(base)
    found = {}
    for predicate in (*PERSON, "change_percent", *base.rules):
        arguments = "".join(roles.get((predicate, i), "-") for i in range(base.arities[predicate]))
        arguments = arguments.replace("-", VALUE)
        usable = "P" in arguments and "!" not in arguments and len(set(arguments)) == len(arguments)
        # What rests on the effects cannot be their exception, and level changes are the answer itself.
        if usable and predicate not in OWN and not base.needs([predicate]) & {EFFECT, "level_change"}:
            found[predicate] = Feature(predicate, arguments)
    return found


def _roles(base: KnowledgeBase) -> dict[tuple[str, int], str]:
    """Follows the keys from the supplied predicates through the rules' variables."""
    roles = {(p, i): role for p, text in _SUPPLIED.items() for i, role in enumerate(text) if role != "-"}
    while True:
        known = len(roles)
        for clause in base.clauses:
            of_variable = {
                term.name: roles[atom.predicate, i]
                for atom in clause.positive
                for i, term in enumerate(atom.terms)
                if isinstance(term, Var) and (atom.predicate, i) in roles
            }
            for i, term in enumerate(clause.head.terms):
                if isinstance(term, Var) and term.name in of_variable:
                    roles.setdefault((clause.head.predicate, i), of_variable[term.name])
        if len(roles) == known:
            return roles


def family_premise(column: str) -> str | None:
    """The premise for a column such as "with dopamine" or "after albumin"."""
    for prefix, (predicate, keys) in _FAMILIES.items():
        if column.startswith(prefix):
            return Feature(predicate, keys + VALUE).premise(value_text(column.removeprefix(prefix)))
    return None


def context(reasoner: Reasoner, effects: pd.DataFrame) -> pd.DataFrame:
    """A typed table with a row for each of `effects`."""
    own = {name: symbols(effects[name]) for name in OWN}
    keys = pd.DataFrame(
        {"P": effects["stay"].array, "T": effects["minute"].array, "M": own["drug"], "V": own["vital"]}
    )
    offered = features(reasoner.base)
    wanted = [*offered, *(predicate for predicate, _ in _FAMILIES.values())]
    with reasoner.open(wanted) as inference:
        tables = inference.tables(wanted)
    columns = {name: pd.Categorical(cells) for name, cells in own.items()}
    for name, feature in offered.items():
        if (column := _column(keys, tables[name].set_axis(list(feature.arguments), axis=1))) is not None:
            columns[name] = column
    for prefix, (predicate, arguments) in _FAMILIES.items():
        for drug, facts in tables[predicate].set_axis([*arguments, VALUE], axis=1).groupby(VALUE):
            columns[f"{prefix}{drug}"] = _column(keys, facts.drop(columns=VALUE))
    return pd.DataFrame(columns, index=effects.index)


def _column(keys: pd.DataFrame, facts: pd.DataFrame) -> np.ndarray | pd.Categorical | None:
    """None unless the facts give each effect at most one value, and all of one kind."""
    on = [key for key in KEYS if key in facts]
    if facts.empty or facts.duplicated(on).any() or (VALUE in facts and facts[VALUE].dtype == object):
        return None
    place = pd.MultiIndex.from_frame(facts[on]).get_indexer(pd.MultiIndex.from_frame(keys[on]))
    if VALUE not in facts:
        return place >= 0
    values = facts[VALUE].reindex(place)
    return values.to_numpy(float) if values.dtype.kind in "if" else pd.Categorical(values)
