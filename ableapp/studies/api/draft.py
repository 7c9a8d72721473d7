from typing import Any

from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.errors import ProblemSerializer
from ableapp.access.api.parsing import Input
from ableapp.studies import draft
from ableapp.studies.actions import drafts as actions
from ableapp.studies.actions.iterations import runnable
from ableapp.studies.api.base import ItemSerializer, Outdated, StudyEndpoint, digest, of_study, revision_field
from ableapp.studies.api.checks import check_settings, check_types, well_formed
from ableapp.studies.kinds import Mapping, Shape
from ableapp.studies.models import DraftItem
from ableapp.studies.permissions import Can
from kb.errors import Refusal, nearest
from learners.definition import check_section
from learners.definition.base import FILE_SECTIONS


class DraftSerializer(serializers.Serializer):
    revision = serializers.CharField()
    definition = serializers.DictField(help_text="With the keys of a study file. It may be incomplete.")


class WholeDraft(Input):
    revision = serializers.CharField(allow_null=True, help_text="The revision that you read; null for any.")
    definition = serializers.DictField(help_text="With the keys of a study file.")


class Place(Input):
    section = serializers.CharField(allow_blank=True, help_text="Such as task, parameters or weights.")
    key = serializers.CharField(
        max_length=500,
        default="",
        allow_blank=True,
        trim_whitespace=False,
        help_text="A name in a named section, or the key of a list's entry. None adds to a list.",
    )


class ItemChange(Place):
    value = serializers.DictField()
    revision = revision_field()


class ItemRemoval(Place):
    revision = serializers.IntegerField(min_value=1, default=None, help_text="The revision that you read.")


class CheckSerializer(serializers.Serializer):
    problems = ProblemSerializer(many=True)


class Draft(StudyEndpoint):
    max_bytes = 32 * 2**20

    def _current(self) -> Mapping:
        definition = draft.mapping(self.study)
        return {"revision": digest(definition), "definition": definition}

    @operation(gives=DraftSerializer)
    def get(self) -> Mapping:
        """Read the whole draft"""
        return self._current()

    @operation(takes=WholeDraft, gives=DraftSerializer)
    def put(self, definition: Mapping, revision: str | None) -> Mapping:
        """Replace the whole draft

        A rule that keeps its name keeps its key and comments. The study keeps its name and its data.
        """
        given = {name: part for name, part in definition.items() if name not in FILE_SECTIONS}
        check_section(self.study.kind_name, "", given)
        check_types(self.study, given)
        with well_formed(self.study, self.by):
            if revision not in (None, (current := self._current())["revision"]):
                raise Outdated(current)
            actions.replace_draft(study=self.study, mapping=given, by=self.by)
            return self._current()


class Items(StudyEndpoint):
    def _shape(self, section: str) -> Shape:
        sections = self.study.kind.sections
        if section not in sections:
            raise Refusal(f'There is no section "{section}".', nearest(section, sections), where="section")
        return sections[section]

    @operation(lists=ItemSerializer)
    def get(self) -> Any:
        """List the draft's items, each with its revision"""
        return self.study.items.all()

    @operation(takes=ItemChange, gives=ItemSerializer)
    def post(self, section: str, key: str, value: Mapping, revision: int | None) -> DraftItem:
        """Save one item"""
        shape = self._shape(section)
        if shape is Shape.WHOLE:
            check_settings(self.study, section, value)
        is_known = bool(draft.item(self.study, section, key).revision or revision)
        if not {Shape.WHOLE: not key, Shape.NAMED: key, Shape.LIST: not key or is_known}[shape]:
            raise Refusal(f'This key does not fit "{section}", which has {shape.value}.', where="key")
        with well_formed(self.study, self.by):
            return actions.save_item(
                study=self.study, section=section, key=key or None, value=value, revision=revision, by=self.by
            )

    @operation(query=ItemRemoval)
    def delete(self, section: str, key: str, revision: int | None) -> None:
        """Remove one item"""
        self._shape(section)
        actions.remove_item(study=self.study, section=section, key=key, revision=revision, by=self.by)


class Check(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(gives=CheckSerializer)
    def get(self) -> Mapping:
        """Find everything that would stop a run"""
        try:
            runnable(self.study, draft.rows(self.study), by=self.by)
        except Refusal as refusal:
            return {"problems": refusal.problems}
        return {"problems": []}


urlpatterns = [of_study("draft", Draft), of_study("draft/items", Items), of_study("draft/check", Check)]
