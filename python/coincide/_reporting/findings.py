"""The raters and items to look at first, and when agreement fell."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.times import as_dates
from coincide._columns.values import to_list
from coincide._data.contents import Contents
from coincide._diagnostics import drift, rater_stats
from coincide._diagnostics.joined import joined
from coincide._diagnostics.levels import metric_of
from coincide._diagnostics.raters import table_of_raters
from coincide._errors import InputError, about, option
from coincide._files.loading import Loaded
from coincide._reporting.headline import Parts, without_judges
from coincide._reporting.plain import Json
from coincide._reporting.settings import Settings
from coincide._reporting.steps import round_step
from coincide._table import Table

_MOST_LISTED = 10
_MOST_PLOTTED = 2000
_MOST_VOTES = 6
_LEAST_COMPARED = 10  # below this a low kappa says little about a rater
_MOST_CHOSEN_WINDOWS = 16
_MINUTES = {"1min": 1, "10min": 10, "1h": 60, "6h": 360, "1d": 1440, "7d": 10_080, "28d": 40_320}


def rater_table(parts: Parts, settings: Settings) -> Table:
    """Raters are judged on the controls too, but `alpha_without` compares with the headline."""
    level, confidence = settings.level or "nominal", settings.confidence_level
    table = rater_stats(parts.people, level, period=settings.period, confidence_level=confidence)
    if parts.controls is None:
        return table
    active, in_headline = (
        each.data.labels_per_rater() > 0 for each in (parts.people, parts.headline)
    )
    without = np.full(len(table), np.nan)
    without[in_headline[active]] = rater_stats(parts.headline, level, period=settings.period)[
        "alpha_without"
    ]
    return Table({name: table[name] for name in table} | {"alpha_without": without}, table.notes)


def summed_rater_table(loaded: Loaded, settings: Settings) -> Table | None:
    """Over all the questions, without the judges. None if some have no raters or items."""
    questions = {}
    for question, own in loaded.questions.items():
        contents, chosen = own.contents, settings.of_question(question, own)
        if contents.rater_ids is None or contents.item_ids is None or contents.scale.mirrored:
            return None
        with about(question):
            people = without_judges(contents.pooled(settings.pool), chosen.judges)
            questions[question] = metric_of(people, chosen.level or "nominal", chosen.period)
    return table_of_raters(
        joined(list(questions.values())), _LEAST_COMPARED, settings.confidence_level
    )


def raters(parts: Parts, settings: Settings) -> Json | None:
    contents = parts.people
    if contents.rater_ids is None or contents.item_ids is None:
        return None
    return weakest_raters(rater_table(parts, settings))


def weakest_raters(table: Table) -> Json:
    flagged, kappa = table["flagged"], table["kappa"]
    order = np.lexsort((kappa, table["n_compared"] < _LEAST_COMPARED, ~flagged))
    weakest = order[(flagged | ~np.isnan(kappa))[order]][:_MOST_LISTED]

    # Evenly spaced ranks keep the shape of a large pool.
    ranked = order[~np.isnan(kappa[order])]
    marked = _spaced(ranked[flagged[ranked]], _MOST_PLOTTED // 2)
    others = _spaced(ranked[~flagged[ranked]], _MOST_PLOTTED - len(marked))
    plotted = table[np.concatenate([marked, others])]
    return {
        "n_raters": len(table),
        "n_flagged": np.count_nonzero(flagged),
        "weakest": table[weakest].rows(),
        "plotted": {name: plotted[name] for name in ("rater", "n_labels", "kappa", "flagged")},
        "notes": table.notes,
    }


def _spaced(rows: NDArray[Any], most: int) -> NDArray[Any]:
    return rows[np.linspace(0, len(rows) - 1, most).astype(int)] if len(rows) > most else rows


def items(contents: Contents, settings: Settings) -> Json | None:
    """Ranked by profile, so that only the listed items' ids are ever decoded."""
    if contents.item_ids is None:
        return None
    data, groups = contents.data, contents.per_item.get("by")
    distance = metric_of(contents, settings.level or "nominal", settings.period).distance()
    profile_of = _core.diagnostics.profile_of_item(data)
    votes = _core.diagnostics.count_votes(data)
    agreement = _core.diagnostics.agreement_within(data, distance)
    split = np.flatnonzero(votes["n_distinct"] > 1)
    if len(split) > _MOST_LISTED:
        split = split[
            agreement[split] <= np.partition(agreement[split], _MOST_LISTED)[_MOST_LISTED]
        ]

    disputed: list[Json] = []
    for profile in split[np.lexsort((-votes["n_labels"][split], agreement[split]))]:
        if len(disputed) == _MOST_LISTED:
            break
        ids = np.flatnonzero(profile_of == profile)[: _MOST_LISTED - len(disputed)]
        about = {
            "n_labels": votes["n_labels"][profile],
            "n_distinct": votes["n_distinct"][profile],
            "agreement": agreement[profile],
            "votes": _votes(contents, int(ids[0])),
        }
        for item in ids:
            group = None if groups is None else groups.dictionary[groups.codes[item]]
            disputed.append({"item": contents.item_ids[item], "group": group, **about})
    return {
        "n_compared": votes["n_items"][votes["n_labels"] > 1].sum(),
        "n_disputed": votes["n_items"][votes["n_distinct"] > 1].sum(),
        "disputed": disputed,
    }


def _votes(ratings: Contents, item: int) -> list[Json]:
    codes, counts = map(np.array, ratings.data.profile_of(item))
    top = np.argsort(-counts, kind="stable")[:_MOST_VOTES]
    labels = to_list(ratings.scale.values[codes[top]])
    return [{"label": label, "votes": n} for label, n in zip(labels, counts[top], strict=True)]


def over_time(ratings: Contents, settings: Settings) -> Json | None:
    times = ratings.per_label.get("time")
    if times is None or np.isnan(times).all():
        if settings.window is not None:
            raise InputError(
                f"{option('window')} needs times; name their column, {option('time')}."
            )
        return None
    if (window := _suitable_window(times) if settings.window is None else settings.window) is None:
        return None
    how: Json = {"window": window, "level": settings.level or "nominal", "period": settings.period}
    pool = drift(ratings, per_rater=False, **how)
    if len(pool) > _MOST_PLOTTED:
        raise InputError(
            f"{option('window', window)} makes {len(pool):,} windows, and a report shows at most "
            f"{_MOST_PLOTTED:,}. Give a longer one."
        )
    fallen = _fallen(ratings, how) if ratings.rater_ids is not None else []
    return {
        "window": window,
        "against": pool["against"][0],
        "windows": [_dated(row) for row in pool.rows()],
        "n_flagged": len(fallen),
        "raters": [_dated(row) for row in fallen[:_MOST_LISTED]],
        "notes": pool.notes,
    }


def _fallen(ratings: Contents, how: Json) -> list[Json]:
    """The first window of each rater's fall, the largest fall first."""
    tables = [drift(ratings, **how)]
    if "gold" in ratings.per_item:  # of which one rater may see too little to tell
        tables.append(drift(ratings, against="co-raters", **how))
    firsts: dict[Any, Json] = {}
    for table in tables:
        for row in table[table["flagged"]].rows():
            firsts.setdefault(row["rater"], row)
    return sorted(firsts.values(), key=lambda row: -row["fall"])


def _dated(row: Json) -> Json:
    start = row.pop("window")
    return {"start": start.astype("M8[s]") if isinstance(start, np.datetime64) else start, **row}


def _suitable_window(times: NDArray[Any]) -> str | float | None:
    """The shortest round length that gives few enough windows; None if the times are all one."""
    times = as_dates(times)
    span = np.nanmax(times) - np.nanmin(times)
    if not span:
        return None
    if times.dtype.kind != "M":
        return round_step(float(span) / _MOST_CHOSEN_WINDOWS)
    least = span / np.timedelta64(1, "m") / _MOST_CHOSEN_WINDOWS
    longer = (name for name, minutes in _MINUTES.items() if minutes >= least)
    return next(longer, f"{math.ceil(least / _MINUTES['7d'])}w")
