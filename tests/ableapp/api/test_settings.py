"""The schema says only "an object" of a draft's parts. Here each real key gets values of every wrong kind."""

import os
import random

import pytest
from django.db import transaction

from ableapp.demo.icu import ward_cells
from ableapp.studies import draft
from ableapp.studies.kinds import kind_of
from learners.definition import parse_definition
from tests import factories
from tests.ableapp.api.helpers import script_of
from tests.ableapp.monitoring.places import monitoring_study

TRIES = 15 * int(os.environ.get("ABLE_API_EXAMPLES", 3))
ODD = [None, True, 0, -1, 2**53, 1e308, 0.5, "", " ", "age", "(", "9", "false", "x" * 300]
ODD += [[], [""], [[1]], ["age", "age"], {}, {"a": {}}]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for name, part in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield from places(part, (*path, name))


def with_value(whole, path, value):
    if not path:
        return value
    changed = whole.copy()
    changed[path[0]] = with_value(whole[path[0]], path[1:], value)
    return changed


@pytest.mark.parametrize("kind", ["prediction", "monitoring"])
def test_an_odd_value_is_refused_or_leaves_the_pages_working(owner, client, kind):
    study = (
        factories.prediction_study(owner)
        if kind == "prediction"
        else monitoring_study(owner, ward_cells(8, 600))
    )
    stated = draft.mapping(study) | (
        {"variables": {"age": {"type": "number"}}} if kind == "prediction" else {}
    )
    whole = parse_definition(stated).model_dump(mode="json", by_alias=True)
    script, here = script_of(owner), f"/api/v1/studies/{study.pk}/draft"
    pages = [study.get_absolute_url(), *(url for _, url in kind_of(study).links.draft_pages(study))]
    script.raise_request_exception = client.raise_request_exception = False
    chance, answers, faults = random.Random(0), set(), []
    for _ in range(TRIES):
        path, value = chance.choice(list(places(whole))), chance.choice(ODD)
        with transaction.atomic():
            body = {"definition": with_value(whole, path, value), "revision": None}
            got = {"PUT": script.put(here, body, "application/json").status_code}
            answers.add(got["PUT"])
            if got["PUT"] == 200:
                got["check"] = script.get(f"{here}/check").status_code
                got |= {url: client.get(url).status_code for url in pages}
            faults += [(path, value, where) for where, status in got.items() if status >= 500]
            transaction.set_rollback(True)
    assert not faults
    assert answers == {200, 400}
