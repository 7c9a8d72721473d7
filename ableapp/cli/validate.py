"""`able validate`: a study file's final model, tried on another table, with no server or database."""

import argparse
import json
from pathlib import Path

from kb.errors import Refusal

SAME_IDS = {"same": True, "other": False, None: None}


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)
    _check_export(options)
    # Imported here, so that --help and a mistyped option are answered at once.
    from ableapp.cli.evaluate import read_study_tables, table_paths
    from learners.definition import load_study_file
    from learners.definition.prediction import PredictionDefinition
    from learners.overlap.evidence import IdsInDoubt
    from learners.prediction.exporting import model_file
    from learners.prediction.text import describe_validation
    from learners.prediction.validation import validate_on_table

    study = load_study_file(options.study)
    if not isinstance(study.definition, PredictionDefinition):
        raise Refusal("This command validates prediction studies.", "Use `able evaluate --open-sealed`.")
    folder = options.study.parent
    development = read_study_tables(study, folder, table_paths(study, folder, [], ("cases",)))["cases"]
    new = read_study_tables(study, folder, {"cases": options.file})["cases"]
    definition = study.definition.with_declared(development.variables)
    try:
        validated = validate_on_table(
            development.cells, new.cells, definition, same_ids=SAME_IDS[options.ids]
        )
    except IdsInDoubt as doubt:
        raise IdsInDoubt(doubt.evidence, "Add `--ids same` or `--ids other`.") from None
    if options.export:
        content = model_file(
            development.cells, definition, validated, options.intended_use, options.recalibrate
        )
        options.export.write_bytes(content)
    summary = validated.summary
    print(json.dumps(summary.to_data(), allow_nan=False) if options.json else describe_validation(summary))


def _check_export(options: argparse.Namespace) -> None:
    if not options.export:
        if options.recalibrate or options.intended_use:
            raise Refusal("No file is named for the model.", "Add `--export MODEL.json`.")
        return
    if not options.intended_use.strip():
        raise Refusal("An exported model must say who may use it, for whom.", "Add `--intended-use TEXT`.")
    if options.export.exists():
        raise Refusal(f'Writing the model would overwrite "{options.export}".', "Choose another name.")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="able validate", description="Try a study's model on new patients.")
    parser.add_argument("study", type=Path, metavar="STUDY.toml")
    parser.add_argument("file", type=Path, metavar="FILE", help="other patients, laid out as the study's are")
    parser.add_argument(
        "--ids", choices=("same", "other"), help="whether its ids are the same hospital's, or another's"
    )
    parser.add_argument("--json", action="store_true", help="print all results as JSON")
    parser.add_argument("--export", type=Path, metavar="MODEL.json", help="write the model, for able score")
    parser.add_argument("--intended-use", default="", metavar="TEXT", help="who may use it, and for whom")
    parser.add_argument(
        "--recalibrate", choices=("intercept", "slope"), help="fit the exported risks to these patients"
    )
    return parser
