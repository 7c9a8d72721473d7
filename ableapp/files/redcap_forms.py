"""REDCap exports 0 for every box of a form, also where nobody ever opened the form."""

import re

from ableapp.files.table import Table

_UNTICKED = ("", "0", "Unchecked")
_NOT_BEGUN = ("", "0", "Incomplete")


def blank_unopened_forms(table: Table) -> None:
    """A form's columns end with its status. It was not opened if that is incomplete and all are empty."""
    cells = table.cells
    form: list[str] = []
    for name in cells.columns[1:]:  # the first is the record's id
        if not name.endswith("_complete"):
            form += [] if name.startswith("redcap_") else [name]
            continue
        boxes = [field for field in form if re.search(r".___\w", field)]
        others = [field for field in form if field not in boxes and not _is_automatic(field, table)]
        form = []
        if not boxes:
            continue
        unopened = cells[name].isin(_NOT_BEGUN) & (cells[others] == "").all(axis="columns")
        unopened &= cells[boxes].isin(_UNTICKED).all(axis="columns") & (cells[boxes] != "").any(
            axis="columns"
        )
        if unopened.any():
            cells.loc[unopened, boxes] = ""
            table.notes.append(
                f'Where nothing was entered on the form "{name.removesuffix("_complete")}", '
                'its boxes are read as missing and not as "no".'
            )


def _is_automatic(name: str, table: Table) -> bool:
    return name in table.calculated or name.endswith("_timestamp")
