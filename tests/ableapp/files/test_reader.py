import contextlib
import gzip
import io
import struct
import tracemalloc
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ableapp.files import ReadOptions, read_table
from kb import limits
from kb.dictionary import infer_dictionary, typed_table
from kb.dictionary.profile import profile_column
from kb.errors import Refusal

CSV = b"id,age,side\n" + b"".join(b'A%d,%d,"left, upper"\n' % (i, 40 + i) for i in range(9))
ARFF = b"@relation r\n@attribute 'the side' {left,'far right'}\n@attribute age real\n@data\n"
FRAME = pd.read_csv(io.BytesIO(CSV))


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (tmp_path / "t").write_bytes(data)
        return read_table(tmp_path / "t", name="cases.csv", options=ReadOptions(**options))

    return read


def zipped(name, *blocks):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive, archive.open(name, "w") as member:
        for block in blocks:
            member.write(block)
    return packed.getvalue()


def workbook(rows, merged=(), **cells):
    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for span in merged:
        book.active.merge_cells(span)
    book.save(packed)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\n,,\n \n", "is empty"),
        (CSV + b"A9,5", "ends in the middle of row 11"),
        (CSV + b'A9,50,"left', "quotation mark on line 11"),
        (CSV.replace(b'A3,43,"left, upper"', b'A3,43,"left'), "quotation mark on line 5"),
        (CSV + b"\nA9,5,5,left\n" + CSV[12:], "Row 12 has 4 cells where 3 are expected"),
        (b"age,side\n" + CSV[12:], "3 cells where 2 are expected"),
        (gzip.compress(CSV)[:-12], "gzip file is damaged"),
        (zipped("a.csv", CSV)[:-30], "damaged or was cut short"),
        (workbook([["a"], [1]])[:-200], "damaged or was cut short"),
        (FRAME.to_parquet()[:-20], "Parquet file is damaged"),
        (b"$FL2@(#) SPSS DATA FILE", "SPSS file is damaged"),
        (b"%PDF-1.7", "PDF"),
        (b"<html><table>", "web page"),
        (CSV.decode().encode("utf-16-le"), "unknown encoding"),
        (ARFF + b"left\n", "Line 5 .* 1 values where 2"),
        (ARFF + b"left,3,{2}\n", "weight"),
        (ARFF[:-6], "no @data"),
        (b",".join(b"c%d" % i for i in range(limits.COLUMNS + 1)), "more than 2,000 columns"),
        (b"a," * 1999 + b"a" + b"\n" * 100_000, "Most lines"),
        (workbook([["a"], [1]], XFD1048576=1), "far outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(read, data, cause):
    with pytest.raises(Refusal, match=f"^cases.csv: .*{cause}"):
        read(data)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_statistics_file_cut_short_is_not_read_as_a_shorter_table(read, tmp_path, write):
    write(pd.concat([FRAME] * 50), tmp_path / "whole")
    with pytest.raises(Refusal, match="cut short"):
        read((tmp_path / "whole").read_bytes()[:-2000])


def test_limits_on_rows_and_bytes(tmp_path, monkeypatch):
    (path := tmp_path / "t").write_bytes(CSV)
    assert len(read_table(path, max_rows=9).cells) == 9
    with pytest.raises(Refusal, match="more than 8 rows"):
        read_table(path, max_rows=8)
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(Refusal, match="larger than"):
        read_table(path)


@pytest.mark.parametrize("kind", ["gzip", "zip", "xlsx", "zip that lies", "xlsx that lies"])
def test_a_bomb_is_refused_without_being_held_in_memory(read, monkeypatch, kind):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**24)
    blocks = [b"0" * 2**20] * 40
    bomb = zipped("[Content_Types].xml" if "xlsx" in kind else "a.csv", *blocks)
    if kind == "gzip":
        bomb = gzip.compress(blocks[0]) * 40
    if "lies" in kind:
        bomb = bomb.replace(struct.pack("<I", 40 * 2**20), struct.pack("<I", 1000))
    read(CSV)  # so that imports are not counted
    tracemalloc.start()
    with pytest.raises(Refusal, match="damaged" if "lies" in kind else "too large"):
        read(bomb)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * 2**20


def test_progress_rises_to_the_end(tmp_path):
    (tmp_path / "t").write_bytes(CSV)
    seen = []
    read_table(tmp_path / "t", progress=lambda fraction, words: seen.append(fraction))
    assert seen == sorted(seen) and len(seen) > 2 and seen[-1] == 1


def test_every_copy_of_a_repeated_name_is_numbered(read):
    table = read(b"id,age,Age ,,age (1)\na,1,2,3,4\n")
    assert list(table.cells) == ["id", "age (2)", "Age (3)", "column_4", "age (1)"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    data = b'Title\n\nid,age,note\nA,1,"two\nlines"\n\nB,2,x\nC,3,y\nTotal,6,\n'
    [question] = read(data).questions
    assert question.answers[0].sets == {"skip_rows": [8]} and question.shown == (("Total", "6", ""),)
    kept = read(data, keep_rows=[8], skip_rows=[6])
    assert kept.cells["id"].tolist() == ["A", "C", "Total"] and kept.questions == []


def test_a_units_row_gives_the_units(read):
    table = read(CSV.replace(b"\n", b"\n,(years),\n", 1), units_row=2)
    assert (table.variables["age"].unit, len(table.cells)) == ("years", 9)


def test_a_table_of_words_without_a_header_is_asked_about(read):
    rows = b"left,benign\nright,benign\nleft,malignant\nleft,benign\n"
    assert [question.kind for question in read(rows).questions] == ["header"]
    assert read(b"side,result\n" + rows).cells.shape == (4, 2)


def test_points_among_semicolons_are_asked_about(read):
    data = b"id;platelets\nA;150.000\nB;98.500\nC;900\n"
    assert [question.kind for question in read(data).questions] == ["decimal"]
    table = read(data, decimal=",")
    assert typed_table(table.cells, table.variables)["platelets"].tolist() == [150_000, 98_500, 900]
    assert read(data.replace(b";", b",")).questions == []


def test_points_in_a_workbooks_text_are_asked_about_but_not_its_numbers(read):
    data = workbook([["platelets", "density"], ["150.000", 1.015], ["98.500", 1.025]])
    assert [question.kind for question in read(data).questions] == ["decimal"]
    table = read(data, decimal=",")
    typed = typed_table(table.cells, infer_dictionary(table.cells, table.variables))
    assert typed.to_numpy().tolist() == [[150_000, 1.015], [98_500, 1.025]]


def test_na_stays_a_level_in_a_file_that_has_blanks(read):
    assert read(b"drug,dose\nNA,1\nNA,NA\n,2\n").cells["drug"].tolist() == ["NA", "NA", ""]


def test_a_workbook_keeps_errors_merged_ids_and_zeros(read):
    rows = [["id", "size"], ["007", 0.1 + 0.2], [None, "#DIV/0!"], [123456789012345, 2]]
    cells = read(workbook(rows, merged=["A2:A3"])).cells
    assert cells.to_dict("list") == {"id": ["007", "007", "123456789012345"], "size": ["0.3", "#DIV/0!", "2"]}


def test_sparse_arff_means_zero_and_the_first_level(read):
    table = read(ARFF + b"{1 5}\n{0 'far right'} % remark\n?, 7\n")
    assert table.cells.to_dict("list") == {"the side": ["left", "far right", ""], "age": ["5", "0", "7"]}
    assert table.variables["the side"].levels == ("left", "far right")


def test_a_redcap_dictionary_gives_levels_checkboxes_and_identifiers(tmp_path):
    (tmp_path / "dictionary").write_text(
        "field_name,form,section,type,label,choices,note,check,min,max,identifier\n"
        "record_id,a,,text,Record,,,,,,\nsurname,a,,text,Surname,,,,,,y\n"
        'side,a,,radio,<b>Side</b>,"1, Left, upper | 2, Right",,,,,\nsign,a,,checkbox,Signs,"-1, Pain",,,,,\n'
    )
    (tmp_path / "raw").write_text("record_id,surname,side,sign____1\n1,X,1,0\n2,Y,2,1\n")
    (tmp_path / "labels").write_text(
        'Record,Surname,Side,Signs (choice=Pain)\n1,X,"Left, upper",\n2,Y,Right,Pain\n'
    )
    for name in ("raw", "labels"):
        table = read_table(tmp_path / name, redcap_dictionary=tmp_path / "dictionary")
        typed = typed_table(table.cells, table.variables)
        assert typed.to_numpy().tolist() == [
            ["1", "X", "Left, upper", "Unchecked"],
            ["2", "Y", "Right", "Checked"],
        ]
        assert table.identifying == ["surname"]


PIECES = [
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b'"',
    b"'",
    b" ",
    b"1",
    b"2,5",
    b"a",
    b"NA",
    b"Total",
    b"\xe9",
    b"{",
]
SEEDS = [
    b"",
    CSV,
    ARFF + b"left,1\n{1 2}\n",
    gzip.compress(CSV, mtime=0),
    zipped("a", CSV),
    FRAME.to_parquet(),
]
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 3), st.sampled_from(PIECES) | st.binary(max_size=3))


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.sampled_from(SEEDS), edits=st.lists(EDITS, max_size=12), header=st.none() | st.booleans())
def test_any_bytes_give_a_table_or_a_refusal(read, data, edits, header):
    for share, removed, inserted in edits:
        place = int(share * len(data))
        data = data[:place] + inserted + data[place + removed :]
    with contextlib.suppress(Refusal):
        table = read(data, header=header)
        assert table.cells.columns.is_unique and not table.cells.isna().any(axis=None)
        dictionary = infer_dictionary(table.cells, table.variables)
        assert all(profile_column(table.cells[name], dictionary[name], name) for name in table.cells)
        assert typed_table(table.cells, dictionary).shape == table.cells.shape


def test_a_long_table_keeps_its_order_round_titles_and_empty_rows(read):
    lines = [b"A%d,%d" % (i, i) for i in range(20_000)]
    lines[9000] += b",,"
    table = read(b"\n".join([b"Title", b"id,n", *lines[:500], b"", *lines[500:]]))
    assert table.cells["n"].tolist() == [str(i) for i in range(20_000)]
