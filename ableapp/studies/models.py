import secrets
from collections.abc import Iterable
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from ableapp.access.models import SecretLink, User
from ableapp.jobs.models import Job
from ableapp.studies.fields import typed_json
from ableapp.studies.values import ChangeInWords, Headline, Row, Stored
from ableapp.web.memory import MEMORY
from learners.definition import (
    KINDS,
    Definition,
    Draft,
    Rule,
    SealRule,
    Statement,
    parse_definition,
    parse_draft,
    parse_part,
)
from learners.definition.schema import parse_statement
from learners.evaluation import Summary, evaluator_of
from learners.overlap.evidence import IdEvidence
from learners.words.blindness import blindness


class Authored(models.Model):
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Study(Authored):
    name = models.CharField(max_length=200)
    question = models.TextField(blank=True)
    kind_name = models.CharField(max_length=20)
    example = models.CharField(max_length=40, blank=True)  # which of the demo's studies this is
    data = models.ForeignKey("DataVersion", models.SET_NULL, null=True, related_name="+")
    head = models.ForeignKey("Iteration", models.SET_NULL, null=True, related_name="+")  # the draft's origin
    rates_seen = models.BooleanField(default=False)  # someone asked the rule editor how cases turned out
    revision = models.PositiveIntegerField(default=0)  # of the whole draft: the number of its last change

    def get_absolute_url(self) -> str:
        return reverse("studies:overview", args=[self.pk])

    @property
    def has_results(self) -> bool:
        return self.iterations.finished().exists()


class Role(models.TextChoices):
    VIEWER = "viewer", "Viewer"
    EDITOR = "editor", "Editor"
    OWNER = "owner", "Owner"


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)
    visited_at = models.DateTimeField(default=timezone.now)  # when they last opened the overview

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_in_a_study")]


class Invitation(SecretLink, Authored):
    author = models.ForeignKey(User, models.PROTECT, related_name="invitations")
    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=10, choices=Role)


class DataVersion(Authored):
    """Immutable tables of text cells. The index of the kind's main table holds the cases' keys."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    tables: "models.JSONField[Stored, Stored]" = models.JSONField()
    last_key = models.BigIntegerField()  # keys are serial numbers, and none is given twice
    note = models.TextField()  # what made this version, without any patient's values
    changes_outcome = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="version_numbers_differ")]


class Seal(Authored):
    """Cases kept for validation. It only grows, whatever happens to the task, until an owner lifts it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="seals")
    mapping = models.JSONField()  # the task when it was sealed: the rule, and the id columns
    file = models.CharField(max_length=200, blank=True)  # the sealed keys and their patients' ids
    last_key = models.BigIntegerField(default=0)  # the rule has been tried on all cases up to this one
    cases = models.PositiveIntegerField(default=0)  # in the current version
    seen = models.PositiveIntegerField(default=0)  # of these, how many had been used before they were sealed

    @classmethod
    def by_rule_of(cls, study: Study, draft: Draft) -> "Seal":
        """Unsaved, and holding no case yet."""
        return cls(study=study, mapping={"task": draft.task.model_dump(mode="json", exclude_unset=True)})

    @cached_property
    def task(self) -> SealRule:
        """The whole task, as it was on the day of sealing."""
        return parse_draft({"kind": self.study.kind_name, "task": self.mapping["task"]}).task


def rules_in(kind: str, rows: Iterable[Row]) -> dict[str, Rule]:
    """The advice among a draft's rows, by each rule's permanent key."""
    rule_type = KINDS[kind].rule
    return {row.key: parse_part(rule_type, row.value, "advice") for row in rows if row.section == "advice"}


def new_key() -> str:
    return secrets.token_hex(6)


class DraftItem(models.Model):
    """One separately edited part of the draft: the task, the parameters, a rule, a variable."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    section = models.CharField(max_length=40)
    key = models.TextField(default=new_key)  # "" for a whole section, the name in a named section
    value = models.JSONField()
    revision = models.PositiveIntegerField(default=1)
    editor = models.ForeignKey(User, models.PROTECT, related_name="+")
    edited_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["study", "section", "key"], name="one_row_an_item")]

    @property
    def rule(self) -> Rule:
        """The value of a saved item of the advice."""
        return parse_part(KINDS[self.study.kind_name].rule, self.value, "advice")

    @property
    def statement(self) -> Statement:
        """The value of a saved item of the advice or of the safeguards."""
        return parse_statement(self.study.kind_name, self.section, self.value)


class DraftChange(Authored):
    """One step in the draft's history: all that one save, preset, import or restore wrote."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="draft_changes")
    number = models.PositiveIntegerField()
    how = models.CharField(max_length=200, blank=True)  # such as "Imported a study file"; blank for a save
    order = models.JSONField(default=list)  # the keys of the listed items, as they stood afterwards

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="change_numbers_differ")]


class ItemRevision(models.Model):
    """What a change made of one item. Its numbers go on growing when the item is removed and comes back."""

    change = models.ForeignKey(DraftChange, models.CASCADE, related_name="revisions")
    section = models.CharField(max_length=40)
    key = models.TextField()
    number = models.PositiveIntegerField()
    value = models.JSONField(null=True)  # None where the change removed it

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["key", "section", "number"])]


class Batch(Authored):
    """Iterations that were started together to be compared."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    title = models.CharField(max_length=200)

    def get_absolute_url(self) -> str:
        return reverse("studies:batch", args=[self.study_id, self.pk])


class IterationQuerySet(models.QuerySet["Iteration"]):
    def finished(self) -> "IterationQuerySet":
        """Without the summary's column, which `result` reads only once."""
        return self.filter(job__state=Job.State.DONE).defer("summary")

    def listed(self) -> "IterationQuerySet":
        """For lists: one query, without the large columns."""
        return self.select_related("job", "author").defer("mapping", "items", "summary", "completed")


class Iteration(Authored):
    """A frozen draft and its results. Only its job writes to it, once."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="iterations")
    number = models.PositiveIntegerField()
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="iterations")
    label = models.CharField(max_length=200, blank=True)  # what sets it apart in its batch
    reason = models.TextField(blank=True)
    request_key = models.CharField(max_length=100, default=new_key)  # a repeated request starts nothing new
    data = models.ForeignKey(DataVersion, models.CASCADE, related_name="iterations")
    mapping: object = models.JSONField()  # read it as `written`
    items: list[Row] = typed_json(list[Row])  # the draft's rows, which keep each rule's identity
    changes: list[ChangeInWords] = typed_json(list[ChangeInWords], default=list)  # from the parent
    job = models.OneToOneField(Job, models.PROTECT, related_name="iteration")

    completed: object = models.JSONField(null=True)  # read it as `definition`
    summary: object = models.JSONField(null=True)  # read it as `result`
    headline: Headline | None = typed_json(Headline, null=True)
    sealed = models.PositiveIntegerField(default=0)  # cases that were kept from it
    seal_files = models.JSONField(null=True)  # the seals that kept them
    folder = models.CharField(max_length=200, blank=True)

    objects = IterationQuerySet.as_manager()

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="iteration_numbers_differ"),
            models.UniqueConstraint(fields=["study", "request_key"], name="one_iteration_a_request"),
        ]

    def __str__(self) -> str:
        return f"Iteration {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("studies:iteration", args=[self.study_id, self.number])

    @cached_property
    def written(self) -> Definition:
        """As its authors wrote it, with the rule that sealed cases."""
        assert isinstance(self.mapping, dict)
        return parse_definition(self.mapping)

    @cached_property
    def definition(self) -> Definition:
        """As it was evaluated, on cases from which the sealed ones were already gone."""
        assert isinstance(self.completed, dict), "the iteration has not finished"
        return parse_definition(self.completed)

    @cached_property
    def result(self) -> Summary:
        assert self.folder, "the iteration has not finished"
        return MEMORY.remember("summaries", self.folder, self._read_summary)

    def _read_summary(self) -> Summary:
        return evaluator_of(self.study.kind_name).read_summary(self.summary)

    @property
    def blindness(self) -> str:
        """Whether its advice was written before the study's outcomes were seen, in words."""
        return blindness(self.written.statements)

    @cached_property
    def rules(self) -> dict[str, Rule]:
        """Its advice, by each rule's permanent key."""
        return rules_in(self.study.kind_name, self.items)


class ValidationQuerySet(models.QuerySet["Validation"]):
    def standing(self) -> "ValidationQuerySet":
        """Those that have shown a result, or still may."""
        return self.exclude(job__state__in=Job.STOPPED).filter(question__isnull=True)

    def in_force(self) -> "ValidationQuerySet":
        """Those whose results speak for their iteration."""
        return self.filter(headline__isnull=False, withdrawn_at=None)

    def openings(self) -> "ValidationQuerySet":
        return self.standing().filter(tables__isnull=True)


class Validation(Authored):
    """An iteration's model, tried on cases that no iteration has learned from."""

    iteration = models.ForeignKey(Iteration, models.CASCADE, related_name="validations")
    # An uploaded table, stored as a version's are; None for the sealed cases. Until there is a result, it may
    # still hold sealed patients. Read it through `validation_cases`.
    tables = models.JSONField(null=True)
    # The version that has the sealed cases.
    data = models.ForeignKey(DataVersion, models.CASCADE, null=True, related_name="+")
    same_ids = models.BooleanField(null=True)  # whether its ids are the study's; None if none coincide
    question: IdEvidence | None = typed_json(IdEvidence, null=True)  # while that is still to be answered
    source = models.CharField(max_length=200)
    seen = models.PositiveIntegerField(default=0)
    job = models.OneToOneField(Job, models.PROTECT, related_name="validation")
    summary: object = models.JSONField(null=True)  # read it as `result`
    headline: Headline | None = typed_json(Headline, null=True)
    scores = models.CharField(max_length=200, blank=True)  # the file of each case's results, if it has one

    spent_at = models.DateTimeField(null=True)  # when its cases were opened for reading
    spent_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    withdrawn_at = models.DateTimeField(null=True)
    withdrawn_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    withdrawn_because = models.TextField(blank=True)

    objects = ValidationQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def get_absolute_url(self) -> str:
        tab = reverse("studies:validation", args=[self.iteration.study_id, self.iteration.number])
        return f"{tab}#validation-{self.pk}"

    @cached_property
    def result(self) -> Summary:
        return evaluator_of(self.iteration.study.kind_name).read_summary(self.summary)

    @property
    def cases(self) -> str:
        """Which cases, without the name of anybody's file."""
        return "a new table" if self.tables else "the sealed cases"

    @cached_property
    def doubt(self) -> str:
        """Why it is no independent test, if it is not."""
        if self.seen:
            how = "in an earlier validation" if self.tables else "before they were sealed"
            return f"{self.seen:,} of these cases had been used {how}."
        if self.tables:
            return ""
        opened = Validation.objects.filter(iteration__study=self.iteration.study_id, tables__isnull=True)
        if opened.filter(spent_at__lt=self.created_at).exists():
            return "These cases had already been read, one by one."
        first = opened.filter(headline__isnull=False).values_list("iteration__number", flat=True).first()
        if first in (None, self.iteration.number):
            return ""
        return f"These cases had already been used to validate iteration {first}."


class Subject(models.TextChoices):
    RULE = "rule"
    CASE = "case"
    ITERATION = "iteration"


class Comment(Authored):
    study = models.ForeignKey(Study, models.CASCADE, related_name="comments")
    subject = models.CharField(max_length=10, choices=Subject)
    key = models.CharField(max_length=40)  # a rule's or case's permanent key, or an iteration's number
    text = models.TextField()
    is_open = models.BooleanField(default=True)
    edited_at = models.DateTimeField(null=True)
    retracted_at = models.DateTimeField(null=True)  # its text is then gone

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["study", "subject", "key"])]
