"""No sequence of uploads loses a correction. All cases are simulated."""

import random
from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps

from ableapp.datasets import corrections
from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.actions.corrections import correct_value, exclude_case
from ableapp.datasets.actions.uploads import start_upload
from ableapp.datasets.options import UploadOptions
from ableapp.studies.cases import open_cases
from tests import factories
from tests.ableapp.datasets.helpers import as_file, send, stored, text, uploaded, url


def ward(cases=12):
    numbers = range(1, cases + 1)
    columns = {
        "id": [f"{number:04}" for number in numbers],
        "age": [40 + number for number in numbers],
        "weight": [60.5 + number for number in numbers],
        "seen": [f"2024-03-{12 + number}" for number in numbers],
        "smoker": ["YN"[number % 2] for number in numbers],
        "bed": [f"bed {number}" for number in numbers],  # never corrected, so it tells who a row is
    }
    return pd.DataFrame(columns).astype("str")


def study_of(owner, cells, case_id="id"):
    return factories.prediction_study(owner, cells, {"task": {"case_id": case_id} if case_id else {}})


def correct(study, key, column, value):
    correct_value(study=study, key=key, column=column, value=value, reason="Checked.", by=study.author)


def test_a_correction_waits_through_exports_without_its_column(owner):
    study = study_of(owner, ward())
    correct(study, 2, "age", "24")
    uploaded(study, ward().drop(columns="age"))
    uploaded(study, ward(), drop={"cases": ["age"]})
    uploaded(study, ward())
    assert stored(study).at[2, "age"] == "24"


@pytest.mark.parametrize("meanwhile", ["24", "77"])
def test_a_mistake_that_comes_back_is_corrected_again(owner, meanwhile):
    study = study_of(owner, ward())
    correct(study, 2, "age", "24")
    uploaded(study, ward().replace({"42": meanwhile}))
    assert stored(study).at[2, "age"] == meanwhile
    uploaded(study, ward())
    assert stored(study).at[2, "age"] == "24"


@pytest.mark.parametrize("stored_by_format_1", [False, True])
def test_a_correction_that_was_declined_stays_away(owner, stored_by_format_1):
    study = study_of(owner, ward())
    correct(study, 2, "age", "24")
    correct(study, 12, "age", "25")
    uploaded(study, ward(11), carry=[])
    if stored_by_format_1:
        corrections.of_study(study).update(withdrawn=False)
        import_module("ableapp.datasets.migrations.0003_withdrawn_corrections").mark_declined(apps, None)
    uploaded(study, ward())
    assert stored(study).loc[[2, 12], "age"].tolist() == ["42", "25"]


@pytest.mark.parametrize(
    ("column", "right", "respelt"),
    [
        ("age", "24", "42.0"),
        ("age", "24", "42,0"),
        ("weight", "26.5", "62,50"),
        ("seen", "2023-03-14", "14.03.2024"),
        ("smoker", "N", "Yes"),
    ],
)
def test_a_mistake_is_known_however_it_is_written(owner, column, right, respelt):
    study = study_of(owner, ward())
    correct(study, 2, column, right)
    cells = ward()
    cells.loc[1, column] = respelt
    uploaded(study, cells)
    assert stored(study).at[2, column] == right


@pytest.mark.parametrize(
    "mistyped", [{"0005": "0004"}, {"0005": "0050"}, {"0005": ""}, {"0005": "0006", "0006": "0005"}]
)
def test_a_case_whose_id_was_corrected_is_found_by_either_id(owner, mistyped):
    wrong = ward().replace({"id": mistyped})
    study = study_of(owner, wrong)
    for right in mistyped:
        correct(study, int(right), "id", right)
    correct(study, 5, "age", "54")
    expected = stored(study)
    for cells in (ward()[::-1], wrong, ward(3), ward(), ward(3), wrong[::-1]):
        uploaded(study, cells)
        assert stored(study).sort_index().equals(expected[: len(cells)])


def test_a_new_patient_with_the_id_that_was_mistyped_gets_no_correction(owner):
    study = study_of(owner, ward(6).replace({"0005": "0012"}))
    correct(study, 5, "id", "0005")
    correct(study, 5, "age", "54")
    uploaded(study, ward().drop(4))
    assert 5 not in stored(study).index
    assert stored(study).set_index("id").at["0012", "age"] == "52"


def test_the_form_opens_on_the_cells_own_spelling_and_reads_what_is_typed(client, owner):
    cells = ward().assign(smoker=["Y", *["yes", "no"] * 5, "no"], weight=[f"1,{n}" for n in range(11, 23)])
    study = factories.prediction_study(owner, cells, {"variables": {"weight": {"decimal": ","}}})
    assert '<option value="Y" selected>' in text(client.get(url("correct", study, 1) + "?column=smoker"))
    place = url("correct", study, 1) + "?column=weight"
    assert "cannot be read for certain" in text(client.post(place, {"value": "1.250", "reason": "Lab."}))
    client.post(place, {"value": "1.25", "reason": "Lab."})
    assert stored(study).at[1, "weight"] == "1,25"


def an_export(chance, mistaken, right, has_id):
    """Some of the cases and columns, with some mistakes mended, as another program might write them."""
    mended = [[chance.random() < 0.3 for _ in mistaken.columns] for _ in mistaken.index]
    cells = mistaken.mask(pd.DataFrame(mended, mistaken.index, mistaken.columns), right)
    if chance.random() < 0.4:
        cells["age"] += ".0"
    if chance.random() < 0.4:
        cells["smoker"] = cells["smoker"].map({"Y": "yes", "N": "no"})
    if has_id and chance.random() < 0.3:
        cells["id"] = cells["id"].str.lstrip("0")
    cells = cells.sample(frac=chance.choice([0.5, 1, 1]), random_state=chance.randrange(100))
    return cells.drop(columns=chance.sample(["id", "age", "weight", "smoker"], chance.choice([0, 0, 1])))


def values_of(cells):
    names = cells.columns.intersection(["id", "age", "weight"])
    numbers = {name: pd.to_numeric(cells[name]).astype(float) for name in names}
    return cells.assign(**numbers).replace({"yes": "Y", "no": "N"}).set_index("bed").sort_index()


@pytest.mark.parametrize("seed", range(8))
def test_no_sequence_of_uploads_loses_a_correction(owner, seed):
    chance = random.Random(seed)
    has_id = seed % 4 > 0
    right = ward()
    mistaken = ward()
    slips = {"id": chance.choice(["0001", "0099"]), "age": "455", "weight": "6.5", "smoker": None}
    if not has_id:
        del slips["id"]
    places = {column: chance.randrange(1, 5) for column in slips}
    for column, row in places.items():
        mistaken.loc[row, column] = slips[column] or "NY"[right.at[row, column] == "N"]
    study = study_of(owner, mistaken, "id" if has_id else None)
    for column, row in places.items():
        correct(study, row + 1, column, right.at[row, column])
    exclude_case(study=study, key=12, reason="A duplicate.", by=owner)

    for export in [*(an_export(chance, mistaken, right, has_id) for _ in range(4)), mistaken]:
        uploaded(study, export)
        expected = right.loc[export.index.drop(11, errors="ignore"), export.columns]
        pd.testing.assert_frame_equal(values_of(stored(study)), values_of(expected))
    assert [stored(study).at[row + 1, "bed"] for row in places.values()] == list(
        right["bed"][places.values()]
    )


def read(study, column):
    study.refresh_from_db()
    return open_cases(study, by=study.author, why="a test").reading(column).values


def with_mark(study, cells, mark):
    options = UploadOptions(decimal=mark)
    upload = start_upload(study=study, files=[as_file(cells)], options=options, by=study.author)
    accept_upload(upload=upload, by=study.author)
    study.refresh_from_db()


@pytest.mark.parametrize("stored_by_format_1", [False, True])
@pytest.mark.parametrize("lacking", [{"index": 1}, {"columns": "weight"}])
def test_a_waiting_correction_keeps_its_value_when_the_decimal_mark_changes(
    owner, lacking, stored_by_format_1
):
    points = ward().replace({"62.5": "4.555"})
    study = study_of(owner, ward())
    with_mark(study, points.assign(weight=points["weight"].str.replace(".", ",")), ",")
    correct(study, 2, "weight", "1,125")
    if stored_by_format_1:
        corrections.of_study(study).update(spelling={})
    with_mark(study, points.drop(**lacking), ".")
    for _ in range(2):
        with_mark(study, points, ".")
        assert read(study, "weight")[[1, 2]].tolist() == [61.5, 1.125]


def test_corrections_do_not_decide_what_a_new_exports_comma_means(owner):
    study = study_of(owner, ward())
    for key in (1, 2, 3):
        correct(study, key, "weight", f"{key}.5")
    cells = ward().assign(weight=[f"{number},125" for number in range(1, 13)])
    uploaded(study, cells, carry=list(corrections.of_study(study).values_list("pk", flat=True)))
    assert read(study, "weight").dropna().tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("waits", [False, True])
def test_a_corrected_date_keeps_its_day_when_the_order_changes(owner, waits):
    days = pd.to_datetime(ward().replace({"2024-03-14": "2024-03-01"})["seen"])
    study = study_of(owner, ward().assign(seen=days.dt.strftime("%d/%m/%Y")))
    correct(study, 2, "seen", "05/04/2024")
    month_first = ward().assign(seen=days.dt.strftime("%m/%d/%Y"))
    if waits:
        uploaded(study, month_first.drop(1))
    uploaded(study, month_first)
    assert read(study, "seen")[2] == pd.Timestamp(2024, 4, 5)


def test_a_waiting_correction_keeps_its_value_when_the_unit_changes(owner):
    kilograms = ward()["weight"].astype(float)
    study = study_of(owner, ward().assign(weight=kilograms.map("{} kg".format)))
    correct(study, 2, "weight", "26.5")
    uploaded(study, ward().drop(columns="weight"))
    uploaded(study, ward().assign(weight=(1000 * kilograms).map("{:.0f} g".format)))
    assert read(study, "weight")[[1, 2]].tolist() == [61.5, 26.5]


@pytest.mark.parametrize("case_id", [None, "id"])
def test_the_preview_names_each_correction_that_a_changed_row_leaves_behind(client, owner, case_id):
    study = study_of(owner, ward(), case_id)
    correct(study, 2, "age", "24")
    correct(study, 3, "age", "34")
    exclude_case(study=study, key=4, reason="A duplicate.", by=owner)
    _, page = send(client, study, ward().replace({"bed 2": "bed 20", "bed 4": "bed 40"}))
    warning = page.partition("2 of your corrections will not be carried over")[2].partition("</div>")[0]
    if case_id:
        assert "will not be carried over" not in page
    else:
        assert "Case 2: age is 24" in warning and "Case 4: excluded" in warning
        assert "A case id would keep your corrections" in warning
        assert "Case 3" not in warning and "Case 3: age is 34" in page
