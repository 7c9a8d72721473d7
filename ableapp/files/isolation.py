"""Running `native.py`, whose crash is a refusal and not the end of the server."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

from ableapp.files.native import Contents, Request
from kb import limits
from kb.errors import Refusal

_BASE_MEMORY = 512 * 2**20
_MEMORY_PER_BYTE = 80  # a one-byte Stata value becomes a Python object, a text and its JSON
_BASE_SECONDS = 60


def read_natively(
    kind: Literal["Excel", "SPSS", "Stata"],
    data: bytes,
    unpacked: int,
    max_rows: int,
    sheet: str | None = None,
) -> Contents:
    memory = min(_BASE_MEMORY + _MEMORY_PER_BYTE * unpacked, 2 * limits.UNPACKED_BYTES)
    request = Request(kind=kind, sheet=sheet, max_rows=max_rows, max_columns=limits.COLUMNS, memory=memory)
    try:
        done = subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("native.py"), json.dumps(request)],
            input=data,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a library's complaint may quote cells
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread's buffer counts against the cap
            timeout=_BASE_SECONDS + 2 * unpacked / 2**20,
            check=True,
        )
        return json.loads(done.stdout)
    except (subprocess.SubprocessError, json.JSONDecodeError):
        far_cell = ", is no workbook, or has cells far outside its table" if kind == "Excel" else ""
        raise Refusal(
            f"This {kind} file is damaged or was cut short{far_cell}.", "Save the table again, or as CSV."
        ) from None
