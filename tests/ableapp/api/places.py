from ableapp.datasets.actions.uploads import start_upload
from ableapp.demo.icu import ward_cells
from ableapp.meetings.actions.meetings import open_meeting
from ableapp.prediction.presets import sweep
from ableapp.sources.actions.fetching import start_fetch
from ableapp.studies.actions import comments, members
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.actions.iterations import start_batch
from learners.definition.prediction import Parameters
from tests import factories
from tests.ableapp.datasets.helpers import as_file
from tests.ableapp.meetings.helpers import record
from tests.ableapp.monitoring.places import monitoring_study
from tests.ableapp.releases.places import queued_import, released, scored
from tests.ableapp.sources.places import granted
from tests.ableapp.studies.validated import validated


def build(owner):
    study = factories.prediction_study(owner)
    safeguard = save_rule(
        study=study, section="safeguards", rule={"when": "age > 80", "then": "act"}, by=owner
    )
    release = released(study)
    validation = validated(release.iteration, spent=True)
    batch = start_batch(study=study, title="Sweep", variants=sweep(Parameters(), [2, 9], []), by=owner)
    file = scored(release, b"age,size,margin\n50,20,smooth\n")
    ward = {"study_id": monitoring_study(owner, ward_cells(8, 600)).pk}
    members.invite(study=study, role="viewer", by=owner)
    comment = comments.add_comment(study=study, subject="iteration", key="1", text="Agreed.", by=owner)
    grant = granted(study)
    return {
        "source_id": grant.source_id,
        "fetch_id": start_fetch(grant=grant, by=owner).pk,
        "member_id": study.memberships.get().pk,
        "invitation_id": study.invitations.get().pk,
        "decision_id": record(open_meeting(study=study, by=owner), "check", "1").pk,
        "comment_id": comment.pk,
        "study_id": study.pk,
        "number": 1,
        "change_number": 1,
        "key": 1,
        "validation_id": validation.pk,
        "batch_id": batch.pk,
        "import_id": queued_import(owner).pk,
        "file_id": file.pk,
        "upload_id": start_upload(study=study, files=[as_file(factories.masses(seed=1))], by=owner).pk,
        "route one_rule": {"key": study.items.filter(section="advice").first().key},
        "route one_safeguard": {"key": safeguard.key},
        "route comparison": {"?": "iteration=1&iteration=2"},
        "route knowledge_base": ward,
        "route approval": ward,
        "route question": ward,
        "owners only": {
            *("DELETE one_study", "DELETE seals", "validations"),
            *("withdraw_validation", "validation_cases"),
            *("releases", "withdraw_release", "purge_column"),
            *("one_member", "invitations", "one_invitation"),
            "DELETE one_comment",  # as its author
        },
        "posts that only read": {"score_patient", "question"},
    }
