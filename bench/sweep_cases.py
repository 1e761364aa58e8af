"""What `sweep.py` times: containers, public functions and commands, one line each."""

import operator
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

import coincide as co
import peers
import workloads


class Cell(NamedTuple):
    """What to time, the number of cells or rows that it reads, and the same job by peers."""

    ours: Callable
    n_labels: int
    peers: tuple = ()
    """Partial functions of the data; each is timed once for all the rows that name it."""
    unpack: Callable | None = None
    """From our container to what the peers were given."""


def wide_alpha_peers(data, level):
    """Both take memory or time quadratic in the number of distinct labels."""
    if (np.isfinite(data.wide).sum(axis=1) < 2).all():  # both refuse data without a pair
        return ()
    n_values = data.shape.categories or data.size
    usable = {
        peers.evalica_alpha: n_values <= 5000 and n_values * len(data.wide) <= 1e8,
        peers.krippendorff_alpha: n_values**2 * len(data.wide) <= 1e7,
    }
    return tuple(partial(peer, data.wide.T, level=level) for peer in usable if usable[peer])


def holds_exactly(data, dtype):
    if np.dtype(dtype).kind == "f":
        return bool(data.shape.categories) or dtype == "float64"
    return data.wide.dtype.kind == "i" and data.shape.categories <= np.iinfo(dtype).max


def wide(convert, applies=lambda data: True, level=None):
    def prepare(data):
        if data.shape.pool or not applies(data):
            return None
        given = convert(data.wide)
        return Cell(
            lambda: co.krippendorff_alpha(
                co.Ratings.from_wide(given, rows="items"), level or data.level
            ),
            data.wide.size,
            () if level else wide_alpha_peers(data, data.level),
            given.to_numpy if hasattr(given, "to_numpy") else partial(np.asarray, given),
        )

    return prepare


def array(dtype, order="C"):
    return wide(lambda labels: labels.astype(dtype, order), partial(holds_exactly, dtype=dtype))


def is_narrow(data):
    """Whether two of its raters, or its counts, are still about as large as the data."""
    return not data.shape.pool and data.shape.raters <= 5


def has_whole_labels(data):
    return holds_exactly(data, "int64")


def long(convert, load=co.Ratings.from_long):
    def prepare(data):
        given = convert(data)
        by_hand = (partial(peers.polars_alpha, data.long),) if data.level == "nominal" else ()
        return Cell(
            lambda: co.krippendorff_alpha(load(given), data.level),
            len(data.long),
            by_hand,
            partial(pl.DataFrame, given),
        )

    return prepare


def file(suffix, job=lambda path, level: co.krippendorff_alpha(co.read(path), level)):
    return lambda data: Cell(partial(job, data.file(suffix), data.level), len(data.long))


def command(name, *options):
    def run(path, level):
        arguments = [sys.executable, "-m", "coincide", name, path, *options]
        if name != "consensus":
            arguments += ["--level", level]
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)

    return file("csv", run)


def preferences(form, call=co.krippendorff_alpha):
    def prepare(data):
        given, load = getattr(data, form), getattr(co.Ratings, f"from_{form}")
        return Cell(lambda: call(load(given)), len(given))

    return lambda data: prepare(data) if data.shape.categories in (2, 5) else None


def through_dask(data):
    import dask.dataframe as dd

    frame = dd.from_pandas(data.long.to_pandas(), npartitions=4)
    return Cell(lambda: co.krippendorff_alpha(co.dask.tally(frame), data.level), len(data.long))


def sets(level):
    """Label k is the set of the bits of k + 1."""

    def as_sets(labels):
        bits = [frozenset(b for b in range(13) if k + 1 >> b & 1) for k in range(labels.max() + 1)]
        return np.array(bits, object)[labels]

    return wide(as_sets, has_whole_labels, level)


def pairs(convert):
    def prepare(data):
        if not is_narrow(data) or not has_whole_labels(data):
            return None
        a, b = map(convert, data.wide[:, :2].T.copy())
        return Cell(partial(co.cohen_kappa, a, b), 2 * len(a), sklearn(None)(data))

    return prepare


def counts(data):
    if not is_narrow(data) or not has_whole_labels(data) or data.shape.categories > 30:
        return None
    given = np.column_stack([(data.wide == k).sum(axis=1) for k in range(data.shape.categories)])
    return Cell(lambda: co.krippendorff_alpha(co.Ratings.from_counts(given)), given.size)


def table(data):
    if data.shape.raters != 2:
        return None
    given = co.contingency_table(*data.wide.T).matrix
    return Cell(lambda: co.cohen_kappa(co.Ratings.from_table(given)), data.wide.size)


def function(call, peers_of=lambda data: (), *, raters=None, **columns):
    """`call(ratings)`, with the building of `Ratings`, which may do part of the work.

    `raters` keeps the first few. `columns` are `from_long` keywords naming `annotated`'s columns.
    """

    def prepare(data):
        if data.shape.ids is not np.asarray or not data.shape.shuffled:
            return None
        if raters and not is_narrow(data):
            return None
        if data.shape.pool or columns:
            frame = data.annotated if columns else data.long
            return Cell(lambda: call(co.Ratings.from_long(frame, **columns)), len(frame))
        given = np.ascontiguousarray(data.wide[:, :raters])
        return Cell(
            lambda: call(co.Ratings.from_wide(given, rows="items")), given.size, peers_of(data)
        )

    return prepare


def alpha(level, **options):
    peers_of = partial(wide_alpha_peers, level=level) if not options else lambda data: ()
    return function(lambda ratings: co.krippendorff_alpha(ratings, level, **options), peers_of)


def sklearn(weights):
    return lambda data: (
        (partial(peers.sklearn_cohen, *data.wide.T[:2], weights=weights),)
        if has_whole_labels(data)
        else ()
    )


def confusion(data):
    return (partial(peers.sklearn_table, *data.wide.T[:2]),) if has_whole_labels(data) else ()


def statsmodels(data):
    usable = has_whole_labels(data) and data.shape.categories * len(data.wide) <= 1e8
    return (partial(peers.statsmodels_fleiss, data.wide),) if usable else ()


def pingouin(data):
    return () if data.shape.missing else (partial(peers.pingouin_icc, data.long.to_pandas()),)


def interval_alpha(ratings):
    return co.krippendorff_alpha(ratings, "interval")


def add_halves(ratings):
    first = ratings.raters[:1]
    halves = ratings.select(raters=first).tally(), ratings.drop(raters=first).tally()
    return co.Tally.combine(halves, assume_disjoint=True)


INTEGER_TYPES = ("int64", "int32", "int16", "int8", "uint64", "uint32", "uint16", "uint8")

GROUPS = {
    "wide": {
        **{name: array(name) for name in (*INTEGER_TYPES, "float64", "float32", "float16")},
        **{f"{name} Fortran": array(name, "F") for name in ("int64", "uint8", "float64")},
        "big-endian": array(">f8"),
        "strided": wide(lambda labels: np.repeat(labels, 2, axis=1)[:, ::2]),
        "masked": wide(np.ma.masked_invalid),
        "numpy str": wide(workloads.text_array, has_whole_labels),
        "numpy object": wide(lambda labels: labels.astype(object)),
        "lists": wide(np.ndarray.tolist),
        "pandas": wide(pd.DataFrame),
        "polars": wide(partial(pl.DataFrame, orient="row")),
        "pyarrow": wide(lambda labels: pl.DataFrame(labels, orient="row").to_arrow()),
        "counts": counts,
        "sets, Jaccard": sets("jaccard"),
        "sets, MASI": sets("masi"),
    },
    "long": {
        "numpy": long(lambda data: {column.name: column.to_numpy() for column in data.long}),
        "lists": long(lambda data: data.long.to_dict(as_series=False)),
        "pandas": long(lambda data: data.long.to_pandas()),
        "pandas categorical": long(lambda data: data.long.to_pandas().astype("category")),
        "polars": long(lambda data: data.long),
        "pyarrow": long(lambda data: data.long.to_arrow()),
    },
    "preferences": {
        "from_pairs": preferences("pairs"),
        "from_rankings": preferences("rankings"),
        "position_bias": preferences("pairs", lambda r: co.position_bias(r)),
    },
    "pairs": {
        "int64": pairs(np.asarray),
        "float64": pairs(np.float64),
        "numpy str": pairs(workloads.text_array),
        "lists of int": pairs(np.ndarray.tolist),
        "lists of str": pairs(workloads.text_list),
        "lists of shared str": pairs(
            lambda labels: [*map(sys.intern, workloads.text_list(labels))]
        ),
        "pandas str": pairs(lambda labels: pd.Series(workloads.text_list(labels))),
        "polars str": pairs(lambda labels: workloads.text_ids(labels, "label_")),
        "from_table": table,
    },
    "files": {
        "read CSV": file("csv"),
        "read Parquet": file("parquet"),
    },
    "commands": {
        "report": command("report", "--json"),
        **{name: command(name) for name in ("raters", "items", "consensus")},
        "Dask": through_dask,
    },
    "coefficients": {
        **{f"alpha {name}": alpha(name) for name in ("nominal", "ordinal", "interval", "ratio")},
        "alpha polar": function(lambda r: co.krippendorff_alpha(r, "polar")),
        "alpha circular": alpha("circular", period=5000),
        "alpha by function": function(lambda r: co.krippendorff_alpha(r, operator.ne)),
        "percent_agreement": function(co.percent_agreement),
        "cohen_kappa": function(co.cohen_kappa, sklearn(None), raters=2),
        "cohen linear": function(
            partial(co.cohen_kappa, weights="linear"), sklearn("linear"), raters=2
        ),
        "scott_pi": function(co.scott_pi, raters=2),
        "fleiss_kappa": function(co.fleiss_kappa, statsmodels),
        "conger_kappa": function(co.conger_kappa),
        "light_kappa": function(lambda r: co.light_kappa(r)),
        "brennan_prediger": function(co.brennan_prediger),
        "gwet_ac": function(co.gwet_ac),
        "gwet quadratic": function(partial(co.gwet_ac, weights="quadratic")),
        "icc": function(lambda r: co.icc(r, "A,1"), pingouin),
        "kappa_indices": function(co.kappa_indices, raters=2),
        "contingency_table": function(co.contingency_table, confusion, raters=2),
        "coincidence_matrix": function(co.coincidence_matrix),
    },
    "ratings": {
        "drop": function(lambda r: interval_alpha(r.drop(raters=r.raters[:1]))),
        "pickle": function(lambda r: pickle.loads(pickle.dumps(r))),
        "tally": function(lambda r: interval_alpha(r.tally())),
        "tally, pickled": function(lambda r: pickle.loads(pickle.dumps(r.tally()))),
        "tallies, added": function(add_halves),
    },
    "uncertainty": {
        "standard_error": function(lambda r: interval_alpha(r).standard_error),
        "confidence_interval": function(lambda r: interval_alpha(r).confidence_interval()),
        "over both": function(lambda r: interval_alpha(r).confidence_interval(over="both")),
        "clusters": function(lambda r: interval_alpha(r).confidence_interval(), cluster="cluster"),
        "bootstrap, 200": function(lambda r: interval_alpha(r).bootstrap(200, rng=0)),
        "Conger's interval": function(lambda r: co.conger_kappa(r).confidence_interval()),
        "test": function(lambda r: co.fleiss_kappa(r).test()),
        "compare": function(lambda r: co.compare(co.gwet_ac(r), co.fleiss_kappa(r), paired=True)),
    },
    "diagnostics": {
        "rater_stats": function(lambda r: co.rater_stats(r)),
        "item_stats": function(lambda r: co.item_stats(r)),
        "category_stats": function(lambda r: co.category_stats(r)),
        "pairwise_agreement": function(lambda r: co.pairwise_agreement(r)),
        "consensus": function(lambda r: co.consensus(r)),
        "noise_ceiling": function(lambda r: co.noise_ceiling(r)),
        "judge_agreement": function(lambda r: co.judge_agreement(r, judges=r.raters[:1])),
        "drift": function(lambda r: co.drift(r, window=r.n_labels / 8), time="time"),
        "overlap_stats": function(lambda r: co.overlap_stats(r)),
        "items_needed": function(lambda r: co.items_needed(0.05, pilot=interval_alpha(r))),
        "held_out_score": function(lambda r: co.held_out_score(r, operator.eq)),
        "report": function(lambda r: co.report(r, level="interval")),
        "by_group": function(lambda r: co.by_group(r, co.fleiss_kappa), by="group"),
    },
}
"""For each group of comparable rows, `{row: prepare}`. `prepare(data)` gives a Cell or None."""
