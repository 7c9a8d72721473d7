"""Questions to the knowledge base about a study's records, and the proofs of their answers."""

from dataclasses import dataclass

from ableapp.monitoring import records, words
from ableapp.monitoring.records import MonitoringCases
from kb.effects.reasoner import Reasoner
from kb.levels import abstract
from kb.logic import KnowledgeBase, Proof, Source
from kb.logic.grammar import ANSWER, parse_question
from kb.logic.syntax import Value

SECONDS = 10  # someone is waiting at the page
SHOWN = 50


@dataclass(frozen=True)
class Answers:
    count: int
    columns: list[str]
    rows: list[list[Value]]  # the first few
    proved: int  # a position among them
    proofs: list[Proof]  # of each premise of that answer, if there is one


def ask(cases: MonitoringCases, question: str, prove: int = 0) -> Answers:
    draft = cases.draft
    loaded = records.records_of(cases)
    settings = records.settings_of(draft)
    levels = cases.remember("level changes", settings, lambda: abstract(loaded, settings).changes, keep=1)
    reasoner = Reasoner(draft.knowledge, records.interventions_of(cases), loaded.stays, loaded, levels)
    answers = reasoner.query(question, SECONDS)
    rows = answers.head(SHOWN).astype(object).to_numpy().tolist()
    premises = _premises(reasoner, question, rows[prove]) if prove < len(rows) else ()
    labels = words.vital_labels(draft)
    proofs = [words.proof_in_words(premise, labels) for premise in premises]
    return Answers(len(answers), list(answers.columns), rows, prove, proofs)


def _premises(reasoner: Reasoner, question: str, answer: list[Value]) -> tuple[Proof, ...]:
    base = KnowledgeBase([*reasoner.base.texts, parse_question(Source(question))])
    with base.open(reasoner.inputs.tables(base.needs([ANSWER])), seconds=SECONDS) as inference:
        return inference.proof(ANSWER, answer).premises
