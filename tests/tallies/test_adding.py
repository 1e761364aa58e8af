"""Tallies of shards add up to the whole data, and overlapping shards are refused."""

import gc
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import coincide as co
from coincide._summaries import overlap
from reference.compare import POOLED, assert_exact
from reference.samples import simulate_codes, simulate_rows


def wide(rows, **options):
    return co.Ratings.from_wide(rows, rows="items", **options)


def tally(frame, **options):
    return co.Ratings.from_long(frame, **options).tally()


def two_labels_each(ids):
    return pd.DataFrame({"item": ids, "label": 1}).merge(pd.Series([0, 1], name="rater"), "cross")


@pytest.mark.parametrize("seed", range(4))
def test_shards_with_different_labels_give_the_exact_values(seed):
    scales = [[5, 9], [1, 5, 7], [0.5, 9.0], [-2, 1]]
    shards = [simulate_rows(seed + i, 6, 3, scale, missing=0.2) for i, scale in enumerate(scales)]
    total = sum(wide(rows).tally() for rows in shards)
    rows = [row for shard in shards for row in shard]
    for level in ("nominal", "ordinal", "interval"):
        assert_exact("krippendorff_alpha", total, rows, level)
    for name in POOLED:
        assert_exact(name, total, rows, "quadratic")


@pytest.mark.parametrize(
    "scales",
    [
        [["pear", "fig"], ["apple", "pear"], ["zest"]],
        [[True, False], [False]],
        [[1, 2], ["other", 2]],
        [[frozenset("ab"), frozenset()], [frozenset("b"), frozenset("ab")]],
    ],
)
def test_any_order_of_adding_gives_the_whole(scales, assert_same):
    shards = [simulate_rows(i, 30, 3, scale, missing=0.2) for i, scale in enumerate(scales)]
    whole = wide([row for shard in shards for row in shard])
    tallies = [wide(rows).tally() for rows in shards]
    for total in sum(tallies), sum(tallies[::-1], co.Tally()), co.Tally.combine(tallies):
        assert_same(total, whole)


def test_clusters_survive(long_frame, assert_same):
    frame = long_frame(700)
    frame["label"] += frame.prompt % 3
    shards = (tally(part, cluster="prompt") for _, part in frame.groupby(frame.prompt % 5))
    total = pickle.loads(pickle.dumps(sum(shards)))
    assert_same(total, co.Ratings.from_long(frame, cluster="prompt"))
    assert co.fleiss_kappa(total).standard_error != co.fleiss_kappa(tally(frame)).standard_error


def test_tables_keep_their_standard_error_and_counts_stay_exact():
    a, b = np.array([[45, 5], [10, 40]]), np.array([[2**40 + 1, 3], [4, 2**39]])
    total = co.Ratings.from_table(a).tally() + co.Ratings.from_table(b).tally()
    assert total.n_items == (a + b).sum()
    small = co.Ratings.from_table(a).tally() + co.Ratings.from_table(a.T).tally()
    expected = co.gwet_ac(co.Ratings.from_table(a + a.T)).standard_error
    assert co.gwet_ac(small).standard_error == pytest.approx(expected, abs=1e-15)
    with pytest.raises(co.InputError, match=r"2\*\*53"):
        sum(co.Ratings.from_table([[2**51, 0], [0, 1]]).tally() for _ in range(3))


def test_the_order_of_a_scale_survives():
    scale = ["low", "middle", "high", "unused"]
    first, second = simulate_rows(0, 20, 3, scale[:2]), simulate_rows(1, 20, 3, scale[1:3])
    total = wide(second).tally() + wide(first, categories=scale).tally()
    assert total.categories == tuple(scale)
    assert_exact("krippendorff_alpha", total, first + second, "ordinal", scale)
    assert_exact("gwet_ac", total, first + second, None, scale)
    ordered = pd.DataFrame(first).astype(pd.CategoricalDtype(scale, ordered=True))
    with pytest.raises(co.InputError, match="ordered categorical"):
        co.krippendorff_alpha(wide(ordered).tally() + wide(second).tally())


def test_notes_add_up():
    shards = [pd.concat([two_labels_each([i])] * 2) for i in range(3)]
    assert sum(map(tally, shards)).notes == co.Ratings.from_long(pd.concat(shards)).notes != ()


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (wide([[1, 2]], categories=[1, 2]), wide([[1, 2]], categories=[2, 1]), "different scales"),
        (wide([[1, 2]], categories=[1, 2]), wide([[1, 3]]), "labels 3"),
        (wide([[1, 2]]), wide([["1", "2"]]), "as a number and as text"),
        (wide([[1, 2]]), co.Ratings.from_long(two_labels_each([1]), cluster="item"), "clusters"),
    ],
)
def test_unlike_tallies_are_refused(first, second, message):
    with pytest.raises(co.InputError, match=message):
        first.tally() + second.tally()


def test_what_a_tally_cannot_answer_is_refused():
    ratings = wide([[1, 2], [2, 2]])
    for needs_raters in co.cohen_kappa, co.conger_kappa:
        with pytest.raises(co.InputError, match="rater"):
            needs_raters(ratings.tally())
    with pytest.raises(co.InputError, match="rater"):
        co.fleiss_kappa(ratings.tally()).confidence_interval(over="raters")
    with pytest.raises(co.InputError, match="empty"):
        co.fleiss_kappa(co.Tally())
    with pytest.raises(TypeError):
        ratings.tally() + ratings


IDS = {
    "integers": lambda n: n,
    "text": lambda n: f"task-{n}",
    "fractions": lambda n: n + 0.5,
    "huge": lambda n: 2**70 + n,
    "times": lambda n: np.datetime64("2020-01-01") + np.timedelta64(n, "s"),
    "tuples": lambda n: (n // 9, str(n % 9)),
}


@pytest.mark.parametrize("make_id", IDS.values(), ids=IDS)
def test_one_shared_item_is_found_among_a_thousand(make_id):
    def shard(numbers):
        return tally(two_labels_each([make_id(n) for n in numbers]))

    evens = shard(range(0, 2000, 2))
    assert (evens + shard(range(1, 2000, 2))).n_items == 2000
    with pytest.raises(co.InputError, match="share items"):
        evens + shard([*range(1, 700, 2), 700, *range(701, 1900, 2)])


def test_ids_are_recognised_in_any_container():
    texts, numbers = two_labels_each(["a", "né"]), two_labels_each([-1, 7])
    for first, second in [
        (texts, pl.from_pandas(texts)),
        (texts, {name: np.array(list(cells)) for name, cells in texts.items()}),
        (texts, texts.astype({"item": "category"})),
        (numbers, numbers.astype({"item": "float32"})),
        (numbers, numbers.astype({"item": "int8"})),
    ]:
        with pytest.raises(co.InputError, match=r"share items \(2 found"):
            tally(first) + tally(second)


def test_large_overlaps_are_found_in_bounded_space(long_frame):
    frame = long_frame(100_000)
    halves = [tally(part) for _, part in frame.groupby(frame.item % 2)]
    assert len(pickle.dumps(sum(halves))) < 12_000
    with pytest.raises(co.InputError, match="share items"):
        sum(halves) + tally(frame[frame.item % 100 == 1])
    with pytest.raises(co.InputError, match="share items"):
        sum(tally(part) for _, part in frame.groupby("rater"))
    in_order = frame.dropna().sort_values("item")
    cut = next(
        row
        for row in range(200_000, 200_100)
        if in_order.item.iloc[row - 1 : row + 1].nunique() == 1
    )
    with pytest.raises(co.InputError, match=r"share items \(1 found"):
        tally(in_order.iloc[:cut]) + tally(in_order.iloc[cut:])


def test_a_split_cluster_is_refused(long_frame):
    frame = long_frame(70)
    with pytest.raises(co.InputError, match="share clusters"):
        sum(tally(part, cluster="prompt") for _, part in frame.groupby(frame.item % 2))


def test_row_numbers_raise_no_alarm_but_a_shard_added_twice_does():
    codes = simulate_codes(0, 40, 3, 3)
    for container in np.array, pd.DataFrame, pl.DataFrame, lambda c: pd.DataFrame(c).iloc[::-1]:
        assert sum(wide(container(codes)).tally() for _ in range(3)).n_items == 120
    assert sum(co.Ratings.from_counts([[1, 2]]).tally() for _ in range(2)).n_items == 2
    ratings = wide(codes)
    with pytest.raises(co.InputError, match="overlap"):
        ratings.tally() + pickle.loads(pickle.dumps(ratings.tally()))
    named = pd.DataFrame(codes).rename_axis("task")
    with pytest.raises(co.InputError, match="overlap"):
        wide(named[:21]).tally() + wide(named[20:]).tally()


def test_subsets_and_groups_are_disjoint(long_frame, assert_same):
    frame = long_frame(50).dropna()
    ratings, some = co.Ratings.from_long(frame), frame.item.unique()[:20]
    assert_same(ratings.select(items=some).tally() + ratings.drop(items=some).tally(), ratings)
    questions = [tally(frame.assign(question=name), by="question") for name in "ab"]
    assert sum(questions).n_items == 2 * ratings.n_items


def test_reused_ids_can_be_vouched_for():
    shard = two_labels_each([1, 2])
    assert co.Tally.combine([tally(shard), tally(shard)], assume_disjoint=True).n_items == 4


def test_preferences_keep_their_symmetry(assert_same):
    rng = np.random.default_rng(0)
    models = rng.permuted(np.tile(list("wxyz"), (600, 1)), axis=1)
    frame = pd.DataFrame({"first": models[:, 0], "second": models[:, 1]})
    frame["winner"] = np.where(rng.random(600) < 0.7, frame.min(axis=1), frame["first"])
    frame["item"], frame["rater"] = np.divmod(np.arange(600), 12)

    def ratings(rows):
        return co.Ratings.from_pairs(rows, **{name: name for name in frame}, cluster="item")

    total = sum(ratings(rows).tally() for _, rows in frame.groupby(frame.item % 3))
    assert_same(pickle.loads(pickle.dumps(total)), ratings(frame))
    with pytest.raises(co.InputError, match="preference"):
        total + tally(two_labels_each([-1]), cluster="item")


def shard_of(ids):
    rows = {"item": np.repeat(ids, 2), "rater": [0, 1] * len(ids), "label": [1] * 2 * len(ids)}
    return tally(rows)


def reloaded(shard):
    return pickle.loads(pickle.dumps(shard))


@pytest.mark.parametrize("spell", [np.asarray, lambda ids: ids.astype(str)])
def test_one_shared_item_among_many_is_found_in_memory(spell):
    parts = np.array_split(np.random.default_rng(0).permutation(200_000) * 7, 9)
    shards = [shard_of(spell(part)) for part in parts]
    assert sum(shards).n_items == co.Tally.combine(shards).n_items == 200_000
    for part in parts[0], parts[4], parts[-1]:
        late = shard_of(spell(np.array([1, part[5000], 2_000_001])))
        for add_up in sum, co.Tally.combine:
            for extra in late, reloaded(late):
                with pytest.raises(co.InputError, match=r"share items \(1 found"):
                    add_up([*shards, extra])


def test_one_shared_item_among_numbered_ones_is_found_after_pickling():
    first, second = np.split(np.random.default_rng(0).permutation(200_000), 2)
    one = reloaded(shard_of(first))
    assert (one + reloaded(shard_of(second))).n_items == 200_000
    other = reloaded(shard_of(np.append(second, first[77])))
    with pytest.raises(co.InputError, match=r"share items \(1 found"):
        one + other
    vouched = co.Tally.combine([one, other], assume_disjoint=True)
    assert (vouched + shard_of([200_000])).n_items == 200_002


def test_the_hashes_in_a_process_are_bounded(monkeypatch):
    gc.collect()
    monkeypatch.setattr(overlap, "MOST_HELD", overlap._n_held + 50_000)
    tracemalloc.start()
    try:
        shards = [shard_of(np.arange(20_000) * 40 + shard) for shard in range(40)]
        size = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert size < 2_000_000 < 8 * sum(shards).n_items
    del shards
    with pytest.raises(co.InputError, match="share items"):  # there is room again
        shard_of(np.arange(20_000) * 3) + shard_of(np.append(np.arange(20_000) * 3 + 1, 300))


def one_label_each(ids, **columns):
    return {"item": ids, "rater": ["a"] * len(ids), "label": [1] * len(ids)} | columns


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[(n, str(n)) for n in (0, 1, -7, 2**53 + 1, -(2**63), 2**64 - 1, 2**100, 7.0, 7.5, -0.25)],
        (7.0, "7"),
        (7, "7.0"),
        (b"a", "a"),
        (b"7", 7),
        ((1, "x"), ("1", "x")),
    ],
)
@pytest.mark.parametrize("pickled", [False, True])
def test_an_id_is_the_same_as_a_number_and_as_text(one, other, pickled):
    for ids in [other], [other, "another"]:
        tallies = [tally(one_label_each([one])), tally(one_label_each(ids))]
        if pickled:
            tallies = pickle.loads(pickle.dumps(tallies))
        third = tally(one_label_each(["99"]))
        for first, second in tallies, tallies[::-1]:
            with pytest.raises(co.InputError, match=r"share items \(1 found"):
                first + third + second
        total = co.Tally.combine(tallies, assume_disjoint=True)
        assert (total + third).n_items == len(ids) + 2


def test_other_spellings_are_other_ids():
    ids = [7, "07", "+7", " 7", "7.", "7.00", "7e0", "-7", 0, "-0", "", "-", ".0", "7.0.0"]
    ids += [0.5, ".5", "0.50", "00.5", 0.1, "0.10000000000000001", str(2**64 + 7), str(7 - 2**64)]
    assert sum(tally(one_label_each([each])) for each in ids).n_items == len(ids)


@pytest.mark.parametrize(
    ("options", "role"),
    [
        ({"cluster": "key"}, "cluster"),
        ({"item": ["key", "label2"]}, "item"),
        ({"item": "key", "by": "label2"}, "item"),
    ],
)
def test_numbers_as_text_in_clusters_compound_ids_and_groups(options, role):
    first, second = (
        tally(one_label_each([item], key=[key], label2=["x"]), **options)
        for item, key in (("a", 1), ("b", "1"))
    )
    with pytest.raises(co.InputError, match=f"share {role}s"):
        first + second


def test_one_number_among_many_texts_is_found():
    texts = tally(one_label_each(np.arange(50_000).astype(str)))
    with pytest.raises(co.InputError, match="1 found"):
        texts + tally(one_label_each([*range(-50_000, 0), 123]))
