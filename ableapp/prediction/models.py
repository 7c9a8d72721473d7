from django.db import models

from ableapp.jobs.models import Job
from ableapp.studies.fields import typed_json
from ableapp.studies.models import Iteration
from learners.worth.saving import LearningCurve


class StoredCurve(models.Model):
    """An iteration's learning curve. It has a job of its own, so that the results need not wait for it."""

    iteration = models.OneToOneField(Iteration, models.CASCADE, related_name="curve")
    job = models.OneToOneField(Job, models.PROTECT, related_name="curve")
    result: LearningCurve | None = typed_json(LearningCurve, null=True)
