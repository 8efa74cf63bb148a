import numpy as np
from pytest import approx

from ml.registry.comparison import Evaluation, Measure, Outcome, compare


def errors(values, **options):
    outcomes = [Outcome(value, 1, str(number), f"item {number}") for number, value in enumerate(values)]
    return Evaluation([Measure("Error", outcomes, lower_is_better=True, **options)], {})


def test_noise_is_seldom_called_better_and_a_real_gain_usually_is():
    random = np.random.default_rng(0)

    def called_better(gain):
        pairs = ((random.normal(1 - gain, 0.2, 60), random.normal(1, 0.2, 60)) for _ in range(60))
        return np.mean([compare(errors(ours), errors(theirs))["verdict"] == "better" for ours, theirs in pairs])

    assert called_better(0) < 0.1
    assert called_better(0.15) > 0.9


def test_labels_made_by_the_rival_or_too_few_items_prove_nothing():
    assert compare(errors([0] * 50, trusted=False), errors([1] * 50))["verdict"] == "unproven"
    assert compare(errors([0] * 3), errors([1] * 3))["verdict"] == "unproven"
    assert compare(errors([]), errors([]))["verdict"] == "unproven"


def test_a_gain_on_one_document_is_not_a_clear_one():
    def one_document(error):
        return Evaluation([Measure("Error", [Outcome(error, 1, "doc")] * 20, lower_is_better=True)], {})

    assert compare(one_document(0), one_document(1))["verdict"] == "unclear"


def test_f1_is_pooled_over_items_and_examples_go_both_ways():
    def f1(*counts):
        return Evaluation([Measure("F1", [Outcome(*pair, "doc", str(n)) for n, pair in enumerate(counts)])], {})

    result = compare(f1((8, 8), (0, 2), (2, 2)), f1((4, 6), (2, 2), (2, 2)))
    assert result["measures"][0]["candidate"]["value"] == approx(10 / 12)
    assert [(each["subject"], each["better"]) for each in result["examples"]] == [("0", True), ("1", False)]
