"""The features through `able`. Each command starts cold, and reads and fits everything that it needs."""

from pathlib import Path

import tomli_w

from benchmarks.interfaces.features import Clock, Feature
from benchmarks.interfaces.inputs import CODED, INTENDED_USE, Inputs
from learners.definition.schema import Plain
from tests.services import Able


def _study_file(definition: Plain, tables: dict[str, Path]) -> Path:
    path = next(iter(tables.values())).with_name("study.toml")
    path.write_text(tomli_w.dumps(definition | {"data": {name: one.name for name, one in tables.items()}}))
    return path


def use(able: Able, inputs: Inputs, clock: Clock) -> None:
    study = _study_file(inputs.unanswered, {"cases": inputs.cases})
    with clock.timing(Feature.READING):
        assert CODED in able.refusal("evaluate", study)
    for feature, definition in inputs.runs.items():
        study = _study_file(definition, {"cases": inputs.cases})
        with clock.timing(feature):
            able.run("evaluate", study, "--no-learning-curve")
    with clock.timing(Feature.CURVE):
        able.run("evaluate", study, "--learning-curve")
    with clock.timing(Feature.PORTRAIT):
        able.run("evaluate", study, "--no-learning-curve", "--model")
    _put_to_use(able, study, inputs.new_cases, clock)

    with clock.timing(Feature.BACKUP):
        archive = study.with_name("backup.zip")
        able.run("backup", archive)
        Able(study.with_name("restored")).run("restore", archive)
    study = _study_file(inputs.monitoring, inputs.ward)
    with clock.timing(Feature.MONITORING):
        able.run("evaluate", study)


def _put_to_use(able: Able, study: Path, new_cases: Path, clock: Clock) -> None:
    validate = ["validate", study, new_cases]
    export = [*validate, "--intended-use", INTENDED_USE, "--export"]
    model = study.with_name("model.json")
    with clock.timing(Feature.RELEASE):
        able.run(*export, model)
    with clock.timing(Feature.SCORING):
        able.run("score", model, new_cases, "--out", study.with_name("answers.csv"))
    with clock.timing(Feature.VALIDATION):
        able.run(*validate)
    with clock.timing(Feature.RECALIBRATION):
        able.run(*export, study.with_name("recalibrated.json"), "--recalibrate", "intercept")
