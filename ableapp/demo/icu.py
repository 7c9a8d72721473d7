"""The example study on the simulated ward."""

import pandas as pd

from ableapp.access.models import User
from ableapp.demo import NOT_APPROVED
from ableapp.demo.adding import add_study
from ableapp.demo.ward import POLICY, simulate_ward
from ableapp.studies.actions.iterations import start_iteration
from learners.definition.monitoring import USUAL_SIGN, Advice, MonitoringDraft, Parameters, TaskDraft, Way

PATIENTS = 60
MINUTES = 1440


def _rule(name: str, when: str, drug: str, dose: Way, why: str) -> Advice:
    return Advice(name=name, when=when, drug=drug, dose=dose, why=why, author=NOT_APPROVED)


def ward_cells(patients: int, minutes: int, seed: int = 0) -> dict[str, pd.DataFrame]:
    """The simulated tables as the text cells that an upload would give."""
    tables = simulate_ward(patients, minutes, seed)
    tables["vitals"] = tables["vitals"].astype("int32")
    return {name: table.astype("str") for name, table in tables.items()}


def ward(by: User) -> None:
    advice = (
        _rule(
            "Below the pressure target",
            "map < 65",
            "noradrenaline",
            "up",
            "Organs need a mean pressure of 65.",
        ),
        _rule(
            "Above the pressure target",
            "map > 90",
            "noradrenaline",
            "down",
            "Wean once pressure has recovered.",
        ),
        _rule(
            "Congested lungs",
            "mpap > 28",
            "nitroglycerin",
            "up",
            "A vasodilator unloads the pulmonary circulation.",
        ),
    )
    signs = {drug: dosing.vital for drug, dosing in POLICY.items() if dosing.vital != USUAL_SIGN}
    study = add_study(
        example="ward",
        name="Intensive care ward (simulated)",
        question="When should the dose of a circulatory drug go up or down, and do the drugs act as "
        "expected? The ward is simulated, with one group of patients in whom a drug does the opposite.",
        cells=ward_cells(PATIENTS, MINUTES),
        note="A simulated ward",
        draft=MonitoringDraft(
            task=TaskDraft(drugs=tuple(POLICY), titrated_to=signs),
            advice=advice,
            parameters=Parameters(folds=5),
        ),
        by=by,
    )
    start_iteration(study=study, reason="The default method, and the starter knowledge base.", by=by)
