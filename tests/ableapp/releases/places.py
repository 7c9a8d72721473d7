from django.core.files.uploadedfile import SimpleUploadedFile

from ableapp.jobs.models import Job
from ableapp.releases.actions.releases import release_iteration
from ableapp.releases.actions.scoring import score_file
from ableapp.releases.models import Release, StudyImport
from tests import factories


def released(study, **how):
    """A release of a new run of the draft."""
    how = {"intended_use": "For breast masses at the tumour board."} | how
    started = release_iteration(iteration=factories.run(study), by=study.author, **how)
    factories.run_jobs()
    release = Release.objects.get(pk=started.pk)
    assert release.job.is_done, release.job.error
    return release


def scored(release, content, **how):
    started = score_file(
        release=release, upload=SimpleUploadedFile("new.csv", content), by=release.author, **how
    )
    factories.run_jobs()
    return release.scored_files.get(pk=started.pk)


def queued_import(owner):
    return StudyImport.objects.create(job=Job.objects.create(kind="test"), author=owner)


def build(owner):
    release = released(factories.prediction_study(owner))
    return {
        "study_id": release.study_id,
        "number": 1,
        "import_id": queued_import(owner).pk,
        "file_id": scored(release, b"age,size,margin\n50,20,smooth\n").pk,
        "owners only": {"new", "release", "withdraw"},
        "posts that only read": {"patient"},
    }
