"""A column of simulated names, kept by mistake."""

import io
import json
import re

import pandas as pd
import pytest
from django.core.management import call_command

from ableapp.access.models import AuditEvent
from ableapp.bedside.actions.replays import start_replay
from ableapp.bedside.models import Recommendation
from ableapp.datasets import previews
from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.actions.corrections import correct_value
from ableapp.datasets.actions.purging import purge_column
from ableapp.datasets.actions.uploads import start_upload
from ableapp.datasets.actions.variables import add_derived, save_variable
from ableapp.demo.icu import ward_cells
from ableapp.meetings.actions.agenda import add_items, pin
from ableapp.meetings.actions.meetings import close_meeting, open_meeting
from ableapp.meetings.agenda import comparison
from ableapp.meetings.decisions import standings
from ableapp.releases.actions.releases import export_model, release_iteration
from ableapp.studies import storage, tables
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.actions.comments import add_comment
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.iterations import start_iteration
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration
from kb.dictionary import Variable
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.bedside.test_replays import wind
from tests.ableapp.datasets.helpers import as_file, stored, text, uploaded, url
from tests.ableapp.meetings.helpers import record
from tests.ableapp.monitoring.places import monitoring_study
from tests.ableapp.releases.places import released


def with_names(cells):
    return cells.assign(surname=[f"Secret{'abc'[number % 3]}" for number in range(len(cells))])


def everything_stored(files):
    database = io.StringIO()
    call_command("dumpdata", stdout=database)
    contents = {
        path: pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text()
        for path in files
    }
    packed = [kept.stored for kept in Recommendation.objects.all()]
    return contents | {"the database": database.getvalue(), "the recommendations": str(packed)}


def test_a_purged_column_is_nowhere_and_all_else_is_as_it_was(client, study, owner, on_disk):
    uploaded(study, with_names(factories.masses()))
    study.refresh_from_db()
    factories.run(study)
    described = Variable(replace={"Secretc": "Secretb"})
    save_variable(study=study, name="surname", variable=described, revision=None, by=owner)
    add_derived(study=study, name="kin", variable=Variable(formula="surname is Secreta"), by=owner)
    correct_value(study=study, key=1, column="surname", value="Secretb", reason="Not Secreta.", by=owner)
    correct_value(study=study, key=1, column="age", value="99", reason="Checked.", by=owner)
    iteration = factories.run(study)
    others = with_names(factories.masses(seed=1))
    others[["id", "patient"]] = "V" + others[["id", "patient"]]
    accept_upload(
        upload=start_upload(study=study, files=[as_file(others)], iteration=iteration, by=owner), by=owner
    )
    factories.run_jobs()
    release_iteration(iteration=iteration, intended_use="A test.", by=owner)
    factories.run_jobs()
    start_upload(study=study, files=[as_file(others)], by=owner)
    before = stored(study)

    page = text(
        client.post(url("purge", study), {"column": "cases/surname", "understood": "on"}, follow=True)
    )
    assert "is purged from every version" in page and "was purged with its column" in page
    assert places_with_a_name(on_disk()) == []
    assert stored(study).equals(before.drop(columns="surname"))
    assert AuditEvent.objects.filter(target="column 8 of cases").count() == 1
    assert Iteration.objects.get(pk=iteration.pk).result == iteration.result
    assert client.get(kind_of(study).links.case_url(study, 1)).status_code == 200
    assert factories.run(study).headline.figures == iteration.headline.figures

    upload = start_upload(study=study, files=[as_file(with_names(factories.masses()))], by=owner)
    assert previews.open_preview(upload, by=owner).main_file.dropped_before == ["surname"]
    accept_upload(upload=upload, drop={"cases": ["surname"]}, by=owner)
    assert stored(study).equals(before.drop(columns="surname"))


def places_with_a_name(files):
    return [
        (place, re.findall(r"(?i).{0,60}secret[abc].{0,20}", content))
        for place, content in everything_stored(files).items()
        if re.search("(?i)secret[abc]", content)
    ]


@pytest.fixture
def named(owner):
    return factories.prediction_study(owner, with_names(factories.masses()))


def test_meetings_lose_their_copies_of_its_rules_and_descriptions(client, named, owner, on_disk):
    first = factories.run(named)
    described = Variable(replace={"Secretc": "Secretb"})
    save_variable(study=named, name="surname", variable=described, revision=None, by=owner)
    add_derived(study=named, name="kin", variable=Variable(formula="surname is Secreta"), by=owner)
    second = factories.run(named)
    rule = {"when": "surname is Secreta", "risk": "raises", "enabled": False}
    key = save_rule(study=named, rule=rule, by=owner).key
    pin(study=named, subject="rule", key=key, by=owner)
    add_comment(study=named, subject="rule", key=key, text="Really?", by=owner)
    for action in ("reword", "drop"):
        meeting = open_meeting(study=named, by=owner)
        add_items(meeting=meeting, items=[comparison(first, second)], by=owner)
        record(meeting, action, key, "It names a family.")
        close_meeting(meeting=meeting, by=owner)
    save_rule(study=named, key=key, rule={"when": "age > 70", "enabled": True}, by=owner)
    assert "Secreta" in client.get(meeting.get_absolute_url()).text

    purge_column(study=named, table="cases", column="surname", by=owner)
    assert places_with_a_name(on_disk()) == []
    factories.run(named)
    page = client.get(meeting.get_absolute_url()).text
    assert f"Purged {key[:4]}" in page and "It names a family." in page
    assert [one.words for one in standings(named)] == ["Carried out by iteration 3", "Open"]


def test_a_seal_loses_its_copy_of_the_task_and_still_holds(named, owner, on_disk):
    task = {"baseline": "surname is Secreta", "sealed": "hospital is south"}
    change_item(study=named, section="task", changes=task, by=owner)
    change_item(study=named, section="task", changes={"baseline": None}, by=owner)
    purge_column(study=named, table="cases", column="surname", by=owner)
    assert places_with_a_name(on_disk()) == []
    correct_value(study=named, key=1, column="age", value="99", reason="Checked.", by=owner)
    assert factories.run(named).sealed == 30


@pytest.mark.parametrize("is_in_the_data", [True, False])
@pytest.mark.parametrize(
    ("section", "rule"), [("advice", {"risk": "raises"}), ("safeguards", {"then": "act"})]
)
def test_a_rule_that_is_switched_off_uses_its_column(named, owner, section, rule, is_in_the_data):
    rule = rule | {"when": "surname is Secreta", "enabled": False}
    save_rule(study=named, section=section, rule=rule, by=owner)
    if not is_in_the_data:
        add_cases(study=named, cells={"cases": factories.masses()}, note="Without names", by=owner)
    with pytest.raises(Refusal, match="The next run would use"):
        purge_column(study=named, table="cases", column="surname", by=owner)
    factories.run(named)
    with pytest.raises(Refusal, match="Iteration 1 uses"):
        purge_column(study=named, table="cases", column="surname", by=owner)


@pytest.fixture
def ward_study(owner):
    cells = ward_cells(24, 3000)
    return monitoring_study(owner, cells | {"stays": with_names(cells["stays"])})


def test_a_knowledge_rule_uses_its_column_and_leaves_the_history(ward_study, owner, on_disk):
    rules = [{"name": "Kin", "text": "patient(P, surname, secreta) -> kin(P)."}]
    change_item(study=ward_study, section="knowledge", changes={"rules": rules}, by=owner)
    with pytest.raises(Refusal, match="The next run would use"):
        purge_column(study=ward_study, table="stays", column="surname", by=owner)
    change_item(study=ward_study, section="knowledge", changes={"rules": None}, by=owner)
    purge_column(study=ward_study, table="stays", column="surname", by=owner)
    assert places_with_a_name(on_disk()) == []


def test_a_policy_and_its_replay_lose_their_copies_and_go_on(client, ward_study, owner, on_disk, monkeypatch):
    monkeypatch.setattr("ableapp.web.memory.MEMORY.clear", lambda: None)  # as in every other process
    release = released(ward_study)
    assert b"Secret" not in export_model(release=release, by=owner)[1]
    as_frozen_before = json.loads(storage.read(release.file))
    as_frozen_before["state"]["dictionary"]["surname"]["levels"] = ["Secreta", "Secretb", "Secretc"]
    storage.overwrite(release.file, json.dumps(as_frozen_before).encode())
    ward = start_replay(release=release, stays=[1, 2], hour=3, by=owner)
    wind(ward, 2)
    assert all("Secret" in str(kept.stored) for kept in Recommendation.objects.all())
    purge_column(study=ward_study, table="stays", column="surname", by=owner)
    assert places_with_a_name(on_disk()) == []
    kept = Recommendation.objects.first()
    assert client.get(kept.url("noradrenaline")).status_code == 200
    wind(ward, 2)
    assert Recommendation.objects.first() != kept and places_with_a_name(on_disk()) == []


@pytest.mark.parametrize("column", ["id", "patient", "age", "result", "hospital"])
def test_a_column_that_an_iteration_uses_stays(study, owner, column):
    add_derived(study=study, name="far", variable=Variable(formula="hospital is south"), by=owner)
    change_item(study=study, section="task", changes={"subgroups": ["far"]}, by=owner)
    with pytest.raises(Refusal, match="The next run would use"):
        purge_column(study=study, table="cases", column=column, by=owner)
    start_iteration(study=study, by=owner)
    with pytest.raises(Refusal, match="Iteration 1 uses"):
        purge_column(study=study, table="cases", column=column, by=owner)


def test_a_column_by_which_cases_are_sealed_stays(sealed, owner):
    with pytest.raises(Refusal, match="sealed"):
        purge_column(study=sealed, table="cases", column="hospital", by=owner)


def test_only_an_owner_purges_through_the_api(study, owner):
    Script(factories.member(study, "editor"), study)("POST", "/purge", {"column": "hospital"}, status=403)
    Script(owner, study)("POST", "/purge", {"column": "hospital"}, status=204)
    assert "hospital" not in stored(study)


def test_a_monitoring_study_loses_a_column_that_is_not_mapped(owner):
    study = create_study(name="Ward", kind="monitoring", by=owner)
    records = {
        "stays": {"stay_id": ["a", "b"], "age": ["50", "60"], "surname": ["Secreta", "Secretb"]},
        "vitals": {
            "stay_id": ["a"],
            "minute": ["0"],
            "variable": ["map"],
            "value": ["70"],
            "nurse": ["Secretc"],
        },
    }
    cells = {name: pd.DataFrame(columns, dtype="str") for name, columns in records.items()}
    add_cases(study=study, cells=cells, note="Uploaded", by=owner)
    purge_column(study=study, table="stays", column="surname", by=owner)
    purge_column(study=study, table="vitals", column="nurse", by=owner)
    assert not any("Secret" in one.to_csv() for one in tables.load(study.data.tables).values())
    with pytest.raises(Refusal, match="would use"):
        purge_column(study=study, table="vitals", column="value", by=owner)
