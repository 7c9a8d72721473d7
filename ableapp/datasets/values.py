"""What a preview holds. It is kept as JSON beside the upload, and the API serves most of it."""

from typing import Literal, NamedTuple, NotRequired, TypedDict

from pydantic import JsonValue

from kb.dictionary import Variable
from kb.dictionary.personal import Personal
from kb.dictionary.variable import VariableType
from kb.doubts import Question
from kb.frozen import Result

OfferState = Literal["applies", "mended", "gone", "differs"]


class ReceivedFile(TypedDict):
    """An entry of `Upload.files`."""

    name: str
    table: str
    path: str
    options: dict[str, JsonValue]  # those of `UploadOptions` with which it was last read
    trying: NotRequired[dict[str, JsonValue]]  # those to read it with next, if they work
    renamed: NotRequired[dict[str, str]]  # the study's name for a header, which later uploads follow
    units: NotRequired[dict[str, str]]  # by column: the unit that it states, where that was the study's


class Recoding(NamedTuple):
    """A code to which a file gives another meaning than the study does."""

    code: str
    in_file: str
    in_study: str


class UnitChange(Result):
    column: str
    in_file: str
    in_study: str


class ColumnPreview(Result):
    name: str
    type: VariableType | None
    personal: Personal | Literal["marked"] | None
    question: Question | None  # about its decimal mark, or the order in its dates
    recoded: list[Recoding]
    news: list[Question] = []  # about a unit or a labelled code that the study has not had

    @property
    def questions(self) -> list[Question]:
        return [*filter(None, [self.question]), *self.news]


class FilePreview(Result):
    name: str
    table: str
    refused: str  # why the last options were not taken up
    notes: list[str]
    sheets: list[str]
    rows: int
    hidden: int  # rows that are not shown, since they are or may be sealed
    questions: list[Question]
    declared: dict[str, Variable]  # what the file itself says of its columns
    head: list[list[str]]
    columns: list[ColumnPreview]
    dropped_before: list[str]
    unit_changes: list[UnitChange] = []

    @property
    def needs_names(self) -> bool:
        return any(not question.answers for question in self.questions)


class ChangedCell(Result):
    key: int
    column: str
    before: str
    after: str
    outcome: bool


class NewValue(Result):
    column: str
    value: str
    cases: int


class CorrectionOffer(Result):
    """An earlier correction, which `applies` to the new export, is `mended` or `gone` there, or `differs`."""

    id: int
    key: int
    column: str
    after: str
    reason: str
    now: str  # what the new export says
    state: OfferState


class Changes(Result):
    """From the last export to the new one. Sealed cases are neither counted nor listed."""

    added: int
    removed: int
    changed: int
    returned: int  # of the added cases, those that an earlier export had
    outcomes_changed: int
    added_keys: list[int]
    removed_keys: list[int]
    cells: list[ChangedCell]
    cells_changed: int
    columns_added: list[str]
    columns_removed: list[str]
    tables_removed: list[str]
    new_outcomes: list[NewValue]
    new_levels: list[NewValue]
    case_id: str | None
    has_sealed: bool
    mostly_removed: bool
    corrections: list[CorrectionOffer]
    not_following: list[int] = []  # the ids of those whose row may be there, changed, but has no case id

    @property
    def corrections_not_following(self) -> list[CorrectionOffer]:
        return [offer for offer in self.corrections if offer.id in self.not_following]

    @property
    def other_corrections(self) -> list[CorrectionOffer]:
        return [offer for offer in self.corrections if offer.id not in self.not_following]


class Preview(Result):
    basis: str  # see `previews.basis`
    files: list[FilePreview]
    blocked: str  # why it cannot be kept, although no question is open
    main: str | None = None  # the table with a row for each case; None until the upload is ready
    misfits: list[str] = []
    changes: Changes | None = None
    sealed_corrections: tuple[int, ...] = ()  # carried over unseen

    @property
    def ready(self) -> bool:
        return self.main is not None

    @property
    def main_file(self) -> FilePreview:
        return next(file for file in self.files if file.table == self.main)
