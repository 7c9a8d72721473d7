import json

import pandas as pd
import pytest
from django.core import serializers
from django.core.exceptions import PermissionDenied
from django.http import Http404

from ableapp.access.models import AuditEvent
from ableapp.studies import storage
from ableapp.studies.actions.validations import seal_cases
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.models import Iteration
from ableapp.studies.results import open_results
from kb.errors import Refusal
from learners.evaluation import FORMAT
from tests import factories


def test_the_door_asks_who_is_reading_and_records_a_look_at_cases(study):
    iteration = factories.run(study)
    with pytest.raises(Http404):
        open_results(iteration, by=factories.person("outsider"))
    results = open_results(iteration, by=factories.member(study, "viewer"))
    with pytest.raises(PermissionDenied):
        results.held_out("the scores", download=True)
    assert len(results.held_out("the scores").scores) == results.summary.cases
    assert AuditEvent.objects.get(actor="viewer", study_id=study.pk).target == "the scores of iteration 1"


def test_results_in_a_later_format_are_refused_by_their_number(study, owner):
    iteration = factories.run(study)
    iteration.folder += "-later"
    storage.write(iteration.folder, "evaluation.json", json.dumps({"format": FORMAT + 1}).encode())
    with pytest.raises(Refusal, match=rf"stored in format {FORMAT + 1}.*format {FORMAT}"):
        open_results(iteration, by=owner)


def test_sealing_only_patients_who_came_later_withholds_nothing(study, owner):
    iteration = factories.run(study)
    newcomers = factories.masses(10, seed=1).assign(id=list("abcdefghij"), patient="new", hospital="east")
    add_cases(
        study=study, cells={"cases": pd.concat([factories.masses(), newcomers])}, note="Later", by=owner
    )
    seal_cases(study=study, condition="hospital is east", by=owner)
    assert len(factories.held_out(iteration).scores) == 120


def test_an_iterations_typed_columns_survive_a_dump(study):
    iteration = factories.run(study)
    [loaded] = serializers.deserialize("json", serializers.serialize("json", [iteration]))
    loaded.save()
    again = Iteration.objects.get()
    assert (again.headline, again.items) == (iteration.headline, iteration.items)


def test_a_summary_is_read_from_the_database_once(study, django_assert_num_queries):
    first = factories.run(study).result
    again = study.iterations.finished().get()
    with django_assert_num_queries(0):
        assert again.result is first
    assert again.get_deferred_fields() == {"summary"}
