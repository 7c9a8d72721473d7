"""A validation on another ward, whose patients are numbered as the study's are."""

import pandas as pd
import pytest

from ableapp.demo.icu import ward_cells
from ableapp.releases.status import validation_status
from ableapp.studies.actions.validations import say_whose_ids, validate_on
from tests import factories
from tests.ableapp.monitoring.places import definition, monitoring_study

MINUTES = 900


def validated(iteration, new, same_ids=None):
    validation = validate_on(iteration=iteration, new=new, source="Other ward", by=iteration.author)
    factories.run_jobs()
    if same_ids is not None:
        say_whose_ids(validation=validation, same_ids=same_ids, by=iteration.author)
        factories.run_jobs()
    return iteration.validations.get(pk=validation.pk)


@pytest.fixture
def iteration(owner):
    return factories.run(monitoring_study(owner, ward_cells(12, MINUTES)))


def stays_with_ids_of(new, old):
    return new["stays"]["patient"].isin(old["stays"]["patient"]).sum()


def test_coinciding_ids_are_a_question_and_its_answer_decides(iteration, client):
    other = ward_cells(20, MINUTES, seed=5)
    coinciding = stays_with_ids_of(other, ward_cells(12, MINUTES))
    asked = validated(iteration, other)
    assert asked.summary is None
    assert "Are they the same hospital" in client.get(asked.get_absolute_url()).text
    assert "Age" in {one.finding for one in asked.question.agreements}

    kept = validated(iteration, other, same_ids=False).result
    assert (kept.stays, kept.seen) == (len(other["stays"]), 0)
    left_out = validated(iteration, other, same_ids=True).result
    assert 0 < coinciding == left_out.seen == kept.stays - left_out.stays


def test_too_few_changes_of_dose_validate_nothing(iteration):
    result = validated(iteration, ward_cells(20, MINUTES, seed=5), same_ids=False).result
    assert not result.learned_directions
    assert validation_status(iteration, result.arm).verdict == "not_validated"


def test_the_studys_own_stays_are_left_out_without_a_question(iteration):
    own = ward_cells(12, MINUTES)
    later = {
        name: cells.assign(stay="9" + cells["stay"]) for name, cells in ward_cells(8, MINUTES, 5).items()
    }
    later["stays"]["patient"] += "-new"
    both = {name: pd.concat([own[name], later[name]], ignore_index=True) for name in own}
    both["stays"] = pd.concat([both["stays"], both["stays"][:1]], ignore_index=True)  # a row twice
    result = validated(iteration, both).result
    assert (result.seen, result.stays) == (len(own["stays"]), len(later["stays"]))


def test_ids_without_any_finding_prove_nothing(owner):
    def bare(seed):
        cells = ward_cells(12, MINUTES, seed)
        return cells | {"stays": cells["stays"][["stay", "patient"]]}

    iteration = factories.run(
        monitoring_study(owner, bare(0), definition(variables=["map", "noradrenaline"]))
    )
    assert validated(iteration, bare(5)).question.reading == "There are no findings to compare."


def test_another_hospitals_patients_are_not_taken_for_sealed_ones(owner):
    study = monitoring_study(owner, ward_cells(12, MINUTES), definition(sealed_share=0.4))
    other = ward_cells(12, MINUTES, seed=5)
    assert validated(factories.run(study), other, same_ids=False).result.stays == len(other["stays"])
