import tomllib

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ableapp.demo.icu import ward_cells
from ableapp.monitoring.records import records_of
from ableapp.studies import draft
from ableapp.studies.actions.drafts import replace_draft
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.validations import seal_cases, validate_on
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.cases import open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Validation
from kb.errors import Refusal
from kb.records import load_records
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.monitoring.helpers import filled, links, save, url, words
from tests.ableapp.monitoring.places import monitoring_study


def loaded(study):
    study.refresh_from_db()
    return records_of(open_cases(study, by=study.author, why="test"))


def uploaded(client, owner, paths):
    study = create_study(name="Ward", kind="monitoring", by=owner)
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in paths]
    preview = client.post(url("datasets:upload", study), {"files": files}).url
    factories.run_jobs()
    assert client.post(preview).url == url("records", study)
    study.refresh_from_db()
    return study


def test_the_vasopressor_study_runs_on_its_uploaded_files(client, owner, shared):
    path = shared / "studies/vasopressors.toml"
    mapping = tomllib.loads(path.read_text())
    study = uploaded(client, owner, [path.parent / name for name in mapping.pop("data").values()])
    replace_draft(study=study, mapping=mapping, by=owner)
    iteration = factories.run(study)
    [pressure] = (row for row in iteration.result.conflicts.by_vital if row.name == "map")
    assert pressure.not_assessable <= 0.2 * pressure.effects
    assert iteration.result.direction["noradrenaline"].auc >= 0.76
    for _, tab in kind_of(study).links.result_pages(iteration):
        assert "oradrenaline" in words(client.get(tab))
    contradictions = client.get(url("effect_list", study, 1), {"vital": "map"})
    assert "Mean arterial pressure should go" in words(client.get(links(contradictions, "^Stay")[0]))


@pytest.mark.parametrize(("folder", "name"), [("mimic-iv-demo", "MIMIC-IV"), ("eicu-demo", "eICU")])
def test_native_files_need_no_mapping(client, owner, shared, folder, name):
    paths = sorted((shared / "data/icu" / folder / "native").rglob("*.csv*"))
    study = uploaded(client, owner, paths)
    direct = load_records({path.name: pd.read_csv(path, dtype=str, keep_default_na=False) for path in paths})
    page = words(client.get(url("records", study)))
    assert f"{len(direct.stays):,} stays" in page and f"{len(direct.vitals):,} readings" in page
    assert "Noradrenaline" in page
    assert f"{name}'s own files" in words(client.get(url("columns", study)))
    for form in ("names", "task", "ranges"):
        assert save(client, url(form, study)).status_code == 302
    assert len(loaded(study).vitals) == len(direct.vitals)


def german():
    cells = ward_cells(4, 300)
    vitals = cells["vitals"][["stay", "time", "map", "hr", "sap"]].set_axis(
        ["Fall", "Zeit", "MAD", "Puls", "Manschette"], axis=1
    )
    doses = cells["doses"].set_axis(["Fall", "Beginn", "Ende", "Mittel", "Laufrate", "Einheit"], axis=1)
    doses["Mittel"] = "Mittel " + doses["Mittel"].str[::-1]
    return cells, {
        "faelle": cells["stays"].rename(columns={"stay": "Fall"}),
        "kurve": vitals,
        "perfusor": doses,
    }


def test_unfamiliar_tables_are_mapped_in_the_forms(client, owner):
    plain, cells = german()
    study = monitoring_study(owner, cells, {})
    assert "cannot be read yet" in words(client.get(url("task", study)))
    columns = url("columns", study)
    assert (
        save(
            client, columns, {"table-0-stay": "Fall", "table-1-holds": "vitals", "table-2-holds": "doses"}
        ).url
        == columns
    )
    chosen = {
        "1-time": "Zeit",
        "2-time": "Beginn",
        "2-end": "Ende",
        "2-drug": "Mittel",
        "2-rate": "Laufrate",
        "2-unit": "Einheit",
    }
    assert save(client, columns, {f"table-{key}": name for key, name in chosen.items()}).url == url(
        "records", study
    )
    brand, drug = cells["perfusor"]["Mittel"][0], plain["doses"]["drug"][0]
    assert "must be answered before a run" in words(client.get(url("records", study)))
    confirm(
        client,
        study,
        {"MAD": "Mean arterial", "Manschette": "Mean arterial pressure, by cuff", brand: drug.capitalize()},
    )
    assert draft.of(study).measurements["Manschette"].meaning == "nibp_mean"
    ours, theirs = loaded(study), load_records(plain)
    assert set(ours.vitals["vital"]) == {"map", "hr"}
    own = [
        one.doses[one.doses["drug"] == drug][["start", "end", "rate"]].values.tolist()
        for one in (ours, theirs)
    ]
    assert own[0] == own[1] != []


def answers(client, study, changes=None):
    """What the screen of meanings sends, after choosing for each term the answer that starts so."""
    form = client.get(url("names", study)).context["form"]
    sent = filled(form)
    for term, asked in zip(form.terms, form.asked(), strict=True):
        if start := (changes or {}).get(term.written):
            sent[asked.field.name] = next(
                one.key for one in asked.question.answers if one.label.startswith(start)
            )
    return sent


def confirm(client, study, changes=None):
    return client.post(url("names", study), answers(client, study, changes))


def test_a_usual_name_can_be_taken_from_its_vital_sign(client, study):
    assert confirm(client, study).url == url("records", study)
    assert draft.of(study).measurements == draft.of(study).products == draft.of(study).drugs == {}
    stale = answers(client, study, {"cvp": "Mean pulmonary"})
    confirm(client, study, {"cvp": "A measurement of its own"})
    assert "cvp" not in set(loaded(study).vitals["vital"])
    assert "settled meanwhile" in words(client.post(url("names", study), stale, follow=True))
    assert draft.of(study).measurements["cvp"].meaning == "cvp_other"
    confirm(client, study, {"cvp": "Central venous"})
    assert "cvp" in set(loaded(study).vitals["vital"])


def test_a_run_waits_for_the_answers_and_a_later_export_asks_only_what_is_new(client, owner):
    cells = ward_cells(8, 600)
    cells["doses"] = cells["doses"].replace("noradrenaline", "Noradrenaline central")
    study = monitoring_study(owner, cells)
    with pytest.raises(Refusal, match="Which drug is given as"):
        factories.run(study)
    confirm(client, study)
    assert factories.run(study).result.intervention["noradrenaline"]
    cells["vitals"]["CVP (cm Wasser)"] = cells["vitals"].pop("cvp")
    add_cases(study=study, cells=cells, note="April", by=owner)
    rows = client.get(url("names", study)).context["form"].open_rows()
    assert [row.term.written for row in rows] == ["CVP (cm Wasser)", "CVP (cm Wasser): no unit"]


def test_a_concentration_that_cannot_be_read_is_not_stored(client, owner):
    cells = ward_cells(8, 600)
    study = monitoring_study(owner, cells | {"doses": cells["doses"].assign(unit="mL/h")}, {})
    sent = answers(client, study, {"noradrenaline: the concentration": "This concentration"})
    sent = {name: "strong" if value == "4 mg/50 mL" else value for name, value in sent.items()}
    assert "cannot be read as a concentration" in words(client.post(url("names", study), sent))
    assert draft.of(study).products == {}
    only_typed = {name: "" if name.startswith("question-") else value for name, value in sent.items()}
    client.post(
        url("names", study),
        {name: str(value).replace("strong", "8 mg/50 mL") for name, value in only_typed.items()},
    )
    assert draft.of(study).products["noradrenaline"].concentration == "8 mg/50 mL"


def test_what_was_dropped_is_shown_with_its_reason(client, owner):
    cells = ward_cells(3, 200)
    cells["vitals"].loc[:6, "stay"] = "99"
    page = client.get(url("records", monitoring_study(owner, cells)))
    assert "Not in the table of stays" in words(page)
    read = page.context["read"]
    assert read.readings + sum(row.count for row in read.dropped) <= 8 * len(cells["vitals"])


def test_the_ids_of_sealed_stays_cannot_be_remapped(client, study, owner):
    seal_cases(study=study, share=0.4, by=owner)
    assert "cannot change now" in words(save(client, url("columns", study), {"table-1-patient": "age"}))
    assert draft.mapping(study)["columns"] == {}


def test_a_study_without_data_says_what_to_do(client, owner):
    study = create_study(name="Empty", kind="monitoring", by=owner)
    for page in ("records", "stays", "columns", "names", "task", "ranges", "question", "studies:overview"):
        assert "Upload the records" in words(client.get(url(page, study), follow=True))


def test_records_without_doses_say_so(client, owner):
    cells = ward_cells(3, 200)
    study = monitoring_study(owner, {name: cells[name] for name in ("stays", "vitals")}, {})
    assert "No dose was found" in words(client.get(url("records", study)))
    for page in ("stays", "names", "task", "ranges", "studies:new_rule"):
        assert client.get(url(page, study)).status_code == 200
    assert "0 interventions" in words(client.get(url("timeline", study, 1), {"at": 50}))


def test_choosing_another_table_of_stays_gives_its_rows_keys(client, owner):
    cells = ward_cells(3, 200)
    cells["faelle"] = cells.pop("stays").assign(date="2024-01-01")
    cells["labor"] = pd.DataFrame({"stay": ["1"], "wann": "5", "lactate": "2"})
    study = monitoring_study(owner, cells, {})
    save(client, url("columns", study), {"table-1-holds": "stays", "table-2-holds": "vitals"})
    save(client, url("columns", study), {"table-2-time": "wann"})
    assert loaded(study).stays.index.tolist() == [2, 3, 4]


def test_a_name_that_only_a_validation_has_can_be_confirmed(client, owner):
    study = monitoring_study(owner, ward_cells(8, 600))
    new = ward_cells(8, 600)
    new["stays"]["patient"] += " again"
    new["doses"] = new["doses"].replace("noradrenaline", "Noradrenaline central")

    def validated():
        validation = validate_on(iteration=factories.run(study), new=new, source="April", by=owner)
        factories.run_jobs()
        return Validation.objects.get(pk=validation.pk)

    assert "Confirm them under Records" in validated().job.error
    assert "Noradrenaline central" in words(client.get(url("names", study)))
    confirm(client, study)
    assert validated().result.changes["noradrenaline"]["start"] > 0


def test_the_api_asks_and_takes_the_same_answers(owner):
    cells = ward_cells(8, 600)
    cells["doses"] = cells["doses"].replace("noradrenaline", "Noradrenaline 0.1/central")
    study = monitoring_study(owner, cells)
    api = Script(owner, study)
    [question] = api("GET", "/questions")["results"]
    api("POST", "/answers", {"answers": [question["answers"][question["likely"]]["sets"]]}, 204)
    assert api("GET", "/questions")["results"] == []
    assert "noradrenaline" in set(loaded(study).doses["drug"])
