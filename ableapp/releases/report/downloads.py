"""Numbering a report's tables and figures, and packing each into its own download link.

The CSV is made from the table as it is shown, so it can hold nothing that the report withholds.
"""

import re
from html import unescape
from itertools import count

import pandas as pd
from django.utils.html import format_html

from ableapp.files import write_csv
from ableapp.web.responses import data_url

_TABLE = re.compile(r'<table\b(?! class="lookup").*?</table>', re.DOTALL)  # a model's share one download
_CAPTION = re.compile(r"<caption\b[^>]*>\s*(?:Table \d+\. )?")
_FIGURE_CAPTION = re.compile(r"<figcaption>\s*<strong>")
_ROW = re.compile(r"<tr\b.*?</tr>", re.DOTALL)
_CELL = re.compile(r'<t[hd]\b(?:[^>]*?colspan="(\d+)")?[^>]*>(.*?)</t[hd]>', re.DOTALL)
_TAG = re.compile(r"<[^>]*>")
_RANGE = re.compile(r"(?<=\d)–(?=\d)")
_SMALL = re.compile(r"<small\b[^>]*>(.*?)</small>", re.DOTALL)


def _words(cell: str) -> str:
    return " ".join(unescape(_TAG.sub("", _SMALL.sub(r" (\1)", cell))).split())


def _texts(row: str) -> list[str]:
    """A cell that spans several columns is followed by blanks."""
    texts = []
    for span, cell in _CELL.findall(row):
        texts += [_words(cell)] + [""] * (int(span or 1) - 1)
    return texts


def as_csv(table: str) -> bytes:
    header, *rows = map(_texts, _ROW.findall(table))
    return write_csv(pd.DataFrame(rows, columns=header, dtype="str"))


def with_downloads(page: str) -> str:
    """Users' text is escaped in the page, so every tag found here is one of the templates' own."""
    tables = count(1)
    figures = count(1)

    def numbered(found: re.Match[str]) -> str:
        number = next(tables)
        url = data_url(as_csv(found[0]), "text/csv")
        link = '<p class="save no-print"><a download="table-{0}.csv" href="{1}">Table {0} as CSV</a></p>'
        table = _CAPTION.sub(f"<caption>Table {number}. ", found[0], count=1)
        return _RANGE.sub("–&NoBreak;", table) + format_html(link, number, url)

    page = _TABLE.sub(numbered, page)
    return _FIGURE_CAPTION.sub(lambda tags: f"{tags[0]}Figure {next(figures)}. ", page)
