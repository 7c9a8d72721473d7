import numpy as np

from ableapp.prediction import publishable
from ableapp.prediction.doors import DOORS
from tests import factories


def published(owner, wards):
    cells = factories.masses(len(wards)).assign(ward=wards).astype("str")
    mapping = factories.definition(variables=["size", "margin", "ward"])
    study = factories.prediction_study(owner, cells, mapping | {"variables": {"ward": {"type": "category"}}})
    size, _, ward = publishable.summary(DOORS.results(factories.run(study), by=owner)).cohort
    return size, ward


def test_rare_levels_join_those_that_the_summary_pooled(owner):
    sizes = [20] * 10 + [9, 8, 7, 6]
    size, ward = published(owner, np.repeat(list("ABCDEFGHIJKLMN"), sizes))
    assert ward.levels == (*"ABCDEFGHIJ", "rarer values")
    assert ward.all.counts == (*[20] * 10, 30)
    assert (size.all.min, size.all.max) == (None, None)


def test_a_common_level_is_kept_whatever_it_is_called(owner):
    levels = [*"ABCDEFGHIJK", "with rarer values"]
    _, ward = published(owner, np.repeat(levels, 10))
    assert ward.levels == tuple(levels)
