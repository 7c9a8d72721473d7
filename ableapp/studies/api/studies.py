from django.db.models import QuerySet
from rest_framework import serializers

from ableapp.access.api.base import Endpoint, operation, route
from ableapp.access.api.parsing import Input
from ableapp.studies.actions import studies as actions
from ableapp.studies.api.base import AuthoredSerializer, StudyEndpoint
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can
from learners.definition import KINDS


class StudySerializer(AuthoredSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    question = serializers.CharField()
    kind = serializers.CharField(source="kind_name")
    page = serializers.CharField(source="get_absolute_url")


class StudyChange(Input):
    name = serializers.CharField(max_length=200, required=False)
    question = serializers.CharField(max_length=5000, required=False, allow_blank=True)


class NewStudy(StudyChange):
    name = serializers.CharField(max_length=200)
    kind = serializers.ChoiceField(list(KINDS))


class Studies(Endpoint):
    @operation(lists=StudySerializer)
    def get(self) -> QuerySet[Study]:
        """List your studies"""
        return Study.objects.filter(memberships__user=self.by).select_related("author").order_by("pk")

    @operation(takes=NewStudy, gives=StudySerializer, status=201)
    def post(self, **given: str) -> Study:
        """Create a study, with you as its owner"""
        return actions.create_study(by=self.by, **given)


class OneStudy(StudyEndpoint):
    needs = {"delete": Can.MANAGE}

    @operation(gives=StudySerializer)
    def get(self) -> Study:
        """Read a study"""
        return self.study

    @operation(takes=StudyChange, gives=StudySerializer)
    def patch(self, **given: str) -> Study:
        """Change its name or question"""
        before = {"name": self.study.name, "question": self.study.question}
        actions.describe_study(study=self.study, by=self.by, **before | given)
        return self.study

    @operation()
    def delete(self) -> None:
        """Delete it, with its data and results (owners)"""
        actions.delete_study(study=self.study, by=self.by)


urlpatterns = [route("studies", Studies), route("studies/<int:study_id>", OneStudy)]
