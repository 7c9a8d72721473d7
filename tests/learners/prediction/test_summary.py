import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from learners import evaluate
from learners.prediction import validate
from learners.prediction.summary import PredictionSummary
from tests.learners.studies import LEARNERS, simulated, study

STORED_HOMES = sorted(Path(__file__).parents[2].glob("fixtures/home-*.zip"))


def read_back(data):
    return PredictionSummary.model_validate(json.loads(json.dumps(data))).to_data()


@pytest.mark.parametrize("home", STORED_HOMES, ids=lambda path: path.stem)
@pytest.mark.parametrize("table", ["studies_iteration", "studies_validation"])
def test_stored_summaries_are_read_without_loss(home, table, tmp_path):
    with zipfile.ZipFile(home) as archive:
        database = archive.extract("able.sqlite3", tmp_path)
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute(f"select summary from {table} where summary ->> 'kind' = 'prediction'")
        stored = [json.loads(text) for (text,) in rows]
    assert stored
    assert [read_back(summary) for summary in stored] == stored


@pytest.mark.parametrize("learner", ["weka", "svm"])
def test_a_summary_with_every_part_is_read_back(learner):
    table = simulated().assign(seen="2020-01-31")
    task = {"sealed": "site is east", "subgroups": ["shape"], "variables": ["size", "shape", "seen"]}
    evaluation = evaluate(table, study(task, LEARNERS[learner] | {"repeats": 2}), open_sealed=True)
    assert read_back(evaluation.summary) == evaluation.summary
    assert PredictionSummary.model_validate(evaluation.summary) == evaluation.result


def test_a_validation_holds_nothing_of_the_folds():
    summary = validate(simulated(), simulated(seed=1), study())
    assert (summary["source"], summary["trained_on"]) == ("table", 200)
    assert not {"folds", "repeats", "sample_size", "validation"} & summary.keys()
