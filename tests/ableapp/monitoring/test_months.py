"""A ward's exports, month after month."""

import pytest

from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.actions.uploads import start_upload
from ableapp.datasets.naming import table_names
from ableapp.demo.icu import ward_cells
from ableapp.monitoring.records import records_of
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.validations import seal_cases
from ableapp.studies.cases import open_cases
from kb.errors import Refusal
from tests import factories
from tests.ableapp.datasets.helpers import as_file
from tests.ableapp.monitoring.places import monitoring_study

NAMES = {"stays": "Aufenthalte", "vitals": "Vitalwerte", "doses": "Perfusoren"}


def month(label, seed):
    return [
        as_file(
            cells.assign(stay=label + cells["stay"])
            .rename(columns={"stay": "Fall", "age": "Alter"})
            .drop(columns="patient", errors="ignore"),
            f"{NAMES[name]}_{label}.csv",
        )
        for name, cells in ward_cells(4, 300, seed=seed).items()
    ]


def keep(study, files, **how):
    upload = start_upload(study=study, files=files, by=study.author, **how)
    factories.run_jobs()
    upload.refresh_from_db()
    accept_upload(upload=upload, by=study.author)
    study.refresh_from_db()


def test_months_are_joined_and_keep_their_mapping_keys_and_seals(owner):
    study = create_study(name="Ward", kind="monitoring", by=owner)
    keep(study, month("March", 1))
    for name in NAMES.values():
        own = {"stay": "Fall"} | ({"age": "Alter"} if name == "Aufenthalte" else {})
        change_item(study=study, section="columns", key=name, changes=own, by=owner)

    def stays():
        return records_of(open_cases(study, by=owner, why="test")).stays

    march = stays()
    keep(study, month("April", 2))
    keep(study, month("March", 1) + month("April", 2))
    assert stays().loc[march.index, "stay_id"].equals(march["stay_id"])
    assert len(stays()) == 8
    seal_cases(study=study, condition=f"age >= {stays()['age'].max()}", by=owner)
    left = stays().index
    keep(study, month("March", 1) + month("April", 2))
    assert len(left) < 8 and stays().index.equals(left)


@pytest.mark.parametrize(
    ("files", "present", "expected"),
    [
        ([("pumps_new", "ab")], {"pumps": "ab"}, ["pumps"]),
        ([("doses", "ab"), ("boluses", "ab")], {}, ["doses", "boluses"]),
        ([("doses", "ab"), ("boluses", "ab")], {"doses": "ab"}, ["doses", "boluses"]),
        ([("vitals_1", "ab"), ("vitals_2", "ac")], {}, ["vitals_1", "vitals_2"]),
        ([("vitals_2026", "abc")], {"vitals_2026": "ab"}, ["vitals_2026"]),
    ],
)
def test_which_table_a_file_becomes(files, present, expected):
    files = [(name, frozenset(columns)) for name, columns in files]
    assert table_names(files, {name: frozenset(columns) for name, columns in present.items()}) == expected


def test_a_validation_that_cannot_start_says_why_and_keeps_the_upload(owner):
    study = monitoring_study(owner, ward_cells(30, 600))
    iteration = factories.run(study)
    seal_cases(study=study, share=0.4, by=owner)
    with pytest.raises(Refusal, match="sealed since"):
        keep(study, month("April", 2), iteration=iteration)
    assert study.uploads.get().folder
