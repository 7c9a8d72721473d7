"""Each example's answers from the policy that never saw its patient.

Rows are indexed by `moment(stay, minute)`, which is unique within a drug and task and stays the same from
one iteration to the next. docs/methods/monitoring.md lists the columns.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from kb.effects import expected_effects
from learners.monitoring.bedside.decisions import decide
from learners.monitoring.bedside.safety import against_targets, as_interventions
from learners.monitoring.evaluation.protocol import PROTOCOL, protocol_signs
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.policy import Policy
from learners.monitoring.learning.training import BASELINE, TASKS, task_rows
from learners.monitoring.state.values import is_running
from learners.monitoring.summary.drugs import MOVES

_PLACE = {"stay": "int32", "minute": "int32", "patient": "int32", "fold": "int16", "drug": "str"}
_SCORES = _PLACE | {"task": "str", "actual": "str", "recommended": "str"}
_SCORES |= dict.fromkeys(("score", "score_up", "score_down", "after"), "float64")
_LOOKS = _PLACE | {"answer": "str", "cause": "str", "sign": "int8", "after": "float64", "running": "bool"}
_LOOKS |= {"coming_up": "int64", "coming_down": "int64"}


def in_words(sign: np.ndarray) -> np.ndarray:
    return np.array(MOVES)[1 - sign]


def as_signs(moves: pd.Series) -> np.ndarray:
    return (1 - pd.Index(MOVES).get_indexer(moves)).astype(np.int8)


def scores_table(examples: Examples, fold: np.ndarray, policies: Mapping[int, Policy]) -> pd.DataFrame:
    """A row for each drug, task and minute."""
    parts = []
    for drug, task, label in product(examples.moves, TASKS, policies):
        rows = task_rows(examples, drug, task) & (fold == label)
        answer = _directions if task == "direction" else _interventions
        if rows.any() and (columns := answer(policies[label], drug, examples.state[rows])):
            columns |= _by_protocol(examples, drug, task, examples.state[rows])
            actual = in_words(examples.moves[drug].sign[rows])
            parts.append(_placed(examples, rows, label, drug).assign(task=task, actual=actual, **columns))
    return _joined(parts, _SCORES, ["drug", "task"])


def _directions(policy: Policy, drug: str, state: pd.DataFrame) -> dict[str, np.ndarray]:
    columns = {}
    for arm, suffix in _arms(policy, drug):
        if model := policy.model(drug, "direction", arm):
            score = model.score(state)
            columns[f"score{suffix}"] = score
            columns[f"recommended{suffix}"] = np.where(model.acts(score), "up", "down")
    return columns


def _interventions(policy: Policy, drug: str, state: pd.DataFrame) -> dict[str, np.ndarray]:
    columns = {}
    for arm, suffix in _arms(policy, drug):
        if proposal := policy.propose(drug, state, arm):
            columns[f"recommended{suffix}"] = in_words(proposal.sign)
            if not suffix:
                columns["score_up"] = proposal.up
                columns["score_down"] = proposal.down
                columns["after"] = policy.dose_after(drug, state, proposal.sign)
    return columns


def _by_protocol(examples: Examples, drug: str, task: str, state: pd.DataFrame) -> dict[str, np.ndarray]:
    """A protocol starts no drug. Asked which way a dose went, it says down unless it says up."""
    protocol = examples.definition.protocols.get(drug)
    if protocol is None:
        return {}
    sign = protocol_signs(protocol, state, examples.dictionary)
    if task == "intervention":
        return {f"recommended_{PROTOCOL}": in_words(sign * is_running(state, drug))}
    return {f"score_{PROTOCOL}": (sign + 1) / 2, f"recommended_{PROTOCOL}": np.where(sign > 0, "up", "down")}


def _arms(policy: Policy, drug: str) -> list[tuple[str, str]]:
    """Each arm, with the ending of its columns. The main arm's have none."""
    *others, main = policy.definition.arms(drug)
    return [(main, ""), *((arm, f"_{arm}") for arm in (*others, BASELINE))]


def looks_table(examples: Examples, fold: np.ndarray, policies: Mapping[int, Policy]) -> pd.DataFrame:
    """What the bedside would have shown for each drug at every full hour, and what the doctors then did."""
    parts = []
    for label, policy in policies.items():
        rows = examples["look"] & (fold == label)
        state = examples.state[rows]
        for drug, moves in examples.moves.items():
            if len(state) and (proposal := policy.propose(drug, state)):
                coming = {f"coming_{way}": counts[rows] for way, counts in moves.coming.items()}
                decided = _placed(examples, rows, label, drug).join(decide(policy, drug, state, proposal))
                parts.append(decided.assign(running=is_running(state, drug), **coming))
    looks = _joined(parts, _LOOKS, ["drug"])
    return looks.assign(conflict=_conflicts(examples, looks))


def recommended_interventions(examples: Examples, moves: pd.DataFrame) -> pd.DataFrame:
    """The rows of `moves` (stay, minute, drug, sign, after) that are not "keep", by their position in it."""
    numbered = moves.reset_index(names="moment")
    parts = [
        as_interventions(own, examples.state.loc[own["moment"]], str(drug), examples.spec)
        for drug, own in numbered.groupby("drug")
    ]
    return pd.concat(parts)


def _conflicts(examples: Examples, looks: pd.DataFrame) -> np.ndarray:
    conflict, definition, records = np.zeros(len(looks), bool), examples.definition, examples.records
    if looks["sign"].any():
        advised = recommended_interventions(examples, looks)
        cases = advised.assign(case=advised.index)
        effects = expected_effects(definition.knowledge, cases, records.stays, records=records)
        state = examples.state.loc[looks.index[effects["intervention"]]]
        judged = against_targets(effects, state, definition.all_targets, examples.spec)
        conflict[judged["intervention"][judged["conflict"]].to_numpy(int)] = True
    return conflict


def _placed(examples: Examples, rows: np.ndarray, fold: int, drug: str) -> pd.DataFrame:
    return examples.moments.loc[rows, ["stay", "minute", "patient"]].assign(fold=fold, drug=drug)


def _joined(parts: list[pd.DataFrame], columns: dict[str, str], groups: list[str]) -> pd.DataFrame:
    table = pd.concat(parts) if parts else pd.DataFrame(index=pd.Index([], "int64", name="moment"))
    table = table.reindex(columns=list(dict.fromkeys([*columns, *table]))).astype(columns)
    return table.sort_values([*groups, "moment"])
