from rest_framework import serializers

from ableapp.access.api.base import IDEMPOTENCY_KEY, operation
from ableapp.prediction import presets
from ableapp.prediction.doors import DOORS
from ableapp.studies.actions.iterations import BATCH_LIMIT
from ableapp.studies.api.base import Reason, of_study
from ableapp.studies.api.comparisons import BatchSerializer, ComparedBatch, Comparing
from learners.training import registry


class NewSweep(Reason):
    cost_ratios = serializers.ListField(child=serializers.FloatField(), max_length=BATCH_LIMIT, default=[])

    def get_fields(self) -> dict[str, serializers.Field]:
        """A learner can be registered after this module is loaded."""
        learner = serializers.ChoiceField(list(registry.by_name()))
        return super().get_fields() | {"learners": serializers.ListField(child=learner, default=[])}


class Sweeps(Comparing):
    kind = "prediction"

    @operation(takes=NewSweep, gives=BatchSerializer, status=202, headers=(IDEMPOTENCY_KEY,))
    def post(self, cost_ratios: list[float], learners: list[str], reason: str) -> ComparedBatch:
        """Run each cost ratio with each learner, as a batch

        A list that is left out leaves that setting as the draft has it.
        """
        drafted = DOORS.draft(self.study).parameters
        return self.start("Sweep", presets.sweep(drafted, cost_ratios, learners), reason)


urlpatterns = [of_study("sweeps", Sweeps)]
