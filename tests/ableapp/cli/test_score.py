from pathlib import Path

import pandas as pd
import pytest

from ableapp.cli.score import main
from kb.errors import Refusal
from learners.released import freeze, write_model_file
from tests import factories

ABOUT = {"study": "Masses", "release": 1, "intended_use": "Research.", "validation": "Not validated."}


@pytest.fixture
def files(tmp_path):
    model, patients = tmp_path / "model.json", tmp_path / "new.csv"
    model.write_bytes(write_model_file(freeze(factories.masses(), factories.definition()).to_data(), ABOUT))
    patients.write_text("id;age;size;margin\n007;50;30.000;spiculated\n008;61;12.000;\n")
    return [str(model), str(patients)]


def test_a_question_about_the_file_names_the_option_that_answers_it(files, tmp_path, capsys):
    with pytest.raises(Refusal, match="--reading 'decimal = "):
        main(files)
    main([*files, "--reading", 'decimal = "."', "--out", str(tmp_path / "out.csv")])
    answers = pd.read_csv(tmp_path / "out.csv", dtype=str, index_col="id")["recommendation"]
    assert answers.to_dict() == {"007": "biopsy", "008": "follow current practice"}
    assert "Not scored, 1 of 2: “margin” is required" in capsys.readouterr().err


def test_swapped_dates_are_asked_about_only_in_a_column_that_the_model_reads(files, tmp_path):
    Path(files[1]).write_text("age,size,margin,seen\n50,30,spiculated,2021-03-07\n61,12,,25/01/2021\n")
    out = ["--out", str(tmp_path / "out.csv")]
    main([*files, *out])
    cells = factories.masses().assign(seen=lambda cells: ["2021-01-01", "2021-12-01"] * (len(cells) // 2))
    model = freeze(cells, factories.definition(variables=["age", "size", "margin", "seen"]))
    Path(files[0]).write_bytes(write_model_file(model.to_data(), ABOUT))
    with pytest.raises(Refusal, match=r"--reading 'swapped_dates\.seen = true'"):
        main(files)
    main([*files, *out, "--reading", "swapped_dates.seen = true"])
    assert pd.read_csv(out[1])["seen"][0] == "2021-07-03"


def test_slips_are_refused(files):
    with pytest.raises(Refusal, match="overwrite"):
        main([*files, "--out", files[1]])
    with pytest.raises(Refusal, match="not a model"):
        main(files[::-1])
    with pytest.raises(Refusal, match="double quotes"):
        main([*files, "--reading", "sheet = New"])
