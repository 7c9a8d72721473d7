"""Next month's simulated file has other units, codes, names and spellings."""

import pandas as pd
import pyreadstat
import pytest

from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.actions.corrections import correct_value
from ableapp.datasets.actions.uploads import start_upload
from ableapp.datasets.actions.variables import save_variable
from ableapp.datasets.conventions import dictionary_changes
from ableapp.datasets.options import UploadOptions
from ableapp.studies import tables
from ableapp.studies.cases import open_cases
from kb.dictionary import Variable, infer_dictionary, read_column
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import answer, as_file, choosing, send, stored, text, uploaded

SIZES = factories.masses()["size"].astype(float)


def cases_of(study):
    study.refresh_from_db()
    return open_cases(study, by=study.author, why="a test")


def values(study, column):
    return cases_of(study).reading(column).values.sort_index().tolist()


def describe(study, name, **variable):
    save_variable(study=study, name=name, variable=Variable(**variable), revision=None, by=study.author)


def in_unit(unit, times, cells=None):
    """A file with a row of units, in which the sizes are multiplied."""
    cells = factories.masses() if cells is None else cells
    sizes = (cells["size"].astype(float) * times).round(3).astype("str")
    return pd.concat([pd.DataFrame([{"size": unit}], columns=cells.columns), cells.assign(size=sizes)])


def with_units_row(study, cells, **more):
    options = UploadOptions(units_row=2)
    return start_upload(study=study, files=[as_file(cells)], options=options, by=study.author, **more)


def keep(client, upload, *labels, entry=None):
    """Press Keep with the corrections as they are ticked, and with these answers."""
    page = client.get(upload.get_absolute_url())
    form = page.context["answers"]
    data = choosing(form, *labels) | {
        name: entry for name in form.fields if entry and name.startswith("entry")
    }
    offers = page.context["preview"].changes.corrections
    client.post(upload.get_absolute_url(), data | {"carry": [o.id for o in offers if o.state == "applies"]})
    return text(page)


def test_a_unit_that_changes_is_converted_and_corrections_hold(client, study):
    describe(study, "size", unit="mm", missing=["999"])
    correct_value(study=study, key=1, column="size", value="12", reason="Checked.", by=study.author)
    cells = in_unit("cm", 0.1)
    cells.iloc[2, cells.columns.get_loc("size")] = "999"
    page = keep(client, with_units_row(study, cells))
    assert "“size” is in cm in this file, and in mm in the study" in page
    assert values(study, "size") == pytest.approx([12, float("nan"), *SIZES[2:]], nan_ok=True)
    assert cases_of(study).dictionary["size"].unit == "mm"


@pytest.mark.parametrize("unit", ["µmol/l", "1000/µl"])
def test_a_factor_is_asked_for_once(client, study, unit):
    accept_upload(upload=with_units_row(study, in_unit("mg/dl", 1)), by=study.author)
    study.refresh_from_db()
    correct_value(study=study, key=1, column="size", value="12", reason="Checked.", by=study.author)
    page = keep(client, with_units_row(study, in_unit(unit, 80)), "to get mg/dl, multiply by", entry="0.0125")
    assert "cannot convert that by itself" in page
    assert values(study, "size") == pytest.approx([12, *SIZES[1:]])
    assert "cannot convert" not in keep(client, with_units_row(study, in_unit(unit, 80)))
    assert values(study, "size") == pytest.approx([12, *SIZES[1:]])


def test_a_correction_keeps_its_value_when_the_decimal_mark_changes(study):
    describe(study, "size", decimal=",")
    correct_value(study=study, key=1, column="size", value="1,125", reason="Checked.", by=study.author)
    file = as_file(factories.masses())
    upload = start_upload(study=study, files=[file], options=UploadOptions(decimal="."), by=study.author)
    accept_upload(upload=upload, by=study.author)
    assert values(study, "size")[0] == 1.125


def test_a_file_that_states_the_same_wrong_unit_again_is_not_converted(study):
    for _ in range(2):
        accept_upload(upload=with_units_row(study, in_unit("cm", 1)), by=study.author)
        describe(cases_of(study).study, "size", unit="mm")
    assert values(study, "size") == SIZES.tolist()


def test_a_unit_that_changes_in_the_cells_is_converted(study):
    cells = factories.masses()
    uploaded(study, cells.assign(size=cells["size"] + " mm"))
    study.refresh_from_db()
    uploaded(study, cells.assign(size=(SIZES / 10).astype("str") + " cm"))
    assert values(study, "size") == pytest.approx(SIZES.tolist())


def test_a_unit_that_changes_in_the_header_is_converted(client, owner):
    cells = factories.masses()
    study = factories.prediction_study(owner, cells.rename(columns={"size": "size (mm)"}), {})
    upload, _ = send(client, study, cells.assign(size=SIZES / 10).rename(columns={"size": "size (cm)"}))
    answer(client, upload, answer="0-0")
    keep(client, upload)
    assert values(study, "size (mm)") == pytest.approx(SIZES.tolist())


def test_values_that_jump_without_a_word_are_asked_about(client, study):
    describe(study, "size", unit="mm")
    assert "Has their unit changed" not in send(client, study, factories.masses(seed=1))[1]
    upload, page = send(client, study, factories.masses().assign(size=SIZES / 10))
    assert "“size” are far smaller" in page and "Keep these data" not in page
    answer(client, upload, answer="0-0", entry="cm")
    keep(client, upload)
    assert values(study, "size") == pytest.approx(SIZES.tolist())


def test_a_validation_table_in_another_unit_is_converted_or_waits(study, owner):
    describe(study, "size", unit="mg/dl")
    others = factories.masses(seed=1)
    others[["id", "patient"]] = "V" + others[["id", "patient"]]
    upload = with_units_row(study, in_unit("µmol/l", 80, others), iteration=factories.run(study))
    with pytest.raises(Refusal, match="cannot convert"):
        accept_upload(upload=upload, by=owner)
    factor = {"variables": {"size": {"factors": {"µmol/l": 0.0125}}}}
    validation = accept_upload(upload=upload, answers=[factor], by=owner)
    assert tables.load(validation.tables)["cases"]["size"].tolist() == others["size"].tolist()


def test_a_new_missing_code_is_applied(client, empty, tmp_path):
    def sav(ages, labels):
        cells = pd.DataFrame({"number": range(len(ages)), "age": ages})
        pyreadstat.write_sav(cells, tmp_path / "trial.sav", variable_value_labels={"age": labels})
        return (tmp_path / "trial.sav").read_bytes()

    uploaded(empty, sav([*range(60, 97)], {999: "Unknown"}))
    empty.refresh_from_db()
    upload, _ = send(client, empty, sav([*range(60, 97), 98], {999: "Unknown", 98: "Refused"}))
    assert 'labels 98 as "Refused"' in keep(client, upload)
    assert pd.isna(values(empty, "age")[-1])
    changes = dictionary_changes(Variable(missing=("NASK",)), Variable(missing=("UNK",)), keep_codes=False)
    assert changes == {"missing": ["UNK", "NASK"]}


def test_names_that_were_given_to_columns_are_remembered(client, empty):
    cells = factories.masses().rename(columns={"age": "v1"})
    upload, _ = send(client, empty, cells)
    answer(client, upload, names=list(factories.masses()))
    client.post(upload.get_absolute_url())
    for _ in range(2):
        upload, page = send(client, empty, cells[cells.columns[::-1]].assign(more="1"))
        assert "As last time, this reads “v1” as “age”" in page
        client.post(upload.get_absolute_url())
        assert stored(empty)["age"].tolist() == cells["v1"].tolist()
    upload, _ = send(client, empty, cells)
    assert "Was it renamed?" in answer(client, upload, reset="")


def test_columns_that_the_file_renames_are_asked_about_once(study, owner):
    correct_value(study=study, key=1, column="age", value="99", reason="Checked.", by=owner)
    before = stored(study)
    cells = factories.masses().rename(columns={"age": "Alter", "id": "Fall", "margin": "Margin type"})
    api = Script(owner, study)
    upload = api("POST", "/uploads", files={"files": as_file(cells)}, status=202)
    answers = {one["label"]: one["sets"] for one in upload["preview"]["files"][0]["questions"][0]["answers"]}
    api("POST", f"/uploads/{upload['id']}/read", {"sets": answers["all were renamed so"]}, status=202)
    api("POST", f"/uploads/{upload['id']}/accept", status=201)
    assert stored(study).equals(before)
    uploaded(study, cells)
    assert stored(study).equals(before)


def newcomers(hospital, number):
    more = factories.masses(1).assign(id=f"N{number}X", patient=f"Q{number}X", hospital=hospital)
    return pd.concat([more, factories.masses()])


@pytest.mark.parametrize("spelling", ["South Clinic", "Süd", "S", "suoth"])
def test_a_row_that_respells_the_sealing_value_is_never_shown(client, sealed, spelling):
    upload, page = send(client, sealed, newcomers(spelling, 1))
    assert f"the new value “{spelling}”" in page and "N1X" not in page and "Keep these data" not in page
    assert "N1X" not in answer(client, upload, answer="0-0")  # it is "south"
    client.post(upload.get_absolute_url())
    upload, page = send(client, sealed, newcomers(spelling, 2))
    assert "Keep these data" in page and "N2X" not in page
    client.post(upload.get_absolute_url())
    assert "N2X" in set(stored(sealed)["id"]) and len(cases_of(sealed).cells) == 90


def test_a_spelling_that_the_rule_reads_needs_no_question(client, sealed):
    page = send(client, sealed, newcomers(" SOUTH", 1))[1]
    assert "Keep these data" in page and "N1X" not in page


def test_a_file_that_exchanges_the_sealing_codes_is_refused(client, owner, tmp_path):
    cells = factories.masses().replace({"north": "1", "south": "2"})
    mapping = factories.definition(sealed="hospital is south")
    mapping["variables"] = {"hospital": {"codes": {"1": "north", "2": "south"}}}
    study = factories.prediction_study(owner, cells, mapping)
    labels = {"hospital": {"1": "south", "2": "north"}}
    pyreadstat.write_sav(cells.astype(object), tmp_path / "next.sav", variable_value_labels=labels)
    page = send(client, study, (tmp_path / "next.sav").read_bytes())[1]
    assert "Export it with the same codes" in page and "H000" not in page


def pressures(times=1, unit=""):
    """Blood pressures from 120/80 mmHg upwards."""
    pairs = [f"{round((120 + n) * times, 2):g}/{round((80 + n) * times, 2):g} {unit}" for n in range(20)]
    return pd.DataFrame({"id": range(20), "age": range(40, 60), "bp": map(str.strip, pairs)})


@pytest.mark.parametrize("said_in", ["row of units", "cells", "answer"])
def test_pairs_in_a_new_unit_are_converted(client, owner, said_in):
    kilopascals = 0.133322
    bp = {"parts": ["high", "low"], "unit": "" if said_in == "cells" else "mmHg"}
    mapping = {"task": {"case_id": "id", "variables": ["bp"]}, "variables": {"bp": bp}}
    cells = pressures(unit="mmHg" if said_in == "cells" else "")
    study = factories.prediction_study(owner, cells.astype("str"), mapping)
    correct_value(study=study, key=2, column="bp", value="99/66", reason="Checked.", by=owner)
    if said_in == "row of units":
        units_row = pd.DataFrame([{"bp": "kPa"}], columns=cells.columns)
        upload = with_units_row(study, pd.concat([units_row, pressures(kilopascals)]))
    else:
        upload, page = send(client, study, pressures(kilopascals, "kPa" if said_in == "cells" else ""))
    if said_in == "answer":
        assert "Has their unit changed?" in page
        answer(client, upload, answer="0-0", entry="kPa")
    assert "“bp” is in kPa in this file, and in mmHg in the study" in keep(client, upload)
    typed = cases_of(study).typed(["high", "low"]).loc[[1, 2, 3], ["high", "low"]]
    assert typed.to_numpy().ravel() == pytest.approx([120, 80, 99, 66, 122, 82], abs=0.05)


@pytest.mark.parametrize(
    ("cell", "factors", "expected"),
    [
        ("120/80 mm Hg", {}, "120/80 mm Hg"),
        ("12/8 cmHg", {}, None),
        ("12/8 cmHg", {"cmHg": 10}, "120.0000/80.0000"),
        ("12/8 kg", {}, None),
    ],
)
def test_a_pair_is_never_read_in_another_unit(cell, factors, expected):
    variable = Variable(parts=("high", "low"), unit="mmHg", factors=factors)
    reading = read_column(pd.Series([cell]), variable, "bp")
    assert reading.values.dropna().tolist() == ([expected] if expected else [])
    assert reading.odd.tolist() == ([] if expected else [cell])


def test_pairs_keep_the_unit_that_they_were_learned_in():
    learned = infer_dictionary(pressures(unit="mmHg"), {"bp": Variable(parts=("high", "low"))})["bp"]
    assert read_column(pd.Series(["16/10 kPa"]), learned, "bp").values.tolist() == ["120.0099/75.0062"]
