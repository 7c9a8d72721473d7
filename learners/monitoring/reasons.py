"""The reasons and expected effects of an answer that an evaluation stored. Nothing is trained."""

import pandas as pd

from kb.effects import Reasoner
from kb.records import Records
from learners.definition.monitoring import WAYS, MonitoringDefinition
from learners.monitoring.bedside.effects import CheckedEffect
from learners.monitoring.bedside.reasons import Reason, leading_question, reasons
from learners.monitoring.bedside.safety import against_targets, as_interventions, proved
from learners.monitoring.learning.policy import INTERVENTIONS, find_model
from learners.monitoring.learning.training import Models
from learners.monitoring.state.findings import StateVariables
from learners.monitoring.state.values import is_running
from learners.monitoring.state.variables import StateSpec


def reasons_at(
    models: Models, row: pd.Series, state: pd.DataFrame, described: StateVariables
) -> list[Reason]:
    """The reasons for one row of an evaluation's scores, from its fold's models and the table of states.

    `described` is the summary's `state`.
    """
    drug = row["drug"]
    own = state.loc[[row.name]]
    if row["task"] == "direction":
        question = "direction"
        way = "up"
        against = "down"
    else:
        sign = WAYS.get(row["recommended"], 0)
        [question] = leading_question(
            sign, row["score_up"], row["score_down"], is_running(own, drug)
        ).tolist()
        way = INTERVENTIONS[question]
        against = f"not {way}"
    model = find_model(models, drug, question, "data_rules")
    return reasons(model, own, described, way, against)[0] if model else []


def effects_at(
    definition: MonitoringDefinition, records: Records, row: pd.Series, state: pd.DataFrame
) -> list[CheckedEffect]:
    """What the knowledge base expects of one "intervention" row's recommendation, with proofs."""
    own, spec = state.loc[[row.name]], StateSpec.of(definition, records)
    move = {key: [row[key]] for key in ("stay", "minute", "after")} | {
        "sign": [WAYS.get(row["recommended"], 0)]
    }
    advised = as_interventions(pd.DataFrame(move), own, row["drug"], spec)
    if advised.empty:
        return []
    with Reasoner(definition.knowledge, advised, records.stays, records) as reasoner:
        effects = reasoner.effects()
        judged = against_targets(effects, own.iloc[[0] * len(effects)], definition.all_targets, spec)
        return proved(judged, spec, reasoner)
