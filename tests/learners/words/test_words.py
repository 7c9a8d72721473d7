import numpy as np
import pytest

from learners.metrics.confusion import classification
from learners.metrics.patients import Patients
from learners.words.grammar import plural, with_article
from learners.words.study import StudyWords


def matrix(missed, spared):
    """Of 10 events and 50 non-events."""
    act = np.append(np.arange(10) >= missed, np.arange(50) >= spared)
    return classification(np.arange(60) < 10, act, Patients(None, 60))


def headline(baseline):
    words = StudyWords(event="malignant", non_event="benign", action="biopsy")
    model = matrix(missed=0, spared=12)
    return words.headline(model, model.intervals.sensitivity, baseline)


def test_the_headline_puts_misses_first():
    assert headline(matrix(missed=0, spared=0)) == (
        "Misses 0 of 10 malignant cases (the true rate could be up to 31%) "
        "and spares 12 of 50 benign cases a biopsy."
    )


def test_the_headline_takes_no_credit_for_what_current_practice_does():
    assert headline(matrix(missed=1, spared=20)).endswith("; current practice misses 1 and spares 20.")


@pytest.mark.parametrize(
    "phrase", ["an angiography", "an MRI", "a CT", "a urine test", "an ultrasound", "a scan"]
)
def test_articles(phrase):
    assert with_article(phrase.split(" ", 1)[1]) == with_article(phrase) == phrase


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("a biopsy", "biopsies"),
        ("an X-ray", "X-rays"),
        ("a bypass", "bypasses"),
        ("a paracentesis", "paracenteses"),
        ("an admission to intensive care", "admissions to intensive care"),
        ("antibiotics", "antibiotics"),
    ],
)
def test_one_and_many(one, many):
    assert plural(one) == many
    assert with_article(one.removeprefix("a ").removeprefix("an ")) == one
