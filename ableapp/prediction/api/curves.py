from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.prediction.curves import CurveState, cancel_curve, curve_state, request_curve
from ableapp.prediction.doors import DOORS, PredictionResults
from ableapp.studies.api.base import JobSerializer, ResultField, StudyEndpoint, of_study
from ableapp.studies.api.iterations import finished


class CurveSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True, help_text="Null if no curve was asked for.")
    result = ResultField(allow_null=True, help_text="Null until the job is done.")


class _OfIteration(StudyEndpoint):
    kind = "prediction"

    def results(self, number: int) -> PredictionResults:
        return DOORS.results(finished(self.study, number), by=self.by)


class Curve(_OfIteration):
    @operation(gives=CurveSerializer)
    def get(self, number: int) -> CurveState:
        """Read an iteration's learning curve: how many cases its advice is worth"""
        return curve_state(self.results(number).iteration)

    @operation(gives=CurveSerializer, status=202)
    def post(self, number: int) -> CurveState:
        """Ask for the learning curve of a run in a batch, or try a stopped one again"""
        results = self.results(number)
        request_curve(results=results, by=self.by)
        return curve_state(results.iteration)


class CancelCurve(_OfIteration):
    @operation(gives=CurveSerializer)
    def post(self, number: int) -> CurveState:
        """Cancel a learning curve, unless it has ended"""
        iteration = self.results(number).iteration
        cancel_curve(iteration=iteration, by=self.by)
        return curve_state(iteration)


urlpatterns = [
    of_study("iterations/<int:number>/learning-curve", Curve),
    of_study("iterations/<int:number>/learning-curve/cancel", CancelCurve),
]
