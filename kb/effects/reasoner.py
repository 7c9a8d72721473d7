"""The effects that the knowledge base expects of interventions, real or hypothetical."""

from collections.abc import Collection
from functools import cached_property
from typing import Self

import pandas as pd

from kb.conditions.matching import fold
from kb.effects.inputs import Inputs, Medication
from kb.effects.model import Knowledge
from kb.effects.program import EFFECT, program
from kb.errors import Refusal
from kb.limits import INFERENCE_SECONDS
from kb.logic import Inference, Proof

_ARGUMENTS = ["P", "T", "End", "M", "vital", "direction"]


class Reasoner:
    """Reasoning about one table of interventions. Use it in a `with`.

    `interventions` has the columns of `kb.records.interventions`. Rows with the same `case` (an optional
    integer; the stay by default) are taken together, so alternatives for one patient need different cases.
    `records` tells of other drugs and boluses, and `changes` are the abstraction's level changes.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        interventions: pd.DataFrame,
        stays: pd.DataFrame,
        records: Medication | None = None,
        changes: pd.DataFrame | None = None,
    ):
        self.base = program(knowledge)
        self.inputs = Inputs(knowledge, interventions, stays, records, changes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "_inference" in vars(self):
            self._inference.close()

    @cached_property
    def _inference(self) -> Inference:
        return self.open([EFFECT])

    def open(self, predicates: Collection[str]) -> Inference:
        """An inference that has the facts on which these predicates rest."""
        needed = self.base.needs(predicates)
        if self.inputs.records is None and needed & {"other_drug", "bolus_before"}:
            raise Refusal("These rules ask what else the patient was given.", "Supply the doses and boluses.")
        return self.base.open(self.inputs.tables(needed))

    @cached_property
    def _derived(self) -> pd.DataFrame:
        derived = self._inference.by_clause(EFFECT).set_axis(_ARGUMENTS, axis=1)
        clauses = self.base.rules.get(EFFECT, [])
        for place in derived.index[~derived["direction"].isin(["up", "down"])][:1]:
            raise clauses[place].source.refusal(
                clauses[place].head.span,
                f'The rule "{clauses[place].source.name}" gives an effect that is neither up nor down.',
            )
        names = pd.Series([clause.source.name for clause in clauses], dtype="str")
        return derived.assign(rule=names.array.take(derived.index))

    def effects(self) -> pd.DataFrame:
        """A row for each effect and each rule that gives it.

        Columns: intervention (its label in the table), stay, minute, drug, change, vital, direction, rule,
        and `case` if the table has one.
        """
        given, keys = self.inputs.given, ["P", "T", "M"]
        rows = self.inputs.rows[keys].reset_index(names="row").astype(dict.fromkeys(keys, object))
        derived = self._derived.drop(columns="End").drop_duplicates().astype(dict.fromkeys(keys, object))
        found = rows.merge(derived, on=keys)
        shown = [name for name in ("stay", "minute", "drug", "change", "case") if name in given]
        effects = given[shown].iloc[found["row"]].reset_index(names="intervention")
        return effects.assign(**{name: found[name].astype("str") for name in ("vital", "direction", "rule")})

    def proof(self, effect: pd.Series) -> Proof:
        """Why one row of `effects` is expected."""
        wanted = {
            "P": effect.get("case", effect["stay"]),
            "T": effect["minute"],
            "M": fold(effect["drug"]),
        } | {name: effect[name] for name in ("vital", "direction", "rule")}
        found = self._derived
        for name, value in wanted.items():
            found = found[found[name] == value]
        if found.empty:
            raise Refusal("The knowledge base does not expect this effect.")
        values = found[_ARGUMENTS].astype(object).iloc[0].tolist()
        return self._inference.proof(EFFECT, values, by=[self.base.rules[EFFECT][found.index[0]]])

    def query(self, question: str, seconds: float = INFERENCE_SECONDS) -> pd.DataFrame:
        """The answers to premises such as `interv_effect(P,T,_,M,hr,up) & age(P,A) & A > 75`."""
        return self.base.query(question, self.inputs.tables(self.base.arities), seconds=seconds)


def expected_effects(
    knowledge: Knowledge,
    interventions: pd.DataFrame,
    stays: pd.DataFrame,
    *,
    records: Medication | None = None,
) -> pd.DataFrame:
    """`Reasoner.effects` in one call. An intervention without a row has no effect that can be derived."""
    with Reasoner(knowledge, interventions, stays, records) as reasoner:
        return reasoner.effects()
