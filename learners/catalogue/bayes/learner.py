"""Naive Bayes. Its log-odds are a sum over columns, so one pass gives every arm and every inner model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from learners.catalogue.bayes.advice import LearntPieces, SoleVariable, StatedPieces, as_in_weka
from learners.catalogue.bayes.scorer import AdviceEvidence, BayesScorer
from learners.estimators.columns import Coded
from learners.estimators.naive_bayes_columns import Stack, stacked
from learners.estimators.naive_bayes_counts import Fold, Groups
from learners.estimators.naive_bayes_evidence import Evidence
from learners.training.advice import Piece
from learners.training.cases import Cases
from learners.training.folds import inner_split
from learners.training.learner import Learner, Method
from learners.training.scorer import Scorer, Stored
from learners.training.settings import Settings
from learners.training.trainer import ARMS, CALIBRATION_CASES, Sources, Tick, Trained, TrainingFold

INNER_FOLDS = 5
_TRUTHS = np.array(["false", "true"], object)


class NaiveBayesLearner(Learner):
    name = "naive_bayes"
    title = "Naive Bayes"
    about = "Naive Bayes: adds up the evidence of each finding, as if they were unrelated."

    def fit(self, cases: Cases, settings: Settings) -> Scorer:
        trainer = BayesTrainer(cases, settings)
        return trainer.learn(Fold(cases.y, cases.weight, trainer.weighting)).scorer(ARMS["data_rules"])

    def trainer(self, cases: Cases, settings: Settings, tick: Tick) -> "BayesTrainer":
        return BayesTrainer(cases, settings)

    def read_scorer(self, data: Stored) -> Scorer:
        return BayesScorer.from_data(data)

    def method(self, settings: Settings) -> Method:
        how = "numbers cut at the training fold's quantiles and rare levels pooled"
        advice = (
            "Each piece of advice started from its stated odds ratio, which the cases could correct but not "
            "reverse. Advice on a single predictor added only what that predictor's own evidence lacked."
        )
        if settings.reweights:
            how = "a normal curve for each number and one added to each count"
            advice = (
                "Each rule was one more predictor that is true, false or unknown, whatever direction its "
                "author had stated. A trend on a single predictor added nothing to that predictor's curve; "
                "any other started from its stated odds ratio, which the cases could correct."
            )
        return Method(
            model=f"The learner was Naive Bayes, with {how}.",
            advice=advice,
            missing_values="A missing predictor added no evidence; nothing was imputed.",
        )


@dataclass(frozen=True)
class LearntVariables:
    evidence: dict[str, Evidence]
    added: np.ndarray  # by all of them, to the log-odds of each case that a fold asked about
    groups: list[Groups | None]  # for each stack, if a piece of advice needs them


@dataclass(frozen=True)
class LearntAdvice:
    """Advice counts in full in the arm without variables. Beside them, it may add less."""

    alone: tuple[AdviceEvidence, ...]
    beside_variables: tuple[AdviceEvidence, ...]
    added_alone: np.ndarray  # by all the pieces
    added_beside_variables: list[np.ndarray]  # by each piece


@dataclass(frozen=True)
class LearntFold:
    """What a fold's models have learnt, and the terms of the log-odds of each case that it asked about."""

    prior: float
    from_prior: np.ndarray
    variables: LearntVariables
    advice: LearntAdvice

    def scorer(self, sources: Sources) -> BayesScorer:
        if not sources.variables:
            return BayesScorer(self.prior, {}, self.advice.alone)
        advice = self.advice.beside_variables if sources.advice else ()
        return BayesScorer(self.prior, self.variables.evidence, advice)

    def margins(self, arms: Sequence[str], *, without_each_piece: bool) -> np.ndarray:
        """A row for each arm, and then, if they are wanted, one for `data_rules` without each piece."""
        from_pieces = self.advice.added_beside_variables if without_each_piece else []
        margins = np.empty((len(arms) + len(from_pieces), len(self.from_prior)))
        for row, arm in enumerate(arms):
            margins[row] = self._of_arm(ARMS[arm])
        _sum_without_each(self._of_arm(ARMS["data"]), from_pieces, out=margins[len(arms) :])
        return margins

    def _of_arm(self, sources: Sources) -> np.ndarray:
        if not sources.variables:
            return self.from_prior + self.advice.added_alone
        from_advice = sum(self.advice.added_beside_variables) if sources.advice else 0
        return self.from_prior + self.variables.added + from_advice


class BayesTrainer:
    """Counts each column once, for all folds."""

    def __init__(self, cases: Cases, settings: Settings):
        self.cases = cases
        self.weighting = settings.weighting if settings.reweights else None
        self.variables = self._stacked({at: cases.coded(name) for at, name in enumerate(cases.variables)})
        rules, trends = {}, {}
        for place, (piece, values) in enumerate(zip(cases.advice, cases.advice_values, strict=True)):
            if piece.is_trend:
                trends[place] = Coded.of_numbers(values)
            else:
                rules[place] = Coded.from_codes(values, _TRUTHS)
        self.advice = self._stacked(rules) + self._stacked(trends)
        self.sole_variables = {
            place: self._sole(cases.advice[place], codes, missing=stack.width - 1)
            for stack in self.advice
            for place, codes in zip(stack.places, stack.codes, strict=True)
        }

    def _stacked(self, columns: dict[int, Coded]) -> list[Stack]:
        return list(stacked(columns, self.cases.y, self.cases.weight))

    def _sole(self, piece: Piece, codes: np.ndarray, missing: int) -> SoleVariable | None:
        if not (name := piece.sole_variable(self.cases.variables, self.cases.dictionary)):
            return None
        place = self.cases.variables.index(name)
        at, stack = next((at, stack) for at, stack in enumerate(self.variables) if place in stack.places)
        row = stack.places.index(place)
        piece_code = np.full(stack.width, missing, codes.dtype)
        piece_code[stack.codes[row]] = codes
        return SoleVariable(at, row, piece_code)

    def train(self, fold: TrainingFold) -> Trained:
        cases = self.cases
        is_calibrated = self.weighting is None
        enough = CALIBRATION_CASES if is_calibrated else 0
        inner = inner_split(fold.train, cases.y, cases.patient, INNER_FOLDS, enough)
        # Without calibration, inner scores serve only to pick the threshold for a sensitivity.
        scored = np.flatnonzero(cases.y[inner.rows] | is_calibrated)
        models = Fold(cases.y, cases.weight, self.weighting, fold.held, inner.rows, inner.part, scored)
        learnt = self.learn(models)

        scorers: list[Scorer] = [learnt.scorer(ARMS[arm]) for arm in fold.arms]
        margins = learnt.margins(fold.arms, without_each_piece=fold.without_each_piece)
        of_held, of_inner, own = np.split(margins, [len(fold.held), len(fold.held) + len(scored)], axis=1)
        return Trained(scorers, of_held, of_inner, cases.y[inner.rows[scored]], own)

    def learn(self, fold: Fold) -> LearntFold:
        priors = fold.prior()
        variables = self._learn_variables(fold)
        advice = self._learn_advice(fold, variables.groups)
        return LearntFold(float(priors[0]), priors[fold.asked_model], variables, advice)

    def _learn_variables(self, fold: Fold) -> LearntVariables:
        advised = {variable.stack for variable in self.sole_variables.values() if variable}
        evidence: dict[int, Evidence] = {}
        added = np.zeros(len(fold.asked))
        groups = []
        for at, stack in enumerate(self.variables):
            learnt = fold.learn(stack)
            evidence.update(zip(stack.places, learnt.evidence, strict=True))
            added += learnt.added.sum(axis=0)
            groups.append(learnt.groups if at in advised else None)
        by_name = {name: evidence[place] for place, name in enumerate(self.cases.variables)}
        return LearntVariables(by_name, added, groups)

    def _learn_advice(self, fold: Fold, groups: list[Groups | None]) -> LearntAdvice:
        evidence_alone: dict[int, AdviceEvidence] = {}
        evidence_beside: dict[int, AdviceEvidence] = {}
        added_alone = np.zeros(len(fold.asked))
        added_beside: dict[int, np.ndarray] = {}
        for stack in self.advice:
            alone, beside = self._alone_and_beside(stack, fold, groups)
            evidence_alone.update(zip(stack.places, alone.evidence, strict=True))
            evidence_beside.update(zip(stack.places, beside.evidence, strict=True))
            added_alone += alone.added.sum(axis=0)
            added_beside.update(zip(stack.places, beside.added, strict=True))
        places = range(len(self.cases.advice))
        return LearntAdvice(
            alone=tuple(evidence_alone[place] for place in places),
            beside_variables=tuple(evidence_beside[place] for place in places),
            added_alone=added_alone,
            added_beside_variables=[added_beside[place] for place in places],
        )

    def _alone_and_beside(
        self, stack: Stack, fold: Fold, groups: list[Groups | None]
    ) -> tuple[LearntPieces, LearntPieces]:
        pieces = [self.cases.advice[place] for place in stack.places]
        if self.weighting and not pieces[0].is_trend:
            alone = as_in_weka(stack, fold)
            return alone, alone
        stated = StatedPieces(pieces, stack, fold)
        alone = stated.alone()
        variables = [self.sole_variables[place] for place in stack.places]
        return alone, stated.beside(variables, groups) if any(variables) else alone


def _sum_without_each(start: np.ndarray, terms: Sequence[np.ndarray], out: np.ndarray) -> None:
    """Subtracting a term from the total would leave its rounding, to break ties between equal cases."""
    before = start.copy()
    for row, term in zip(out, terms, strict=True):
        row[:] = before
        before += term
    after = np.zeros_like(start)
    for row, term in zip(out[::-1], terms[::-1], strict=True):
        row += after
        after += term
