import pytest

from learners.metrics.rates import exact_rate
from learners.prediction import headline
from learners.prediction.wording import plural, with_article


def summary(**baseline):
    arm = {"tp": 10, "fn": 0, "tn": 12, "fp": 38, "intervals": {"sensitivity": exact_rate(10, 10).to_data()}}
    words = {"event": "malignant", "non_event": "benign", "action": "biopsy"}
    return {"arm": "data", "words": words, "arms": {"data": arm, "baseline": baseline}}


def test_the_headline_puts_misses_first():
    assert headline(summary(fn=0, tn=0)) == (
        "Misses 0 of 10 malignant cases (the true rate could be up to 31%) "
        "and spares 12 of 50 benign cases a biopsy."
    )


def test_the_headline_takes_no_credit_for_what_current_practice_does():
    assert headline(summary(fn=1, tn=20)).endswith("; current practice misses 1 and spares 20.")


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
