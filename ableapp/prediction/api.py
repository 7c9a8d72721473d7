from rest_framework import serializers

from ableapp.access.api.base import IDEMPOTENCY_KEY, operation
from ableapp.prediction import presets
from ableapp.studies import draft
from ableapp.studies.actions.iterations import BATCH_LIMIT
from ableapp.studies.api.base import Reason, of_study
from ableapp.studies.api.comparisons import BatchSerializer, ComparedBatch, Comparing
from learners.definition.prediction import LEARNERS


class NewSweep(Reason):
    cost_ratios = serializers.ListField(child=serializers.FloatField(), max_length=BATCH_LIMIT, default=[])
    learners = serializers.ListField(child=serializers.ChoiceField(list(LEARNERS)), default=[])


class Sweeps(Comparing):
    kind = "prediction"

    @operation(takes=NewSweep, gives=BatchSerializer, status=202, headers=(IDEMPOTENCY_KEY,))
    def post(self, cost_ratios: list[float], learners: list[str], reason: str) -> ComparedBatch:
        """Run each cost ratio with each learner, as a batch

        A list that is left out leaves that setting as the draft has it.
        """
        drafted = draft.item(self.study, "parameters").value
        return self.start("Sweep", presets.sweep(drafted, cost_ratios, learners), reason)


urlpatterns = [of_study("sweeps", Sweeps)]
