"""The watch on a release, from a later export to the pages that tell of a drift."""

import json

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from ableapp.datasets.actions.purging import purge_column
from ableapp.demo.admissions import admissions_draft, simulate_admissions
from ableapp.demo.watched import readmissions
from ableapp.jobs.models import Job
from ableapp.meetings.actions.meetings import open_meeting
from ableapp.releases.actions.releases import export_model, release_iteration, withdraw_release
from ableapp.releases.models import ReleaseWatch
from ableapp.releases.status import release_status
from ableapp.releases.watches import watch_of
from ableapp.studies import storage, tables
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.studies import delete_study
from ableapp.studies.actions.validations import open_sealed, seal_cases
from ableapp.studies.actions.versions import adopt_version
from ableapp.studies.models import Study, Validation
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import as_file
from tests.ableapp.releases.places import released
from tests.ableapp.studies.validated import newcomers, validated
from tests.forms import opened

DRIFTED = "It has drifted: since March 2024 its risks have been too low"


def admissions(months, odds=1):
    return simulate_admissions(np.random.default_rng(months.stop + 10), months, 200, odds)


def export(study, *parts, alone=False):
    """The study's next version, with these cases after those that it has, or `alone`."""
    study.refresh_from_db()
    cells = pd.concat([tables.load(study.data.tables)["cases"], *parts])
    cells.index = pd.RangeIndex(1, len(cells) + 1)
    if alone:
        cells = cells.tail(sum(map(len, parts)))
    with storage.new_folder(study.pk, "data") as folder:
        stored = tables.store(folder, {"cases": cells})
        adopt_version(study=study, stored=stored, parent=study.data, note="Uploaded", by=study.author)
    factories.run_jobs()


@pytest.fixture
def release(owner):
    mapping = admissions_draft().model_dump(mode="json", exclude_unset=True)
    return released(factories.prediction_study(owner, admissions(range(-5, 0)), mapping))


@pytest.fixture
def drifted(release):
    export(release.study, admissions(range(2)), admissions(range(2, 5), odds=3))
    return release


@pytest.fixture
def client(owner):
    return factories.signed_in(owner)


def url(name, release):
    return reverse(f"releases:{name}", args=[release.study_id, release.number])


def api(release, method="GET", rest="", body=None, status=200):
    return Script(release.author, release.study)(
        method, f"/releases/{release.number}/watch{rest}", body, status
    )


def test_it_is_too_early_until_enough_new_cases_have_come(release, client):
    assert "no new data have arrived" in client.get(url("watch", release)).text
    assert api(release)["result"] is None

    export(release.study, admissions(range(1))[:30])
    assert watch_of(release).result.verdict == "too_early"

    export(release.study, admissions(range(1, 4)))
    assert "It still holds: 630 new cases, up to April 2024" in client.get(url("watch", release)).text
    assert "needs a look" not in client.get(release.study.get_absolute_url()).text
    assert Job.objects.filter(kind="watch").count() == 1


def test_a_drift_shows_until_the_release_is_withdrawn(drifted, client, owner, monkeypatch):
    monkeypatch.setattr("learners.training.model.Model.score", None)  # no page scores
    study = drifted.study
    first = open_meeting(study=study, by=owner).items.first()
    assert first.title == "Release 1 has drifted"
    places = [
        study.get_absolute_url(),
        first.url(),
        *(url(name, drifted) for name in ("patient", "files", "watch")),
    ]
    for place in places:
        assert DRIFTED in client.get(place).text
    assert api(drifted)["result"]["sentence"].startswith(DRIFTED)

    withdraw_release(release=drifted, because="It has drifted.", by=owner)
    assert DRIFTED not in client.get(study.get_absolute_url()).text
    assert client.get(first.url()).status_code == 200


def test_a_program_that_scores_is_told_of_the_drift(drifted, owner):
    script = Script(owner, drifted.study)
    answer = script("POST", "/releases/1/score", {"values": {"age": 70}})
    sent = script("POST", "/releases/1/files", files={"file": as_file(admissions(range(1)))}, status=202)
    factories.run_jobs()
    scored = script("GET", f"/releases/1/files/{sent['id']}")
    assert answer["release_warning"].startswith("It has drifted since March 2024")
    assert scored["release_warning"] == answer["release_warning"]


def test_a_recalibration_on_the_drifted_months_holds_for_the_next(drifted, client, owner):
    assert "Try a recalibration" in client.get(url("watch", drifted)).text
    client.post(url("recalibrate", drifted))
    factories.run_jobs()
    validation = Validation.objects.get(pk=api(drifted, "POST", "/validation", status=202)["id"])
    assert (Validation.objects.count(), validation.result.cases) == (1, 600)

    mended = release_iteration(
        iteration=drifted.iteration, intended_use="As before.", recalibrate_on=validation.pk, by=owner
    )
    factories.run_jobs()
    assert watch_of(mended).result.sentence == "Too early to tell: the data hold no new patient yet."

    export(drifted.study, admissions(range(5, 8), odds=3))
    assert watch_of(mended).result.sentence.startswith("It still holds: 600 new cases")
    assert watch_of(drifted).has_drifted


def test_trying_a_recalibration_does_not_validate_the_release_that_drifted(drifted, client, owner):
    client.post(url("recalibrate", drifted))
    factories.run_jobs()
    report = reverse("releases:report", args=[drifted.study_id, 1])
    for place in (report, *(url(name, drifted) for name in ("release", "patient", "files", "watch"))):
        page = client.get(place).text
        assert "Validated" not in page
        assert "as drifted" in page
    served = Script(owner, drifted.study)("GET", "/releases/1")["validation"]
    assert (served["verdict"], served["validated"]) == ("drifted", False)
    about = json.loads(export_model(release=drifted, by=owner)[1])["about"]
    assert not about["validated"]
    assert about["validation"].startswith("It has drifted since March 2024")

    withdraw_release(release=drifted, because="It has drifted.", by=owner)
    for place in (report, reverse("releases:new", args=[drifted.study_id, 1])):
        page = client.get(place).text
        assert "Fell short in validation" in page
        assert "Its risks could not be taken at their word" in page


def test_a_drift_outweighs_a_good_validation(study):
    release = released(study)
    validated(release.iteration)
    assert release_status(release).validated
    export(study, newcomers(300, seed=2).assign(size=""))
    assert release_status(release).tag == "Has drifted"


def test_an_export_of_one_month_alone_keeps_its_dates_and_says_what_is_gone(drifted, client):
    assert "This leaves out" not in client.get(url("watch", drifted)).text
    export(drifted.study, admissions(range(5, 6)), alone=True)
    assert [month.name for month in watch_of(drifted).result.months] == ["June 2024"]
    assert "This leaves out 1,000 cases that earlier exports had" in client.get(url("watch", drifted)).text


def test_a_new_unit_is_a_drift_until_its_factor_is_given(release, client, owner):
    new = admissions(range(2))
    new["creatinine"] = (new["creatinine"].astype(float) * 88.4).round(1).astype("str") + " µmol/l"
    export(release.study, new)
    page = client.get(url("watch", release)).text
    assert "it has given no score for 100% of the cases" in page
    assert "Check the data first" in page
    assert "scored none of them" in " ".join(page.split())
    api(release, "POST", "/validation", status=400)

    changes = {"unit": "mg/dl", "factors": {"µmol/l": 1 / 88.4}}
    change_item(study=release.study, section="variables", key="creatinine", changes=changes, by=owner)
    factories.do_chores()
    factories.run_jobs()
    assert watch_of(release).result.verdict == "holds"


def test_sealed_patients_stay_out_also_when_sealed_later(drifted, client, owner):
    seal_cases(study=drifted.study, condition="discharged >= 2024-03-01", by=owner)
    assert api(drifted)["result"] is None
    for place in (url("watch", drifted), drifted.study.get_absolute_url()):
        assert "March 2024" not in client.get(place).text

    factories.do_chores()
    factories.run_jobs()
    export(drifted.study, admissions(range(5, 6), odds=3))
    assert [month.name for month in watch_of(drifted).result.months] == ["January 2024", "February 2024"]


def test_months_that_the_watch_has_shown_cannot_be_sealed_into_an_independent_test(drifted, owner):
    seal_cases(
        study=drifted.study, condition="discharged >= 2024-01-01 and discharged < 2024-03-01", by=owner
    )
    factories.do_chores()
    factories.run_jobs()
    open_sealed(iteration=drifted.iteration, by=owner)
    factories.run_jobs()
    assert Validation.objects.get().doubt == "400 of these cases had been used before they were sealed."
    assert not release_status(drifted).was_tested


def test_a_look_that_fails_says_so_and_is_not_repeated(release, client):
    export(release.study, admissions(range(1)).assign(readmitted="twice"))
    factories.do_chores()
    assert watch_of(release).job.state == "failed"
    assert "could not read the latest data" in client.get(release.study.get_absolute_url()).text
    assert "twice" in client.get(url("watch", release)).text


def test_an_editor_says_how_months_and_late_outcomes_go(drifted, client):
    opened(client, url("watch", drifted), "wait_days").post(client, wait_days="80")
    factories.run_jobs()
    assert watch_of(drifted).result.waiting == 600

    api(drifted, "PUT", body={"date_column": ""}, status=202)
    factories.run_jobs()
    assert len(watch_of(drifted).result.months) == 1
    api(drifted, "PUT", body={"date_column": "age"}, status=400)


def test_a_purge_and_a_deletion_reach_it(drifted, owner):
    api(drifted, "PUT", body={"date_column": "discharged"}, status=202)
    factories.run_jobs()
    purge_column(study=drifted.study, table="cases", column="discharged", by=owner)
    for _ in range(2):
        stored = str(ReleaseWatch.objects.values().get())
        assert "discharged" not in stored
        assert "March 2024" not in stored
        factories.run_jobs()
    assert watch_of(drifted).result.cases == 1000

    delete_study(study=drifted.study, by=owner)
    assert not Job.objects.filter(kind="watch").exists()


def test_the_example_is_filled_in_by_a_job(owner):
    readmissions(owner)
    assert Study.objects.get().data is None
    factories.run_jobs()
    study = Study.objects.get()
    result = watch_of(study.releases.get()).result
    assert "simulated" in study.name
    assert (result.verdict, result.waiting) == ("drifted", 200)
