"""One file of an upload beside the study's table of the same name."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from ableapp.datasets import corrections
from ableapp.datasets.aligning import names, seal_values, units
from ableapp.datasets.models import Upload
from ableapp.datasets.protocol import has_dictionary, uploads_of
from ableapp.datasets.reading import options_of
from ableapp.datasets.values import ReceivedFile, UnitChange
from ableapp.files import Table
from ableapp.files.table import column_names
from ableapp.studies import sealing, tables
from ableapp.studies.layout import layout_of
from ableapp.studies.models import Study
from ableapp.studies.tables import Tables
from kb.dictionary import Variable
from kb.dictionary.questions.far_values import label_question
from kb.dictionary.questions.unreadable import factor_question
from kb.doubts import Question
from learners.definition import Draft


@dataclass
class Said:
    """What was said of a table's earlier uploads, the later overruling the earlier."""

    renamed: dict[str, str] = field(default_factory=dict)
    respelt: dict[str, dict[str, str]] = field(default_factory=dict)
    units: dict[str, str] = field(
        default_factory=dict
    )  # as a file stated them, whatever the study calls them
    dropped: list[str] = field(default_factory=list)


def said_before(study: Study, table: str) -> Said:
    said = Said()
    for upload in study.uploads.filter(dropped__isnull=False, iteration=None):
        said.dropped = upload.dropped.get(table, said.dropped)
        for file in upload.files:
            if file["table"] == table:
                said.renamed |= file.get("renamed", {})
                said.units |= file.get("units", {})
                for column, spellings in options_of(file).respelt.items():
                    said.respelt[column] = said.respelt.get(column, {}) | spellings
    return said


def tables_so_far(upload: Upload) -> Tables:
    """What the upload follows: the last export, or the data of the iteration that it is to validate."""
    version = upload.iteration.data if upload.iteration else corrections.latest_export(upload.study)
    return tables.load(version.tables) if version else {}


class Aligner:
    """Changes `table`, and adds to its questions. Each step waits until no earlier question is open."""

    def __init__(
        self, upload: Upload, file: ReceivedFile, table: Table, draft: Draft, so_far: Tables
    ) -> None:
        self.upload = upload
        self.study = upload.study
        self.file = file
        self.table = table
        self.draft = draft
        self.stated = (upload.iteration.definition if upload.iteration else draft).stated_variables
        self.options = options_of(file)
        self.said = said_before(self.study, file["table"])
        if self.options.afresh:
            self.said = Said(units=self.said.units, dropped=self.said.dropped)
        self.old = so_far.get(file["table"], pd.DataFrame())
        self.is_main = bool(so_far) and layout_of(self.study).main_table(so_far, draft) == file["table"]
        self.ids = layout_of(self.study).id_columns(so_far, draft) if so_far else ()
        self.headers: dict[str, str] = {}  # each column's, as the file has it
        self.unit_changes: list[UnitChange] = []

    def align(self) -> None:
        self._rename()
        if self.is_main and not self.table.questions:
            self._respell()
        if has_dictionary(self.study) and not self.table.questions:
            self._keep_units()

    def _rename(self) -> None:
        table = self.table
        given = self.options.names
        headers = table.headers if len(table.headers) == len(table.cells.columns) else list(table.cells)
        if len(given) == len(headers):  # the readers of some formats take no names
            table.rename(dict(zip(table.cells, column_names(given, []), strict=True)))
        remembered = {} if given else names.applicable(self.said.renamed, headers)
        table.rename(names.applicable(remembered | self.options.renamed, list(table.cells)))
        expected = uploads_of(self.study).named_columns(self.draft)
        table.respell([*self.old, *expected])
        self.headers = dict(zip(table.cells, headers, strict=True))

        pairs = {header: name for name, header in self.headers.items()}
        renamed = {header: name for header, name in pairs.items() if header != name}
        if self.options.header is not False:
            self.file["renamed"] = renamed | {one: pairs[one] for one in self.said.renamed if one in pairs}
        if listed := [
            f"“{header}” as “{name}”" for header, name in remembered.items() if pairs[header] == name
        ]:
            table.notes.append(f"As last time, this reads {', '.join(listed)}.")
        if not table.questions and len(self.old):
            table.questions += names.rename_questions(
                self.old,
                table.cells,
                expected=expected,
                settled={*self.options.renamed, *renamed.values(), *self.said.dropped, *self._had()},
                converts_units=has_dictionary(self.study),
            )

    def _had(self) -> set[str]:
        """The columns of the table in any export. One that comes back is not new."""
        stored = (export.tables.get(self.file["table"]) for export in corrections.exports(self.study))
        return {name for table in stored if table for name in tables.column_names(table["file"])}

    def _respell(self) -> None:
        cells = self.table.cells
        for column in cells.columns.intersection([*self.said.respelt, *self.options.respelt]):
            spellings = self.said.respelt.get(column, {}) | self.options.respelt.get(column, {})
            present = set(cells[column].drop_duplicates().str.strip())
            spellings = {text: ours for text, ours in spellings.items() if text in present and text != ours}
            if spellings:
                cells[column] = seal_values.respelt(cells[column], spellings)
                listed = ", ".join(f"“{text}” as “{ours}”" for text, ours in spellings.items())
                self.table.notes.append(f"In “{column}”, this reads {listed}.")
        if self.upload.iteration:
            return
        for column in self._sealing_columns():
            self.table.questions += seal_values.value_questions(
                self.old[column],
                cells[column],
                self.stated.get(column, Variable()),
                sealed_keys=sealing.keys_of(self.study),
                settled=list(self.options.respelt.get(column, {}).values()),
            )

    def _sealing_columns(self) -> list[str]:
        shared = self.old.columns.intersection(self.table.cells.columns)
        return sorted(sealing.columns_read(self.study, shared, self.draft).difference(self.ids))

    def refuse_exchanged_codes(self) -> None:
        for column in self._sealing_columns() if self.is_main and not self.upload.iteration else ():
            declared = self.table.variables.get(column, Variable())
            seal_values.refuse_exchanged_codes(column, declared, self.stated.get(column, Variable()))

    def _keep_units(self) -> None:
        new = units.sample_of(self.table.cells)
        predictors = uploads_of(self.study).predictor_columns(self.draft)
        self.file["units"] = {}
        for name in new:
            old = self._earlier(name)
            if change := self._convert(name, old, new[name]):
                self.unit_changes.append(change)
            elif old is not None and name in predictors and name not in self.options.units:
                stated = self.stated.get(name, Variable())
                declared = self.table.variables.get(name, Variable())
                self.table.questions += filter(None, [units.shift_question(old, new[name], stated, declared)])

    def _earlier(self, name: str) -> pd.Series | None:
        """A sample of the column as the study last had it, even if the last export lacked it."""
        cells = self.old.get(name)
        if cells is None and not self.upload.iteration:
            cells = corrections.last_exported(self.study, self.file["table"], name)
        return None if cells is None else units.sample_of(cells)

    def _convert(self, name: str, old: pd.Series | None, new: pd.Series) -> UnitChange | None:
        """`old` and `new` are samples of the column."""
        stated = self.stated.get(name, Variable())
        declared = self.table.variables.get(name, Variable())
        ours = stated.unit or ("" if old is None else units.written_unit(old)) or units.named_unit(name)
        if self.options.units.get(name) and not ours:
            ours = units.UNNAMED
        change = units.change_of(name, self._files_unit(name, declared), ours)
        if change and not units.is_measured(new, stated):
            note = f"“{name}” is now in {change.in_file}, and was in {ours}."
            self.table.notes.append(f"{note} Its cells are not numbers, so they are not converted.")
            return None
        if change:
            codes = {*stated.missing, *stated.labelled, *declared.missing, *declared.labelled}
            self.table.cells[name] = units.with_unit(self.table.cells[name], change.in_file, codes=codes)
        else:
            if declared.unit:
                self.file["units"][name] = declared.unit
            change = units.change_of(name, units.written_unit(new), ours) if ours else None
        if change:
            self.table.variables[name] = declared.model_copy(update={"unit": ours})
        return change

    def _files_unit(self, name: str, declared: Variable) -> str:
        """Blank if the file says nothing, or what it has always said: the study may have mended that."""
        if answered := self.options.units.get(name):
            return answered
        if declared.unit:
            return "" if declared.unit == self.said.units.get(name) else declared.unit
        in_header = units.named_unit(self.headers[name])
        return "" if in_header == units.named_unit(name) else in_header

    def questions_about(self, cells: pd.Series) -> Iterator[Question]:
        """Those whose answers go into the variable. `cells` is a column without the sealed patients."""
        name = str(cells.name)
        stated = self.stated.get(name, Variable())
        for change in self.unit_changes:
            if change.column == name and units.needs_factor(change, stated):
                cases = int(cells.str.contains(change.in_file, regex=False).sum())
                yield factor_question(change.in_file, cases, Variable(unit=change.in_study), name)
        if name in self.old and has_dictionary(self.study):
            known = {*stated.labelled, *stated.missing, *stated.accept}
            for code, label in self.table.variables.get(name, Variable()).labelled.items():
                if code not in known and (cases := int((cells == code).sum())):
                    yield label_question(code, label, cases, name)
