import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics

from coincide.compat import sklearn as adapter


@pytest.fixture
def check(same):
    def run(a, b, raises=None, handed_back=False, **options):
        def call(library):
            return library.cohen_kappa_score(a, b, **options)

        same(call, adapter, metrics, raises=raises, handed_back=handed_back)

    return run


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
@pytest.mark.parametrize("seed", range(8))
def test_options(check, simulate, seed, weights):
    rng = np.random.default_rng(seed)
    a, b = simulate(seed, 2, 5000 if seed == 0 else None).T
    used = rng.permutation(np.unique(a))
    for labels in (None, used, [*used[1:], 99], [*used, used[0]]):
        for sample_weight in (None, rng.random(len(a)), rng.integers(3, size=len(a)).tolist()):
            check(a, b, labels=labels, weights=weights, sample_weight=sample_weight)


def test_many_labels_and_many_weights(check):
    rng = np.random.default_rng(0)
    a = rng.integers(600, size=200_000) * 7
    b = np.where(rng.random(len(a)) < 0.5, a, rng.permutation(a))
    check(a, b, weights="linear", labels=np.arange(0, 3500, 7))
    check(a % 5, b % 5, weights="quadratic", sample_weight=rng.random(len(a)))
    check(a[:5000], b[:5000], sample_weight=rng.random(5000))


CONTAINERS = {
    "list": np.ndarray.tolist,
    "tuple": tuple,
    "uint8": lambda y: y.astype(np.uint8),
    "whole floats": lambda y: y.astype(np.float32),
    "bool": lambda y: y > 12,
    "negative": lambda y: -y * 10**12,
    "text": lambda y: y.astype(str),
    "list of text": lambda y: y.astype(str).tolist(),
    "objects": lambda y: y.astype(str).astype(object),
    "column": lambda y: y[:, None],
    "nested list": lambda y: y[:, None].tolist(),
    "frame": pd.DataFrame,
    "shuffled index": lambda y: pd.Series(y, np.random.default_rng(y.sum()).permutation(len(y))),
    "Series of text": lambda y: pd.Series(y.astype(str)),
    "nullable": lambda y: pd.Series(y, dtype="Int64"),
    "ordered": lambda y: pd.Series(pd.Categorical(y, range(40, -1, -1), ordered=True)),
    "polars": pl.Series,
    "enum": lambda y: pl.Series(y.astype(str), dtype=pl.Enum([str(k) for k in range(40)])),
    "arrow": pa.array,
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_containers(check, simulate, container):
    check(*map(CONTAINERS[container], simulate(1, 2).T), weights="quadratic")


@pytest.mark.parametrize("replacement", [np.nan, 0.0, 1])
def test_undefined(check, replacement):
    check([3, 3], [3, 3], replace_undefined_by=replacement)
    check([1, 2], [3, 3], labels=[1, 2], replace_undefined_by=replacement)
    check([1, 2], [1, 3], labels=[1, 2], weights="linear", replace_undefined_by=replacement)
    check([1, 2, 2], [1, 2, 1], sample_weight=[0.3, 0, 0], replace_undefined_by=replacement)


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        ([], [], {}),
        ([1, 2], [1], {}),
        ([1.5, 2], [1, 2], {}),
        ([1, np.nan], [1, 2], {}),
        ([1, np.inf], [1, 2], {}),
        ([1, None], [1, 2], {}),
        ([1, 2], ["a", "b"], {}),
        ([1, 2], ["1", "2"], {}),
        (np.array([1, 2], object), [1, 2], {}),
        (pd.Series(["a", None]), ["a", "b"], {}),
        ([[0, 1], [1, 1]], [[0, 1], [1, 0]], {}),
        ("ab", "ab", {}),
        ([1, 2], [1, 2], {"labels": []}),
        ([1, 2], [3, 3], {"labels": [3]}),
        ([1, 2], [1, 2], {"weights": "cubic"}),
        ([1, 2], [1, 2], {"replace_undefined_by": 2}),
        ([1, 2], [1, 2], {"sample_weight": [0, 0]}),
        ([1, 2], [1, 2], {"sample_weight": [1]}),
        ([1, 2], [1, 2], {"sample_weight": [1, np.nan]}),
    ],
)
def test_errors(check, a, b, options):
    check(a, b, raises=(ValueError, TypeError), **options)


class ForeignArray:
    shape = (4,)

    def __len__(self):
        return 4

    def __array__(self, dtype=None, copy=None):
        return np.array([1, 2, 1, 2])


def test_what_goes_to_the_original(check):
    check(ForeignArray(), [1, 2, 2, 2], handed_back=True)
    check([1, 2, 1, 2], [1, 2, 2, 2], sample_weight=[1, 2, -0.5, 1], handed_back=True)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (["a", "b", np.nan, "a"], ["a", "b", "a", "a"]),
        ([["a"], ["b"], [np.nan], ["a"]], ["a", "b", "a", "a"]),
        (np.ma.masked_equal([1, 2, 9, 1], 9), [1, 2, 1, 1]),
    ],
)
def test_a_gap_is_never_a_label(a, b):
    with pytest.raises(ValueError, match="missing"):
        adapter.cohen_kappa_score(a, b)


def test_scorer_in_parallel_jobs(simulate):
    from sklearn.model_selection import cross_val_score
    from sklearn.tree import DecisionTreeClassifier

    wide = simulate(0, 3, 300)
    model = DecisionTreeClassifier(random_state=0)

    def scores(library, n_jobs):
        scorer = metrics.make_scorer(library.cohen_kappa_score, weights="linear")
        scorer = pickle.loads(pickle.dumps(scorer))
        return cross_val_score(model, wide[:, 1:], wide[:, 0], scoring=scorer, n_jobs=n_jobs)

    np.testing.assert_allclose(scores(adapter, 2), scores(metrics, 1), atol=1e-12, equal_nan=False)
