"""noise_ceiling and held_out_score."""

import math
import time
from collections import Counter

import numpy as np
import pytest

import coincide as co


def sample(seed):
    rng = np.random.default_rng(seed)
    words = ["red", "red fox", "a red fox", "dog"]
    return [
        rng.choice(words, rng.integers(1, 8), p=rng.dirichlet([0.5] * 4)).tolist()
        for _ in range(60)
    ]


def ratings_of(items):
    rows = [(item, label) for item, labels in enumerate(items) for label in labels]
    columns = dict(zip(["item", "label"], zip(*rows, strict=True), strict=True))
    return co.Ratings.from_long(columns, rater=None)


def held_out(items, score):
    return np.mean(
        [
            np.mean([score(own, labels[:i] + labels[i + 1 :]) for i, own in enumerate(labels)])
            for labels in items
            if len(labels) > 1
        ]
    )


def against_majority(own, others):
    votes = Counter(others)
    leaders = [label for label in votes if votes[label] == max(votes.values())]
    return (own in leaders) / len(leaders)


def recall(prediction, reference):
    return len(set(prediction.split()) & set(reference.split())) / len(reference.split())


@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_equal_the_reference(seed):
    items = sample(seed)
    agreement = held_out(items, lambda own, others: others.count(own) / len(others))
    accuracy = held_out(items, against_majority)
    for ratings in (ratings_of(items), ratings_of(items).tally()):
        ceiling = co.noise_ceiling(ratings)
        assert (ceiling.agreement, ceiling.held_out_accuracy) == pytest.approx(
            (agreement, accuracy)
        )
        assert (ceiling.low, ceiling.high) == pytest.approx(
            (max(agreement, accuracy), agreement**0.5)
        )
        assert ceiling.n_items == sum(len(labels) > 1 for labels in items)
        assert "exchangeable" in repr(ceiling)


@pytest.mark.parametrize("n_raters", [2, 3, 4, 9])
def test_the_true_ceiling_lies_between_the_bounds(n_raters):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet([0.4] * 3, 40_000)
    ceiling = co.noise_ceiling(co.Ratings.from_counts(rng.multinomial(n_raters, chances)))
    assert ceiling.low < chances.max(axis=1).mean() < ceiling.high
    assert (ceiling.low > ceiling.agreement + 0.01) == (n_raters > 3)


def test_bounds_that_cross_meet():
    ceiling = co.noise_ceiling(co.Ratings.from_counts([[3, 1]] * 5))
    assert (ceiling.low, ceiling.high, ceiling.held_out_accuracy) == (0.5**0.5, 0.5**0.5, 0.75)
    low, high, _ = ceiling.confidence_interval()
    assert low < ceiling.low < high


@pytest.mark.parametrize(("reduce", "combine"), [("max", max), ("mean", np.mean)])
def test_a_metric_is_called_once_a_pair(reduce, combine):
    items, calls = sample(0), []

    def counted(*pair):
        calls.append(pair)
        return recall(*pair)

    score = co.held_out_score(ratings_of(items), counted, reduce=reduce)
    expected = held_out(items, lambda own, others: combine([recall(own, x) for x in others]))
    assert float(score) == pytest.approx(expected)
    assert score.low < score.value < score.high
    assert len(calls) == len(set(calls))


@pytest.mark.parametrize("answer", [None, math.nan, "1"])
def test_a_metric_must_give_a_number(answer):
    with pytest.raises(co.InputError, match="finite number"):
        co.held_out_score(ratings_of(sample(0)), lambda a, b: answer)


def test_a_metrics_own_error_comes_through():
    with pytest.raises(ZeroDivisionError):
        co.held_out_score(ratings_of(sample(0)), lambda a, b: 1 / 0)


def test_too_many_pairs_are_refused():
    with pytest.raises(co.InputError, match="100,000,000 pairs"):
        co.held_out_score(ratings_of([range(10_002)]), max)


def test_single_labels_are_undefined():
    ratings = ratings_of([["red"], ["dog"]])
    with pytest.warns(co.UndefinedAgreementWarning, match="no item was rated twice"):
        assert math.isnan(co.noise_ceiling(ratings).low)
    with pytest.warns(co.UndefinedAgreementWarning):
        assert math.isnan(co.held_out_score(ratings, recall).value)


def test_a_slow_metric_may_read_long_lists():
    """The core polls for Ctrl-C from outside the GIL, which a metric holds."""
    labels = ["yes", "no"] * 150_000

    def metric(prediction, reference):
        time.sleep(0.06)
        return co.cohen_kappa(labels, labels).value * (prediction == reference)

    ratings = co.Ratings.from_wide([[1, 1], [1, 2]], rows="items")
    assert co.held_out_score(ratings, metric).value == 0.5
