"""SPSS and Stata. Cells keep their codes, and value labels go to the dictionary."""

from typing import Literal

import pandas as pd

from ableapp.files.conventions import typed_decimal
from ableapp.files.isolation import read_natively
from ableapp.files.table import Table, check_size, column_names, frame_of
from kb.dictionary import Variable


def read_labelled(data: bytes, kind: Literal["SPSS", "Stata"], max_rows: int) -> Table:
    unpacked = len(data) * (20 if data.startswith(b"$FL3") else 1)  # $FL3 is SPSS's zipped form
    found = read_natively(kind, data, unpacked, max_rows)
    rows, columns = found["shape"]
    check_size(rows, columns, max_rows)
    notes: list[str] = []
    names = column_names(found["names"], notes)
    table = Table(frame_of(found["columns"], names), notes=notes)
    for name, label, codes in zip(names, found["labels"], found["codes"], strict=True):
        named = {
            code: str(meaning).strip() for code, meaning in codes.items() if code and str(meaning).strip()
        }
        table.variables[name] = _variable(table.cells[name], label, named)
    return table


def _variable(cells: pd.Series, label: str, codes: dict[str, str]) -> Variable:
    values = pd.Series(cells.unique(), dtype="str")
    values = values[values != ""]
    is_labelled = values.isin(codes)
    are_numbers = pd.to_numeric(values, errors="coerce").notna().all()
    if codes and (is_labelled.sum() >= 2 * (~is_labelled).sum() or not are_numbers):
        return Variable(label=label, type="category", codes=codes)
    # A measurement or a scale with a few labelled values, such as 999 for "unknown". Each is asked about.
    return Variable(label=label, labelled=codes, decimal=typed_decimal(values))
