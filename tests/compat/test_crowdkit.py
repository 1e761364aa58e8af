import numpy as np
import pandas as pd
import pytest
from nltk.metrics.distance import binary_distance, interval_distance, masi_distance

from coincide.compat import crowdkit as adapter

peer = pytest.importorskip("crowdkit.metrics.data")


def answers(wide):
    task, worker = np.indices(np.shape(wide))
    columns = {"task": task.ravel(), "worker": worker.ravel(), "label": np.ravel(wide)}
    return pd.DataFrame(columns).sample(frac=1, random_state=0)


@pytest.mark.parametrize("seed", range(6))
def test_alpha(same, simulate, seed):
    frame = answers(simulate(seed, missing=0.3)).dropna()
    scale = pd.CategoricalDtype(np.arange(40.0), ordered=True)
    sets = frame.label.map(lambda label: frozenset({label % 3, label % 5}))
    for data, distance in [
        (frame, binary_distance),
        (frame, interval_distance),
        (frame.astype(str), binary_distance),
        (frame.astype({"label": scale}), lambda a, b: abs(a - b)),
        (frame.assign(label=sets), masi_distance),
        (frame.assign(label=1), binary_distance),
    ]:
        same(lambda library, d=data, f=distance: library.alpha_krippendorff(d, f), adapter, peer)


@pytest.mark.parametrize(
    "data",
    [{}, answers([[1, 2]]).drop(columns="worker"), answers([[1, 2]])[:0], answers([[1], [2]])],
)
def test_errors(same, data):
    same(lambda library: library.alpha_krippendorff(data), adapter, peer, raises=Exception)


@pytest.mark.parametrize("gap", [np.nan, None])
def test_nulls_are_gaps(gap):
    frame = answers([[1, 1, gap], [2, gap, 2], [gap, 1, 1], [2, 2, gap]])
    assert adapter.alpha_krippendorff(frame) == 1


def test_repeated_rows():
    frame = answers([[1, 1], [2, 2], [1, 2], [2, 2]])
    twice = pd.concat([frame, frame])
    assert adapter.alpha_krippendorff(twice) == pytest.approx(peer.alpha_krippendorff(frame))
    with pytest.raises(ValueError, match="conflicting"):
        adapter.alpha_krippendorff(pd.concat([frame, frame.assign(label=1)]))
