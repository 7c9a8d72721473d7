"""From a model and the cases that it was fitted on to its portrait."""

from learners.estimators.columns import is_ordered
from learners.estimators.one_thread import on_one_thread
from learners.portrait.axes import level_counts
from learners.portrait.effects import Effects
from learners.portrait.parts import parts_of
from learners.portrait.reference import sample_for
from learners.portrait.specification import specify
from learners.portrait.values import Effect, Portrait
from learners.progress import Progress
from learners.training.calibration import calibrate
from learners.training.cases import Cases
from learners.training.crossval import CrossValidation, arms_of
from learners.training.model import Model
from learners.training.settings import Settings

MOST_EFFECTS = 200
TOO_WIDE = "This model has too many variables for intervals to be worked out, so none are given."


@on_one_thread()
def portray(cases: Cases, settings: Settings, progress: Progress | None = None) -> Portrait:
    """Of the model that learns from all these cases, with all their variables and advice."""
    arm = arms_of(cases)[-1]
    model = CrossValidation(cases, settings, [arm]).fit_all(progress)[arm]
    columns = {name: cases.table[name] for name in model.variables}
    counts = {name: level_counts(column) for name, column in columns.items() if not is_ordered(column)}
    unseen = {name: [level for level, held in levels.items() if not held] for name, levels in counts.items()}
    effects: tuple[Effect, ...] = ()
    parts = 0
    notes = [model.note] if model.is_flat else []
    if tables := model.scorer.tables():
        sample = sample_for(model, cases)
        found = Effects(tables.times(_to_log_odds(model, sample)), cases, sample)
        weighed = sorted(map(found.weighed, parts_of(model)), key=lambda one: -one.importance)
        effects = tuple(map(found.of, weighed[:MOST_EFFECTS]))
        parts = len(weighed)
        if not found.posterior:
            notes.append(TOO_WIDE)
    return Portrait(
        cases=len(cases),
        effects=effects,
        parts=parts,
        specification=specify(model, unseen),
        level_counts=counts,
        note=" ".join(notes),
    )


def _to_log_odds(model: Model, sample: Cases) -> float:
    """The factor for its margins. Those of a reweighted SVM were never calibrated, so here they are."""
    if model.unit == "log-odds":
        return model.calibration.slope
    return calibrate(model.scorer.margin(sample.findings)[None], sample.y)[0].slope
