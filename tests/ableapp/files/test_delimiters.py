import pytest

from ableapp.files import read_table


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("weight;height\n70,5;1,82\n81,0;1,75\n", ["81,0", "1,75"]),
        ("weight, kg;age\n70,5;61\n81,0;47\n", ["81,0", "47"]),
        ("Export, May\nweight;age\n70,5;61\n81,0;47\n", ["81,0", "47"]),
        ("id,codes\n1,2;3\n2,4;5\n", ["2", "4;5"]),
        ("id,drugs\n1,a|b|c\n2,d|e|f\n", ["2", "d|e|f"]),
        ("note\tage\nwell, home, alone\t61\nill, ward, fever\t47\n", ["ill, ward, fever", "47"]),
        ('note,age\n"a;b;c",61\n"d;e;f",47\n', ["d;e;f", "47"]),
    ],
)
def test_a_sign_inside_the_cells_is_not_taken_for_the_delimiter(tmp_path, text, last_row):
    path = tmp_path / "table.csv"
    path.write_text(text)
    assert read_table(path).cells.iloc[-1].tolist() == last_row
