import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix, roc_auc_score

import learners
from ableapp.cli import evaluate as command
from ableapp.demo.ward import POLICY, VITALS, simulate_ward
from kb.errors import Refusal
from learners.compare import paired
from learners.evaluation import Evaluation
from learners.monitoring import validate
from learners.monitoring.evaluation.results import contradictions, export, paired_frame, rows_of
from learners.monitoring.reasons import effects_at, reasons_at
from learners.monitoring.study.check import parsed
from learners.monitoring.study.sealing import only, sealed_stays
from learners.monitoring.summary.text import describe

LEARNED = ("noradrenaline", "dobutamine")
MOVES = ["up", "keep", "down"]


def smaller(study, **task):
    return {
        "kind": "monitoring",
        "task": {"drugs": ["noradrenaline"], "variables": ["map", "noradrenaline"], **task},
        "parameters": study["parameters"],
    }


@pytest.mark.parametrize("drug", LEARNED)
def test_the_simulated_dosing_policy_is_recovered(evaluation, drug):
    assert evaluation.summary["direction"][drug]["auc"] > 0.9
    state, watched = evaluation.tables["state"], POLICY[drug]
    for models in evaluation.models.values():
        model = models[f"{drug}/direction/data"]
        pulls = model.explain(state).variables
        assert pulls[watched.vital].corr(state[watched.vital]) * watched.raised_when > 0.99
        strongest = pulls[list(VITALS)].std().idxmax()
        assert strongest in ({"map", "sap", "dap"} if watched.vital == "map" else {watched.vital})


def test_pressure_alone_cannot_dose_a_drug_that_answers_to_another_sign(evaluation):
    assert evaluation.summary["direction"]["dobutamine"]["pressure"]["auc"] < 0.65


@pytest.mark.parametrize("drug", LEARNED)
def test_figures_follow_from_the_stored_rows(evaluation, drug):
    rows, figures = rows_of(evaluation.scores, drug, "direction"), evaluation.summary["direction"][drug]
    assert figures["auc"] == pytest.approx(roc_auc_score(rows["actual"] == "up", rows["score"]))
    assert figures["n"] == sum(evaluation.summary["changes"][drug][way] for way in ("up", "down"))
    rows, figures = rows_of(evaluation.scores, drug, "intervention"), evaluation.summary["intervention"][drug]
    assert figures["matrix"] == confusion_matrix(rows["recommended"], rows["actual"], labels=MOVES).tolist()
    assert figures["n"] == len(evaluation.tables["interventions"].drop_duplicates(["stay", "minute"]))


def test_both_firing_is_keep_and_a_drug_that_is_off_never_goes_down(evaluation):
    rows = rows_of(evaluation.scores, "noradrenaline", "intervention")
    running = evaluation.tables["state"].loc[rows.index, "noradrenaline"] > 0
    up, down = rows["score_up"] >= 0.5, rows["score_down"] >= 0.5
    assert set(rows["recommended"][up & down & running]) == {"keep"}
    assert (down & ~running).any()
    assert "down" not in set(rows["recommended"][~running])


def test_a_drug_with_too_few_changes_is_reported_and_the_others_run(evaluation):
    figures = evaluation.summary["intervention"]["vasopressin"]
    assert (figures["accuracy"], figures["matrix"], figures["same_effects"]) == (None, None, None)
    assert "vasopressin: Too few changes" in describe(evaluation.result, evaluation.definition)


def test_records_in_which_nothing_can_be_learned_still_check_the_knowledge_base(study):
    found = learners.evaluate(simulate_ward(2, minutes=400), study)
    assert found.summary["headline"].startswith("No drug has enough changes")
    assert sum(found.summary["conformity"].values()) > 0
    assert export(Evaluation.from_files(found.to_files())).empty
    assert "Too few changes" in describe(found.result, found.definition)


def test_a_fold_learns_nothing_from_its_own_patients(ward, study):
    first = learners.evaluate(ward, smaller(study))
    own = first.tables["stays"].query("fold == 1").index
    vitals = ward.vitals.assign(value=ward.vitals["value"] + 9 * ward.vitals["stay"].isin(own))
    second = learners.evaluate(replace(ward, vitals=vitals), smaller(study))
    assert first.to_files()["models-1.json"] == second.to_files()["models-1.json"]
    assert first.to_files()["models-2.json"] != second.to_files()["models-2.json"]


def test_advice_gets_verdicts_and_contradictory_cases(evaluation):
    right, wrong = evaluation.summary["advice"]
    assert (right["verdict"], wrong["verdict"]) == ("supported", "contradicted")
    tables, rule = evaluation.tables, evaluation.definition.advice[1]
    against = contradictions(tables["interventions"], tables["truths"], rule)
    assert len(against) == wrong["contradictions"] > 0
    assert (tables["state"].loc[against.index, "map"] > 85).all()


def test_stored_files_give_a_recommendations_reasons_and_effects(evaluation, ward):
    stored = Evaluation.from_files(evaluation.to_files())
    assert stored.result == evaluation.result
    assert stored.summary == json.loads(json.dumps(evaluation.summary))
    row = rows_of(stored.scores, "dobutamine", "intervention").nlargest(1, "score_up").iloc[0]
    first = reasons_at(stored.models[row["fold"]], row, stored.tables["state"], stored.result.state)[0]
    assert (first.name, first.towards) == ("cvp", "up")
    effects = effects_at(stored.definition, ward, row, stored.tables["state"])
    assert {(one.vital, one.direction) for one in effects} == {(v, "up") for v in ("hr", "map", "sap", "dap")}
    assert all(one.proof.premises for one in effects)


def test_rows_keep_their_keys_across_iterations_and_costs_move_the_answers(evaluation, ward, study):
    eager = smaller(study) | {"parameters": study["parameters"] | {"costs": {"noradrenaline": {"up": 100}}}}
    later = learners.evaluate(ward, eager)
    before, after = (paired_frame(one.scores, "noradrenaline", "up") for one in (evaluation, later))
    assert paired(before, after)["shared"] == len(before)
    assert after["act"].sum() > before["act"].sum()
    pd.testing.assert_frame_equal(evaluation.tables["stays"], later.tables["stays"])


def test_sealed_patients_play_no_part_until_they_are_opened(ward, study):
    sealing = smaller(study, sealed_share=0.3)
    sealed = sealed_stays(ward.stays, parsed(sealing))
    opened = learners.evaluate(ward, sealing, open_sealed=True)
    assert 0 < opened.summary["validation"]["stays"] == opened.summary["sealed"] == sealed.sum()
    assert not opened.scores["stay"].isin(ward.stays.index[sealed]).any()
    tested = validate(only(ward, ~sealed), ward, smaller(study)).to_data()
    assert tested["direction"] == opened.summary["validation"]["direction"]
    assert tested["seen"] == (~sealed).sum()
    assert set(opened.summary) - set(tested) == {"folds", "sealed", "validation", "versions"}
    assert "Validation on the sealed stays" in describe(opened.result, opened.definition)


def test_sealing_one_stay_seals_its_patients_others_however_the_id_is_spelt(study):
    stays = pd.DataFrame({"stay_id": list("abc"), "patient": ["007", "7", "8"], "age": [80.0, 60, 60]})
    assert sealed_stays(stays, parsed(smaller(study, sealed="age > 70"))).tolist() == [True, True, False]


def test_validating_on_the_training_patients_is_refused(ward, study):
    with pytest.raises(Refusal, match="among the development stays"):
        validate(ward, ward, study)


def test_progress_rises_and_can_cancel(ward, study):
    seen = []

    def progress(fraction, words):
        seen.append(fraction)
        if "fold 2" in words:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learners.evaluate(ward, smaller(study), progress=progress)
    assert len(set(seen)) == 3
    assert (np.diff(seen) >= 0).all()


def test_vasopressors_in_the_mimic_demo(shared, tmp_path, capsys):
    command.main([str(shared / "studies/vasopressors.toml"), "--json", "--scores", str(tmp_path / "s.csv")])
    summary = json.loads(capsys.readouterr().out)
    direction, bedside = summary["direction"]["noradrenaline"], summary["bedside"]
    assert summary["stays"] == 140
    assert abs(direction["n"] - 756) <= 5
    assert max(0.76, direction["pressure"]["auc"]) <= direction["auc"] < 0.83
    assert bedside["times_doctors"] <= 2
    assert bedside["beats_chance"]
    [pressure] = (row for row in summary["conflicts"]["by_vital"] if row["name"] == "map")
    assert pressure["not_assessable"] <= 0.2 * pressure["effects"]
    tasks = summary["direction"], summary["intervention"]
    assert len(pd.read_csv(tmp_path / "s.csv")) == sum(one["n"] for task in tasks for one in task.values())
