"""The figures of each drug's models and advice, on patients whom the models never saw."""

from kb.frozen import Result
from learners.definition.monitoring import Way
from learners.metrics.estimates import Difference, Estimate
from learners.metrics.multiclass import Matrix, MatrixReport
from learners.metrics.rates import Rate, RateDifference
from learners.verdicts import AdviceVerdict, RuleVerdict

MOVES = ("up", "keep", "down")  # the order of a matrix's rows and columns


class Unlearned(Result):
    """A task that could not be learned for a drug. Its figures are empty."""

    n: int
    too_few: str  # why not
    accuracy: None = None
    auc: None = None
    matrix: None = None
    same_effects: None = None


class Rival(Result):
    """Another way to answer, on the same minutes as the model."""

    accuracy: float
    interval: Rate
    matrix: Matrix
    opposite: Rate | None
    kappa: Estimate
    gain: RateDifference  # the model's accuracy less this one's


class DirectionRival(Rival):
    auc: float | None
    auc_interval: Estimate
    auc_gain: Difference  # the model's AUC less this one's


class DirectionFigures(MatrixReport):
    """Up or down, given that a running infusion changed: the paper's Figure 4."""

    data: DirectionRival | None  # the model without advice, if the drug has any
    pressure: DirectionRival
    protocol: DirectionRival | None = None
    patients: int
    too_few: None
    auc: float | None
    auc_interval: Estimate


class Equivalence(Result):
    """How often a recommendation has the same expected effects as the doctor's: the paper's Figure 8."""

    same_pressure: Rate
    same_heart_rate: Rate
    same_effects: Rate
    same_behaviour: Rate
    assessable: int
    not_assessable: int
    doctor_kept: Rate  # there, always saying "keep" has the same effects too


class InterventionFigures(MatrixReport):
    """Up, keep or down, at the minutes when any drug changed: the paper's Figure 5."""

    data: Rival | None
    pressure: Rival
    protocol: Rival | None = None
    patients: int
    too_few: None
    same_effects: int | None
    equivalence: Equivalence


class AlertFigures(Result):
    """How often the bedside would speak, at one look an hour, and how often a doctor then did the same."""

    hours: int
    no_recommendation: int
    conflicts: int
    recommendations: int
    per_bed_hour: float
    doctors_per_bed_hour: float
    times_doctors: float | None
    hours_advised: Rate
    hours_acted: Rate
    followed: Rate
    foreseen: Rate
    chance: float | None  # the share foreseen by as much advice, given at random while the drug runs or not
    plain_chance: float | None  # the same, at any hour
    gain: Difference | None  # the share foreseen less `chance`
    beats_chance: bool


class BedsideFigures(AlertFigures):
    """For all learned drugs together."""

    by_drug: dict[str, AlertFigures]


class UsualDosing(Result):
    step: float | None
    start: float | None
    maximum: float | None
    unit: str


class TimingVerdict(RuleVerdict):
    """Whether the doctors did as a rule says more often when it held, at any minute with an intervention."""

    drug: str
    dose: Way


class DosingVerdict(AdviceVerdict):
    """What the changes of a running infusion say of a piece of advice."""

    drug: str
    dose: Way
    weight: float | None  # in the direction model, averaged over the folds
    against_direction: bool
    when_to_intervene: TimingVerdict
