"""`coincide.dask.tally` on worker processes, which these tests start on loopback."""

import os
import signal
from itertools import permutations

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import coincide as co
import coincide.dask
from reference.samples import simulate_scores


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    loopback = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=loopback,
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def check(client, assert_same):
    def run(frame, n_partitions=4, **options):
        tally = coincide.dask.tally(dd.from_pandas(frame, n_partitions, sort=False), **options)
        whole = co.Ratings.from_long(frame, **options)
        assert_same(tally, whole)
        assert tally.notes == whole.notes

    return run


def test_rows_shuffled_over_16_partitions(long_frame, check):
    check(long_frame(20_000), 16)


def test_clusters(long_frame, check):
    check(long_frame(2000), cluster="prompt")


def test_text_compound_ids_groups_and_missing_markers(long_frame, check):
    frame = long_frame(500)
    frame["label"] = frame.label.map({0: "no", 1: "yes", 2: "NA", 3: "skip"})
    frame["part"], frame["item"] = frame.item % 2, "task " + (frame.item // 2).astype(str)
    check(frame, item=["item", "part"], missing="skip")
    check(frame, by="part", rater=None, categories=["yes", "no", "NA", "skip", "never"])


@pytest.mark.parametrize("keep", ["first", "last"])
def test_duplicates_follow_the_order_of_the_rows(keep, long_frame, check):
    rounds = [long_frame(300, seed) for seed in range(3)]
    check(pd.concat(rounds, ignore_index=True), 7, duplicates=keep)


def test_partitions_without_labels(check):
    rows = {"item": [1, 1, 2, 2, 3], "rater": list("ababa"), "label": [1, 1, 1, 2, None]}
    check(pd.DataFrame(rows), 5)


def test_categoricals_from_parquet(client, long_frame, assert_same, tmp_path):
    frame = long_frame(400).dropna()
    scale = ["poor", "fair", "good", "best", "unused"]
    frame["label"] = pd.Categorical.from_codes(frame.label.astype(int), scale, ordered=True)
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), 4)):
        part = frame.iloc[rows].astype({"item": str}).astype({"item": "category"})
        part.to_parquet(tmp_path / f"{number}.parquet", index=False)
    assert_same(coincide.dask.tally(dd.read_parquet(tmp_path)), co.Ratings.from_long(frame))


def test_partitions_that_type_their_ids_differently(client, long_frame, assert_same):
    frame = long_frame(600)
    frame["item"] = frame.item * 300 - 40_000
    types = ["int64", "float64", "Int64", "int32", "category"]
    parts = [frame[i::5].astype({"item": kind}) for i, kind in enumerate(types)]
    spread = dd.from_delayed(list(map(dask.delayed, parts)), meta=frame[:0], verify_meta=False)
    assert_same(coincide.dask.tally(spread), co.Ratings.from_long(frame))


def test_ids_that_one_partition_holds_as_objects_or_rounds(client):
    def tally(ids, kind):
        parts = [
            pd.DataFrame({"item": column, "rater": rater, "label": 1})
            for rater, column in enumerate([ids, ids.astype(kind)])
        ]
        delayed = list(map(dask.delayed, parts))
        return coincide.dask.tally(dd.from_delayed(delayed, meta=parts[0][:0], verify_meta=False))

    assert tally(pd.Series(pd.date_range("2025-01-01", periods=60)), object).n_items == 60
    with pytest.raises(co.InputError, match="last digits"):
        tally(pd.Series(2**60 + np.arange(60)), float)


def test_labels_that_are_sets(long_frame, check):
    frame = long_frame(200).dropna()
    frame["label"] = [list("abc"[: int(code)]) for code in frame.label]
    with dask.config.set({"dataframe.convert-string": False}):
        check(frame)


@pytest.mark.parametrize("labels", [[1, 1.0], [["a", "b"], ["b", "a"]], [frozenset({0, 5})] * 2])
def test_labels_that_dask_turned_into_text_are_refused(labels, client):
    frame = pd.DataFrame({"item": 1, "rater": [1, 2], "label": pd.Series(labels, dtype=object)})
    with pytest.raises(co.InputError, match="convert-string"):
        coincide.dask.tally(dd.from_pandas(frame, 2))


def test_continuous_scores(client):
    scores = simulate_scores(0, 8000, 3)
    frame = pd.DataFrame(scores).melt(ignore_index=False, var_name="rater", value_name="label")
    tally = coincide.dask.tally(dd.from_pandas(frame.reset_index(names="item"), 4))
    whole = co.krippendorff_alpha(co.Ratings.from_wide(scores, rows="items"), "interval")
    assert tally.condensed
    assert co.krippendorff_alpha(tally, "interval").value == pytest.approx(whole.value, abs=1e-12)


@pytest.mark.parametrize(
    ("last_row", "options", "message"),
    [
        ({"label": 9}, {}, "conflicting duplicate"),
        ({"item": None}, {}, r"partition 3.*missing \(null\) id"),
        ({"rater": 9, "prompt": 999}, {"cluster": "prompt"}, "one value an item"),
        ({}, {"label": "answer"}, "no column 'answer'"),
        ({}, {"missing": [0, 1, 2, 3]}, "every label is missing"),
    ],
)
def test_bad_input_is_refused_as_it_is_locally(client, long_frame, last_row, options, message):
    frame = long_frame(200).dropna().astype({"item": "Int64"})
    frame = pd.concat([frame, frame[:1].assign(**last_row).astype(frame.dtypes)], ignore_index=True)
    with pytest.raises(co.InputError, match=message):
        coincide.dask.tally(dd.from_pandas(frame, 4), **options)


@pytest.mark.parametrize("stage", ["shuffle", "_tally_parcels"])
def test_a_worker_killed_mid_run(stage, client, long_frame, assert_same, tmp_path):
    from distributed import WorkerPlugin

    marker = tmp_path / "killed"

    class DieOnce(WorkerPlugin):
        """The first worker to start its second task of the stage is killed without warning."""

        n_started = 0

        def transition(self, key, start, finish, **_):
            self.n_started += finish == "executing" and stage in str(key)
            if self.n_started == 2 and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    frame = long_frame(20_000)
    client.wait_for_workers(2)
    client.register_plugin(DieOnce(), name="die-once")
    tally = coincide.dask.tally(dd.from_pandas(frame, 16))
    client.unregister_worker_plugin("die-once")
    assert marker.exists()
    assert_same(tally, co.Ratings.from_long(frame))


def test_without_a_cluster(long_frame, assert_same):
    frame = long_frame(500)
    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "disk"}):
        tally = coincide.dask.tally(dd.from_pandas(frame, 3), npartitions=20)
    assert_same(tally, co.Ratings.from_long(frame))


def test_chance_is_taken_within_groups_that_span_partitions(long_frame, check):
    frame = long_frame(600)
    check(frame.assign(batch=pd.factorize(frame["item"])[0] % 7), by="batch")


def test_lists_are_judged_over_all_the_partitions(check):
    """Each item's lists alone would pass in the first frame, and be rankings in the second."""
    ids = {"item": np.repeat(np.arange(6), 2), "rater": [0, 1] * 6}
    with dask.config.set({"dataframe.convert-string": False}):
        rankings = [list(order) for order in permutations("abc") for _ in range(2)]
        frame = dd.from_pandas(pd.DataFrame(ids | {"label": rankings}), 6)
        with pytest.raises(co.InputError, match="as in rankings"):
            coincide.dask.tally(frame, npartitions=20)
        tags = [pair for tag in "abcdef" for pair in (["z", tag], [tag, "z"])]
        check(pd.DataFrame(ids | {"label": tags}), 6)


def test_ids_as_numbers_in_one_partition_and_as_text_in_another(client):
    parts = [
        pd.DataFrame({"item": pd.Series([kind(7)], dtype=object), "rater": rater, "label": 1})
        for rater, kind in enumerate([int, str])
    ]
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_delayed(list(map(dask.delayed, parts)), meta=parts[0][:0])
        with pytest.raises(co.InputError, match="both as a number and as text"):
            coincide.dask.tally(frame, npartitions=16)
        texts = coincide.dask.tally(frame.partitions[1])
    with pytest.raises(co.InputError, match="overlap"):
        texts + co.Ratings.from_long(parts[0]).tally()
