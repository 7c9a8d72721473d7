"""Recording whether advice was written blind: before anyone had seen the study's outcomes.

Advice that is written afterwards flatters cross-validation. So the study keeps the record, not the writer.
"""

from collections.abc import Iterable

from ableapp.studies.models import Study
from ableapp.studies.values import Row
from learners.definition import Rule, Statement
from learners.definition.base import STATEMENT_SECTIONS
from learners.definition.schema import parse_statement


def outcomes_seen(study: Study) -> bool:
    return Study.objects.filter(pk=study.pk, rates_seen=True).exists() or study.has_results


class Blindness:
    """Marks the rules, trends and safeguards that are about to replace a draft's `rows`."""

    def __init__(self, study: Study, rows: Iterable[Row]) -> None:
        self._kind = study.kind_name
        self._seen = outcomes_seen(study)
        self._before = {(row.section, row.key): self._read(row) for row in rows if _is_statement(row)}

    def written_here(self, row: Row) -> Row:
        """A row that someone is writing now. A new one is blind until outcomes have been seen."""
        if not _is_statement(row):
            return row
        now = self._read(row)
        before = self._before.get((row.section, row.key))
        if before and before.meaning == now.meaning:
            return _marked(row, before.blind)
        if self._seen or now.blind is False or (isinstance(now, Rule) and now.suggested):
            return _marked(row, False)
        return _marked(row, before.blind if before else True)

    def imported(self, row: Row) -> Row:
        """A row of a whole definition. Its word is taken, until the study has shown outcomes."""
        if not _is_statement(row) or not self._seen:
            return row
        now = self._read(row)
        for before in self._before.values():
            if before.meaning == now.meaning:
                return _marked(row, before.blind)
        is_changed = (row.section, row.key) in self._before
        return _marked(row, False if is_changed or now.blind is False else None)

    def _read(self, row: Row) -> Statement:
        return parse_statement(self._kind, row.section, row.value)


def _is_statement(row: Row) -> bool:
    return row.section in STATEMENT_SECTIONS


def _marked(row: Row, blind: bool | None) -> Row:
    return Row(row.section, row.key, row.value | {"blind": blind}).without_unset()
