"""A spreadsheet that expects the month first turns 03/07 into 7 March, and leaves 25/01 as text."""

import pandas as pd

from ableapp.files.options import ReadOptions
from ableapp.files.table import Table
from kb.doubts import Answer, Question

_TYPED = r"(\d{4})-(\d\d)-(\d\d)((?:[ T].*)?)"
_LEFT_AS_TEXT = r"(?:(?:1[3-9]|[23]\d)[-/.]\d\d?|\d\d?[-/.](?:1[3-9]|[23]\d))[-/.](?:\d\d){1,2}(?: .*)?"
_ANY_WRITTEN = r"\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}(?: .*)?"
_SAMPLE = 200


def settle_swapped_dates(table: Table, options: ReadOptions) -> None:
    """Ask about each column that bears the mark of this, or mend it if that was the answer."""
    sample = table.cells.iloc[:: max(1, len(table.cells) // _SAMPLE)].stack()
    for name in sample[sample.str.fullmatch(_LEFT_AS_TEXT)].index.unique(1) if len(sample) else ():
        cells = table.cells[name].str.strip()
        if options.swapped_dates.get(name) is False or not _bears_the_mark(cells):
            continue
        swapped = cells.str.replace(f"^{_TYPED}$", r"\1-\3-\2\4", regex=True)
        if name in options.swapped_dates:
            table.cells[name] = swapped
            table.notes.append(f'In "{name}", the day and month of real dates were swapped back.')
        else:
            table.questions.append(_question(name, cells[cells != swapped], swapped[cells != swapped]))


def _bears_the_mark(cells: pd.Series) -> bool:
    """Every real date has a day up to 12, and every date that stayed text has one above."""
    typed = cells[cells.str.fullmatch(_TYPED)]
    written = cells[cells.str.fullmatch(_ANY_WRITTEN)]
    days = typed.str.slice(8, 10)
    could_differ = days != typed.str.slice(5, 7)
    return bool(could_differ.any() and (days <= "12").all() and written.str.fullmatch(_LEFT_AS_TEXT).all())


def _question(name: str, stored: pd.Series, meant: pd.Series) -> Question:
    text = (
        f'In "{name}", every real date has a day of 12 or less, and the others are text. '
        "A spreadsheet that expects the other order leaves that behind. Has it swapped day and month?"
    )
    answers = (
        Answer("swap them back", {"swapped_dates": {name: True}}),
        Answer("they are right", {"swapped_dates": {name: False}}),
    )
    shown = tuple((old, f"would become {new}") for old, new in zip(stored[:3], meant[:3], strict=True))
    return Question("swapped_dates", text, answers, shown, column=name)
