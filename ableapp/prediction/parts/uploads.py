from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from ableapp.studies.kinds import Mapping, plain
from ableapp.studies.parts.uploads import UploadsPart
from ableapp.studies.tables import Tables
from kb import limits
from kb.conditions import Condition, complete_formulas, formula_problems, sources, with_derived
from kb.dictionary import Dictionary, Variable, infer_dictionary, typed_table
from kb.errors import Refusal
from learners.cohort import outcomes
from learners.definition.prediction import PredictionDraft

_OUTCOME = {"outcome": "The outcome", "non_event_when": "The outcome's other side"}
_CONDITIONS = _OUTCOME | {"population": "The population", "baseline": "Current practice"}


def _stated(tables: Tables, mapping: Mapping) -> dict[str, Variable]:
    """The columns and the derived variables, as far as the draft describes them."""
    given = {name: Variable(**entry) for name, entry in mapping["variables"].items()}
    derived = {name: variable for name, variable in given.items() if variable.formula}
    return {name: given.get(name, Variable()) for name in tables["cases"]} | derived


def _behind(texts: list[str], dictionary: Dictionary) -> set[str]:
    found: set[str] = set()
    for text in texts:
        with suppress(Refusal):
            found.update(sources(Condition.parse(text).columns(dictionary), dictionary))
    return found


def _conditions(mapping: Mapping) -> Iterator[tuple[str, str]]:
    yield from ((words, text) for key, words in _CONDITIONS.items() if (text := mapping["task"].get(key)))
    for rule in mapping["advice"]:
        if rule.get("enabled", True) and rule.get("when"):
            yield f"The rule “{rule.get('name')}”", rule["when"]
    yield from (("A case weight", weight["when"]) for weight in mapping["weights"] if weight.get("when"))


class PredictionUploads(UploadsPart[PredictionDraft]):
    several_files = False
    max_rows = limits.CASES
    wanted = "One table, with a row for each case and a column that says how it turned out."

    def table_name(self, file_name: str) -> str:
        return "cases"

    def outcome_columns(self, tables: Tables, draft: PredictionDraft) -> set[str]:
        mapping = plain(draft)
        return _behind(
            [text for key in _OUTCOME if (text := mapping["task"].get(key))], _stated(tables, mapping)
        )

    def predictor_columns(self, draft: PredictionDraft) -> set[str]:
        return set(draft.task.variables)

    def awaits_outcome(self, cells: pd.DataFrame, draft: PredictionDraft) -> np.ndarray:
        mapping = plain(draft)
        stated, task = _stated({"cases": cells}, mapping), mapping["task"]
        read = self.outcome_columns({"cases": cells}, draft)
        with suppress(Refusal):  # a task that does not fit these data says nothing of them
            dictionary = complete_formulas(stated | infer_dictionary(cells, stated, columns=read))
            conditions = {key: Condition.parse(task[key]) for key in _OUTCOME if task.get(key)}
            if conditions and not any(one.check(dictionary) for one in conditions.values()):
                named = [name for one in conditions.values() for name in one.columns(dictionary)]
                typed = with_derived(typed_table(cells, dictionary, read), dictionary, named)
                return ~outcomes(**{key: one.truth(typed, dictionary) for key, one in conditions.items()})[1]
        return np.zeros(len(cells), bool)

    def misfits(self, tables: Tables, draft: PredictionDraft) -> list[str]:
        mapping = plain(draft)
        task, stated, conditions = mapping["task"], _stated(tables, mapping), list(_conditions(mapping))
        ids = [task[key] for key in ("case_id", "patient_id") if task.get(key)]
        used = dict.fromkeys([*ids, *task.get("variables", ()), *task.get("subgroups", ())])
        found = [
            f"The task uses “{name}”, and the table has no such column."
            for name in used
            if name not in stated
        ]
        read = (
            None
            if any(one.formula for one in stated.values())
            else _behind([c for _, c in conditions], stated)
        )
        dictionary = complete_formulas(
            stated | infer_dictionary(tables["cases"], stated, ids=ids, columns=read)
        )
        found += [f"A derived variable: {problem.message}" for problem in formula_problems(dictionary)]
        for words, text in conditions:
            with suppress(Refusal):  # a condition that cannot be parsed is no fault of these data
                found += [
                    f"{words}: {problem.message}" for problem in Condition.parse(text).check(dictionary)[:1]
                ]
        return found
