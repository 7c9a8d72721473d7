"""Next month's export."""

import re

import pandas as pd
import pytest

from ableapp.datasets import corrections, previews
from ableapp.datasets.actions.corrections import correct_value, exclude_case
from ableapp.datasets.actions.variables import save_variable
from ableapp.studies import draft
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.validations import seal_cases
from ableapp.studies.cases import open_cases
from kb.dictionary import Variable
from kb.errors import Refusal
from tests import factories
from tests.ableapp.datasets.helpers import answer, send, stored, text, uploaded, url

OTHER = {"benign": "malignant", "malignant": "benign"}


def next_month(cells=None):
    """Shuffled, without the first case, with two more, and with the third one's age changed."""
    cells = factories.masses() if cells is None else cells
    cells.loc[2, "age"] = "101"
    more = cells[:2].assign(id=["N1", "N2"], patient=["Q1", "Q2"])
    return pd.concat([cells[1:], more]).sample(frac=1, random_state=0)


def correct(study, key, column, value):
    correct_value(study=study, key=key, column=column, value=value, reason="Checked.", by=study.author)


def test_cases_keep_their_keys_and_the_dictionary_stays(client, study):
    save_variable(study=study, name="size", variable=Variable(unit="mm"), revision=None, by=study.author)
    before = stored(study)["id"]
    upload, page = send(client, study, next_month())
    assert "2 cases added, 1 removed and 1 changed" in page and "<td>101</td>" in page
    client.post(upload.get_absolute_url())
    assert stored(study)["id"].sort_index()[:119].equals(before[1:])
    assert sorted(stored(study).index)[-2:] == [121, 122]
    assert draft.mapping(study)["variables"] == {"size": {"unit": "mm"}}
    assert not study.data.changes_outcome


def test_a_changed_outcome_is_marked(client, study):
    new = factories.masses()
    new.loc[5, "result"] = OTHER[new.loc[5, "result"]]
    assert "The outcome of 1 case has changed" in send(client, study, new)[1]
    assert uploaded(study, new).changes_outcome


def test_corrections_are_offered_by_what_the_export_now_says(client, study):
    for key in (1, 3, 4, 5):
        correct(study, key, "age", "99")
    exclude_case(study=study, key=6, reason="A duplicate.", by=study.author)
    cells = factories.masses()
    cells.loc[3, "age"] = "99"
    upload, _ = send(client, study, next_month(cells))
    offers = previews.open_preview(upload, by=study.author).changes.corrections
    states = {1: "gone", 3: "differs", 4: "mended", 5: "applies", 6: "applies"}
    assert {offer.key: offer.state for offer in offers} == states
    ticked = re.findall(r'name="carry" value="(\d+)" checked', text(client.get(upload.get_absolute_url())))
    client.post(upload.get_absolute_url(), {"carry": ticked})
    assert (
        stored(study).loc[[3, 4, 5], "age"].tolist() == ["101", "99", "99"] and 6 not in stored(study).index
    )
    uploaded(study, next_month(cells))  # and the month after
    assert stored(study).at[5, "age"] == "99" and 6 not in stored(study).index
    assert corrections.of_study(study).last().reason == "A duplicate."


def test_a_corrected_outcome_that_is_not_carried_over_is_a_changed_outcome(study):
    correct(study, 1, "result", OTHER[stored(study).at[1, "result"]])
    version = uploaded(study, factories.masses(), carry=[])
    assert version.changes_outcome and "not carried over: 1" in version.note


def test_a_correction_that_was_taken_back_is_not_carried_over(study):
    before = stored(study).at[1, "age"]
    correct(study, 1, "age", "99")
    correct(study, 1, "age", before)
    assert not uploaded(study, factories.masses()).corrections.exists()


def test_without_a_case_id_the_cost_is_told_and_unchanged_rows_keep_their_corrections(client, study):
    change_item(study=study, section="task", changes={"case_id": None}, by=study.author)
    correct(study, 3, "size", "77")
    correct(study, 4, "size", "77")
    _, page = send(client, study, next_month())
    assert "No case id is named" in page and "3 cases added, 2 removed and 0 changed" in page
    uploaded(study, next_month())
    assert stored(study).query("size == '77'")["id"].tolist() == ["H00003"]


def test_rules_that_no_longer_fit_are_named(client, study):
    new = factories.masses().replace("spiculated", "stellate").rename(columns={"age": "years"})
    upload, _ = send(client, study, new)
    page = answer(client, upload, answer="0-1")  # it is a new column
    assert "The rule “Spiculated”" in page and "The rule “Small”" not in page
    assert "The task uses “age”" in page and "New columns: years" in page


def test_no_page_depends_on_sealed_patients_rows(client, owner):
    def pages(flipped):
        study = factories.prediction_study(owner, mapping=factories.definition(sealed="hospital is south"))
        cells = factories.masses()
        cells.loc[90, "hospital"] = "north"  # stays sealed
        newcomers = cells[-2:].assign(id=["S1", "S2"], patient=["R1", "P00000"])  # seal cases 1 and 2 too
        cells = pd.concat([newcomers, cells], ignore_index=True)
        hidden = (cells["hospital"] == "south") | cells["patient"].isin(["P00000", "P00045"])
        if flipped:
            cells.loc[hidden, "result"] = cells.loc[hidden, "result"].map(OTHER)
            cells.loc[hidden, "age"] = "unread"
        upload, preview = send(client, study, cells)
        assert not any(f">{one}<" in preview for one in cells["id"][hidden])
        client.post(upload.get_absolute_url())
        assert len(stored(study)) == 122 and len(open_cases(study, by=owner, why="test").cells) == 88
        shown = [preview, *(text(client.get(url(name, study))) for name in ("data", "versions"))]
        return [re.sub(r'/\d+/|value="\w{64}"|\d\d:\d\d|\d+ \w{3} \d{4}', "", page) for page in shown]

    assert pages(flipped=False) == pages(flipped=True)


@pytest.mark.parametrize("trouble", ["header", "totals", "no id"])
def test_no_row_is_shown_while_it_is_unclear_who_is_sealed(client, sealed, trouble):
    cells = factories.masses()[::-1]
    content = {
        "header": cells.to_csv(index=False, header=False),
        "totals": cells.to_csv(index=False) + "Total,,,,,,54321\n",
        "no id": cells.drop(columns="patient"),
    }[trouble]
    _, page = send(client, sealed, content)
    assert "no row is shown" in page and "Keep these data" not in page
    assert "H001" not in page and "54321" not in page


def test_a_sealed_cases_correction_is_carried_over_unseen(client, study):
    correct(study, 100, "age", "9876")
    change_item(study=study, section="task", changes={"sealed": "hospital is south"}, by=study.author)
    upload, page = send(client, study, factories.masses())
    assert "9876" not in page
    client.post(upload.get_absolute_url())
    assert stored(study).at[100, "age"] == "9876"


def test_a_new_outcome_value_is_pointed_out(client, sealed):
    new = factories.masses()
    assert "that the last export did not" not in send(client, sealed, new)[1]
    new.loc[:4, "result"] = ["LCIS", "LCIS", "Benign ", "", "MALIGNANT"]
    new.loc[100:, "result"] = ["LCIS", "sarcoma"] * 10  # sealed
    page = send(client, sealed, new)[1]
    assert "has a value that the last export did not:</strong> “LCIS” in result (2 cases)." in page
    assert "sarcoma" not in page


def test_the_right_file_undoes_a_wrong_upload(client, study):
    correct(study, 11, "age", "45")
    exclude_case(study=study, key=5, reason="A duplicate.", by=study.author)
    before, only_new = stored(study), factories.masses(20, seed=1)
    only_new["id"] = "N" + only_new["id"]
    upload, page = send(client, study, only_new)
    assert "Most of the study's cases are not in this upload" in page
    client.post(upload.get_absolute_url())
    study.refresh_from_db()
    everything = pd.concat([only_new, factories.masses()])
    assert "120 of the added cases were in an earlier export" in send(client, study, everything)[1]
    uploaded(study, everything)
    assert stored(study).sort_index().loc[:120].equals(before)
    assert stored(study).index.max() == 140


def test_new_levels_are_pointed_out_and_other_spellings_of_old_ones_are_not(client, sealed):
    more = factories.masses()[:4].assign(id=list("ABCD"), patient=list("ABCD"))
    more = more.assign(margin=["Smooth ", "hazy", "hazy", ""], hospital=["north"] * 3 + ["South Clinic"])
    upload, _ = send(client, sealed, pd.concat([factories.masses(), more]))
    page = answer(client, upload, answer="0-2")  # a hospital of its own
    assert re.findall(r"<li> ?“(.*?)” in (\w+)", page) == [("South Clinic", "hospital"), ("hazy", "margin")]


def test_a_respelt_sealing_value_that_the_variable_replaces_needs_no_question(client, sealed):
    new = next_month().replace({"south": "South Clinic"})
    upload, _ = send(client, sealed, new)
    assert "New cases like them would not be sealed" in answer(client, upload, answer="0-2")
    value = {"replace": {"South Clinic": "south"}}
    save_variable(study=sealed, name="hospital", variable=Variable(**value), revision=None, by=sealed.author)
    assert "2 cases added" in send(client, sealed, new)[1]


def test_the_right_file_undoes_an_upload_of_quite_another_table(study):
    correct(study, 11, "age", "45")
    before = stored(study)
    uploaded(study, pd.DataFrame({"name": ["a", "b"], "count": [1, 2]}))
    study.refresh_from_db()
    uploaded(study, factories.masses())
    assert stored(study).equals(before)


def test_ids_in_another_form_draw_no_further_patients_into_a_sealed_share(study, owner):
    seal_cases(study=study, share=0.3, by=owner)
    before = open_cases(study, by=owner, why="test").cells.index
    cells = factories.masses()
    uploaded(study, cells.assign(patient="H" + cells["patient"]))
    study.refresh_from_db()
    assert open_cases(study, by=owner, why="test").cells.index.equals(before)


@pytest.mark.parametrize("rule", [{"share": 0.3}, {"condition": "hospital is south"}])
def test_cases_that_return_are_sealed_as_if_they_had_never_left(study, owner, rule):
    uploaded(study, factories.masses()[80:100])
    whole = factories.prediction_study(owner)
    study.refresh_from_db()
    for one in (study, whole):
        seal_cases(study=one, by=owner, **rule)
    if "condition" in rule:
        with pytest.raises(Refusal, match="does not fit"):
            uploaded(study, factories.masses().drop(columns="hospital"))
    uploaded(study, factories.masses())
    study.refresh_from_db()
    ours, theirs = (open_cases(one, by=owner, why="test").cells.index for one in (study, whole))
    assert ours.equals(theirs)


def test_sealed_cases_may_cease_to_meet_their_condition(client, sealed):
    assert "2 cases added" in send(client, sealed, next_month().replace({"south": "north"}))[1]
