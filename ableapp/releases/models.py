from django.db import models
from django.urls import reverse

from ableapp.access.models import User
from ableapp.files import ReadOptions
from ableapp.jobs.models import Job
from ableapp.releases.values import Provenance, ScoringSummary
from ableapp.studies.fields import typed_json
from ableapp.studies.models import Authored, DataVersion, Iteration, Study, Validation
from kb.doubts import Question
from learners.prediction.recalibration import Recalibration
from learners.prediction.trial import Trial
from learners.watch.result import Watch


class ReleaseQuerySet(models.QuerySet["Release"]):
    def in_use(self) -> "ReleaseQuerySet":
        return self.filter(job__state=Job.State.DONE, withdrawn_at=None)

    def listed(self) -> "ReleaseQuerySet":
        """One query, without the iteration's large columns."""
        large = (f"iteration__{name}" for name in ("mapping", "items", "summary", "completed"))
        return self.select_related("job", "author", "withdrawn_by", "iteration").defer(*large)


class Release(Authored):
    """An approved iteration, refitted and frozen. Once its job has ended, it can only be withdrawn."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    iteration = models.ForeignKey(Iteration, models.CASCADE, related_name="releases")
    arm = models.CharField(max_length=20)
    intended_use = models.TextField()
    required = models.JSONField()  # the variables without which it gives no answer
    job = models.OneToOneField(Job, models.PROTECT, related_name="release")

    # A recalibrated release: on which cases and how, and the release that it follows, if there was one.
    recalibrated_on = models.ForeignKey(Validation, models.CASCADE, null=True, related_name="recalibrated")
    method = models.CharField(max_length=10, blank=True)
    source = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    recalibration: Recalibration | None = typed_json(Recalibration, null=True)
    file = models.CharField(max_length=200, blank=True)
    holds_cases = models.BooleanField(default=False)  # a kernel model keeps patients' rows

    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    withdrawn_because = models.TextField(blank=True)

    objects = ReleaseQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="release_numbers_differ"),
            models.CheckConstraint(
                condition=models.Q(withdrawn_at=None, withdrawn_by=None)
                | models.Q(withdrawn_at__isnull=False, withdrawn_by__isnull=False),
                name="withdrawn_by_someone",
            ),
        ]

    def __str__(self) -> str:
        return f"Release {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("releases:release", args=[self.study_id, self.number])

    @property
    def source_words(self) -> str:
        """What a recalibrated release was made from."""
        return str(self.source) if self.source else f"the model of iteration {self.iteration.number}"

    @property
    def is_in_use(self) -> bool:
        return bool(self.file) and self.withdrawn_at is None


class ReleaseTrial(models.Model):
    """What a release does on the cases of one of its iteration's validations."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="trials")
    validation = models.ForeignKey(Validation, models.CASCADE, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="trial")
    reused = models.PositiveIntegerField(default=0)  # cases left out, since it was recalibrated on them
    result: Trial | None = typed_json(Trial, null=True)  # None also if no case was left

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["release", "validation"], name="one_trial_a_validation")
        ]


class ReleaseWatch(models.Model):
    """How a release does on later patients. Each look replaces the last. Read it through `watches`."""

    release = models.OneToOneField(Release, models.CASCADE, related_name="+")
    # None looks for a column, and blank goes by the cases' arrival.
    date_column = models.TextField(null=True)  # noqa: DJ001
    wait_days = models.PositiveIntegerField(null=True)  # until every outcome is final, if someone has said
    job = models.OneToOneField(Job, models.PROTECT, related_name="watch")  # of the latest look
    basis = models.CharField(max_length=64, blank=True)  # on which that look began

    result: Watch | None = typed_json(Watch, null=True)
    data = models.ForeignKey(DataVersion, models.CASCADE, null=True, related_name="+")
    seal_files = models.JSONField(default=list)
    looked_at = models.DateTimeField(null=True)
    drifted_keys = models.JSONField(default=list)  # the cases to recalibrate on
    validation = models.ForeignKey(Validation, models.SET_NULL, null=True, related_name="+")  # on those

    def get_absolute_url(self) -> str:
        return reverse("releases:watch", args=[self.release.study_id, self.release.number])

    @property
    def has_drifted(self) -> bool:
        return self.result is not None and self.result.verdict == "drifted"

    @property
    def can_recalibrate(self) -> bool:
        return self.has_drifted and bool(self.drifted_keys)


class ImportedData(models.Model):
    """A version that came with a study file, and what had been done to its table before."""

    version = models.OneToOneField(DataVersion, models.CASCADE, related_name="+")
    provenance: Provenance = typed_json(Provenance)


class StudyImport(Authored):
    """A study file that a job reads. Only its author sees it."""

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")  # None until it is made
    revision = models.PositiveIntegerField(null=True)  # of the draft that its author meant to replace
    file = models.CharField(max_length=200, blank=True)  # blank once it is deleted
    job = models.OneToOneField(Job, models.PROTECT, related_name="study_import")
    notes = models.JSONField(default=list)  # what was left out or changed

    def get_absolute_url(self) -> str:
        return reverse("releases:waiting_import", args=[self.pk])


class ScoredFile(Authored):
    """An uploaded table of new patients. Its job ends with the answers or with the reader's question."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="scored_files")
    name = models.CharField(max_length=200)
    folder = models.CharField(max_length=200)
    reading = models.JSONField(default=dict)  # see `options`
    date_order = models.CharField(max_length=3, blank=True)
    job = models.OneToOneField(Job, models.PROTECT, related_name="scored_file")

    question: Question | None = typed_json(Question, null=True)
    summary: ScoringSummary | None = typed_json(ScoringSummary, null=True)
    answers = models.CharField(max_length=200, blank=True)  # the CSV file

    class Meta:
        ordering = ["-id"]

    def get_absolute_url(self) -> str:
        return reverse("releases:scored_file", args=[self.release.study_id, self.release.number, self.pk])

    @property
    def options(self) -> ReadOptions:
        return ReadOptions.model_validate(self.reading)
