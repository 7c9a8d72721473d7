import io
import json
import re

import pandas as pd
import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ableapp.access.models import AuditEvent
from ableapp.cli import score as command
from ableapp.jobs.models import Job
from ableapp.releases.actions import releases, scoring
from ableapp.releases.queries import model_of
from ableapp.releases.status import validation_status
from ableapp.studies.actions import validations
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.studies import delete_study
from kb.errors import Refusal
from learners.cohort import prepare
from learners.definition import parse_definition
from learners.monitoring import Policy
from learners.prediction import fit_final
from learners.released import ReleasedModel
from tests import factories
from tests.ableapp.monitoring.places import monitoring_study
from tests.ableapp.releases.places import released, scored

PATIENT = {"age": "50", "size": "31", "margin": "spiculated"}
FORM = dict(zip(("v0", "v1", "v2"), PATIENT.values(), strict=True))


def url(name, release, *more):
    return reverse(f"releases:{name}", args=[release.study_id, release.number, *more])


def with_parameters(study, **changes):
    change_item(study=study, section="parameters", changes=changes, by=study.author)
    return study


def test_form_file_action_and_command_agree_with_the_model_fitted_on_all_cases(
    study, owner, client, tmp_path, capsys
):
    release, new = released(study), factories.masses(40, seed=5).query("margin != '' and size > '10'")
    definition = parse_definition(factories.definition())
    expected = fit_final(factories.masses(), definition).score(prepare(new, definition).table)
    content = new.to_csv(index=False).encode()

    one_by_one = [
        scoring.score_patient(release=release, values=row, by=owner).risk
        for row in new[list(PATIENT)].to_dict("records")
    ]
    answers = client.get(url("answers", release, scored(release, content).pk)).getvalue()
    (tmp_path / "model.json").write_bytes(client.get(url("model", release)).getvalue())
    (tmp_path / "new.csv").write_bytes(content)
    command.main([str(tmp_path / "model.json"), str(tmp_path / "new.csv")])
    printed = capsys.readouterr()
    page = client.post(url("patient", release), dict(zip(FORM, new[list(PATIENT)].iloc[0], strict=True)))

    assert one_by_one == pytest.approx(expected, abs=1e-12)
    assert pd.read_csv(io.BytesIO(answers))["risk"].tolist() == pytest.approx(expected, abs=1e-12)
    assert printed.out == answers.decode("utf-8-sig")
    assert "Not validated on unseen cases" in printed.err
    assert f"<strong>{100 * expected[0]:.1f}%</strong>" in page.text


def test_an_owner_releases_from_the_form_once(study, client):
    factories.run(study)
    form = {"intended_use": "At the board.", "arm": "rules", "required": ["size"]}
    for _ in range(2):
        page = client.post(reverse("releases:new", args=[study.pk, 1]), form, follow=True)
    assert "Waiting for a worker" in page.text
    factories.run_jobs()
    model = model_of(study.releases.get(), ReleasedModel)
    assert (model.required, model.inputs) == (("size",), ["margin", "size"])


@pytest.mark.parametrize(
    ("how", "words"),
    [
        ({"arm": "baseline"}, "no arm"),
        ({"required": ["sise"]}, 'Did you mean "size"'),
        ({"intended_use": " "}, "blank"),
    ],
)
def test_a_faulty_release_is_refused(study, how, words):
    with pytest.raises(Refusal, match=words):
        released(study, **how)


def test_later_changes_to_the_study_leave_a_release_alone(study, owner):
    release = released(study)
    before = scoring.score_patient(release=release, values=PATIENT, by=owner)
    factories.run(with_parameters(study, learner="svm", cost_ratio=50))
    assert scoring.score_patient(release=release, values=PATIENT, by=owner) == before


def test_a_withdrawn_release_scores_nothing(study, owner, client):
    release = released(study)
    done = scored(release, b"age,size,margin\n50,20,smooth\n")
    upload = SimpleUploadedFile("late.csv", b"age,size,margin\n50,20,smooth\n")
    waiting = scoring.score_file(release=release, upload=upload, by=owner)
    client.post(url("withdraw", release), {"because": "A scanner was miscalibrated."})
    factories.run_jobs()

    assert "withdrawn" in Job.objects.get(pk=waiting.job_id).error
    for refused in (
        lambda: scoring.score_patient(release=release, values=PATIENT, by=owner),
        lambda: scoring.score_file(release=release, upload=upload, by=owner),
        lambda: scoring.download_answers(scored=done, by=owner),
        lambda: releases.export_model(release=release, by=owner),
    ):
        with pytest.raises(Refusal, match="withdrawn"):
            refused()
    assert "miscalibrated" in client.post(url("patient", release), FORM, follow=True).text


def test_a_reweighted_score_is_never_a_percentage(study, owner, client):
    release = released(with_parameters(study, cost_method="reweight"))
    answer = scoring.score_patient(release=release, values=PATIENT, by=owner)
    fragment = client.post(url("patient", release), FORM, headers={"HX-Request": "true"}).text
    _, table = scoring.download_answers(scored=scored(release, b"age,size,margin\n50,20,smooth\n"), by=owner)
    assert answer.risk is None and 0 < answer.score < 1
    assert "The score is" in fragment and not re.search("%|risk", fragment)
    assert b"risk" not in table


def test_exporting_a_kernel_model_is_a_download_of_cases(study, owner):
    linear = released(study)
    kernel = released(with_parameters(study, learner="svm", kernel="rbf", C=1))
    for release, event in ((linear, "exported a model"), (kernel, "downloaded cases")):
        _, content = releases.export_model(release=release, by=owner)
        assert AuditEvent.objects.first().event == event
        assert json.loads(content)["about"]["holds_cases"] == (release is kernel)
        assert b"H000" not in content and b"P000" not in content
    with pytest.raises(PermissionDenied):
        releases.export_model(release=kernel, by=factories.member(study, "viewer"))


def test_only_the_first_look_at_unseen_cases_validates(owner):
    study = factories.prediction_study(owner, mapping=factories.definition(sealed="hospital is south"))
    first = released(study)
    assert model_of(first, ReleasedModel).trained_on == 90
    assert not validation_status(first.iteration, "data").was_tested
    second = factories.run(with_parameters(study, cost_ratio=9))
    for iteration in (first.iteration, second):
        validations.open_sealed(iteration=iteration, by=owner)
        factories.run_jobs()
    assert validation_status(first.iteration, "data").was_tested
    assert not validation_status(second, "data").was_tested
    assert "already been used to validate iteration 1" in validation_status(second, "data").words


@pytest.mark.parametrize("ids", [{}, {"case_id": None, "patient_id": None}])
def test_an_uploaded_table_is_recognised_by_its_cases_and_not_by_its_name(owner, ids):
    mapping = factories.definition(**ids) | {"variables": {"patient": {"not_an_id": bool(ids)}}}
    study = factories.prediction_study(owner, mapping=mapping)

    def validated(seed, source):
        iteration = factories.run(with_parameters(study, cost_ratio=study.iterations.count() + 2))
        cells = factories.masses(seed=seed)
        cells[["id", "patient"]] += f"-{seed}"
        validations.validate_on(iteration=iteration, new={"cases": cells}, source=source, by=owner)
        factories.run_jobs()
        return validation_status(iteration, "data").was_tested

    assert validated(3, "export.csv")
    assert not validated(3, "renamed.csv")
    assert validated(4, "export.csv")


def test_cases_sealed_after_a_run_do_not_validate(study, owner):
    iteration = factories.run(study)
    validations.seal_cases(study=study, condition="hospital is south", by=owner)
    with pytest.raises(Refusal, match="have been sealed since"):
        validations.open_sealed(iteration=iteration, by=owner)
    again = factories.run(study)
    validations.open_sealed(iteration=again, by=owner)
    factories.run_jobs()
    assert not validation_status(again, "data_rules").was_tested


def test_the_readers_question_is_put_to_the_user(study, client):
    release = released(study)
    file = scored(release, b"age;size;margin\n50;20.000;smooth\n61;21.000;blurred\n")
    assert "could separate thousands" in client.get(file.get_absolute_url()).text
    client.post(file.get_absolute_url(), {"choice": "1"})
    factories.run_jobs()
    file.refresh_from_db()
    assert (file.summary.patients, file.summary.reasons) == (2, ())


def test_a_file_without_a_required_column_fails_with_its_name(study, client):
    release = released(study)
    upload = SimpleUploadedFile("new.csv", b"age,sise,margin\n50,20,smooth\n")
    page = client.post(url("files", release), {"file": upload}).url
    factories.run_jobs()
    assert "Did you mean &quot;sise&quot;?" in client.get(page).text


def test_deleting_leaves_no_patients_file(study, owner, client, settings, django_capture_on_commit_callbacks):
    release = released(study)
    first, _ = (scored(release, b"age,size,margin\n50,20,smooth\n") for _ in range(2))
    with django_capture_on_commit_callbacks(execute=True):
        client.post(first.get_absolute_url(), {"do": "delete"})
    assert [path.name for path in settings.MEDIA_ROOT.glob("studies/*/scored/**/*") if path.is_file()] == [
        "answers.csv"
    ]
    with django_capture_on_commit_callbacks(execute=True):
        delete_study(study=study, by=owner)
    assert not Job.objects.exists() and not list(settings.MEDIA_ROOT.glob("studies/*"))


def test_a_monitoring_release_is_a_policy(owner, client):
    release = released(monitoring_study(owner), required=["age"])
    policy = model_of(release, Policy)
    assert {"map", "age"} <= set(policy.required) and policy.arm == "data_rules"
    assert "Score a patient" not in client.get(release.get_absolute_url()).text
    with pytest.raises(Refusal, match="ward board"):
        scoring.score_patient(release=release, values={}, by=owner)


def test_cases_of_one_outcome_do_not_validate_and_the_release_says_what_was_new(study, owner):
    new = factories.masses(3, seed=1).assign(patient=list("ABC"), result="benign", margin="hazy")
    iteration = factories.run(study)
    validations.validate_on(iteration=iteration, new={"cases": new}, source="Three", by=owner)
    factories.run_jobs()
    found = validation_status(iteration, "data")
    assert not found.was_tested
    assert "only half" in found.words and "never saw" in found.words and "hazy" not in found.words
