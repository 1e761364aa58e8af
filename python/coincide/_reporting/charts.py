"""What each chart shows. `markup` draws these for the page, and `figures` with matplotlib."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coincide._reporting import wording
from coincide._reporting.plain import Json
from coincide._reporting.steps import round_step

INK, ACCENT, ALERT = "#1c2530", "#2563a8", "#c2410c"
_BAND_COLOURS = ("#f6d9d0", "#fae8cf", "#f7f2cf", "#e4f0d2", "#d0e9d6", "#bde0cd")
_MOST_ROWS = 40


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: list[tuple[float, str]]
    logarithmic: bool = False

    def place(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        scale = math.log if self.logarithmic else float
        share = (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))
        return min(max(share, 0), 1)


class Band(NamedTuple):
    low: float
    high: float
    name: str
    colour: str


class Span(NamedTuple):
    name: str
    value: float | None
    interval: tuple[float, float] | None
    wider: tuple[float, float] | None
    bands: list[Band]


class Intervals(NamedTuple):
    title: str
    axis: Axis
    rows: list[Span]
    reference: float | None = None


class Bars(NamedTuple):
    title: str
    names: list[str]
    shares: list[float]


class HeatMap(NamedTuple):
    title: str
    names: list[str]
    shares: list[list[float]]


class Point(NamedTuple):
    x: float
    y: float
    name: str
    flagged: bool


class Points(NamedTuple):
    title: str
    x: Axis
    y: Axis
    points: list[Point]
    joined: bool = False


Chart = Intervals | Bars | HeatMap | Points


def coefficients(described: Sequence[Json]) -> Intervals:
    named = [(wording.title(row), row, row["scale"]) for row in described]
    return _intervals("Agreement against the scale's bands", named, [0, 1])


def groups(rows: Sequence[Json], coefficient: Json) -> Intervals:
    named = [(wording.name(row["group"]), row, coefficient["scale"]) for row in rows[:_MOST_ROWS]]
    return _intervals(f"{wording.title(coefficient)} by group", named, [0, 1])


def questions(title: str, described: Json) -> Intervals:
    named = [(wording.name(question), row, row["scale"]) for question, row in described.items()]
    return _intervals(f"{title} by question", named[:_MOST_ROWS], [0, 1])


def judges(rows: Sequence[Json]) -> Intervals:
    named = [(wording.name(r["judge"]), r | {"value": r["difference"]}, None) for r in rows]
    title = "A judge's agreement with people, less theirs with each other"
    return _intervals(title, named[:_MOST_ROWS], [-0.05, 0.05])._replace(reference=0)


def label_shares(rows: Sequence[Json]) -> Bars:
    names = [wording.label(row["label"]) for row in rows]
    return Bars("Share of the labels", names, [row["share"] for row in rows])


def coincidence(found: Json) -> HeatMap:
    shares = [
        [cell / total if total else 0.0 for cell in row]
        for row, total in zip(found["matrix"], found["totals"], strict=True)
    ]
    title = "Given one rater's label (row), what another gave (column), in percent"
    return HeatMap(title, [wording.label(label) for label in found["labels"]], shares)


def raters(found: Json) -> Points | None:
    plotted = found["plotted"]
    columns = (plotted[key] for key in ("n_labels", "kappa", "rater", "flagged"))
    points = [Point(x, y, wording.name(n), f) for x, y, n, f in zip(*columns, strict=True)]
    if not points:
        return None
    points.sort(key=lambda point: point.flagged)  # on top
    volume = _count_axis("Labels given", plotted["n_labels"])
    agreement = _axis("Kappa with co-raters", [0, 1, *plotted["kappa"]])
    return Points("Raters: volume against agreement", volume, agreement, points)


def drift(found: Json) -> Points | None:
    rows = [row for row in found["windows"] if row["kappa"] is not None]
    if len(rows) < 2:
        return None
    starts = [row["start"] for row in rows]
    dated = isinstance(starts[0], str)
    times = (np.array(starts, "datetime64[s]") if dated else np.array(starts)).astype(float)
    names = [wording.moment(start) for start in starts]
    points = [
        Point(x, row["kappa"], name, row["flagged"])
        for x, row, name in zip(times.tolist(), rows, names, strict=True)
    ]
    margin = float(np.ptp(times)) / 12 or 1
    ticks = [(points[i].x, names[i]) for i in (0, -1)]
    time = Axis("Start of the window", points[0].x - margin, points[-1].x + margin, ticks)
    kappa = _axis(f"Kappa with {found['against']}", [0, 1, *(point.y for point in points)])
    return Points("The whole pool over time", time, kappa, points, joined=True)


def _intervals(
    title: str, named: Sequence[tuple[str, Json, Json | None]], always: list[float]
) -> Intervals:
    def ends(row: Json | None) -> tuple[float, float] | None:
        return (row["low"], row["high"]) if row and None not in (row["low"], row["high"]) else None

    rows = [
        Span(name, row["value"], ends(row), ends(row.get("over_items_and_raters")), [])
        for name, row, _ in named
    ]
    seen = [x for r in rows for x in (r.value, *(r.interval or ()), *(r.wider or ()))]
    axis = _axis("", [*always, *(x for x in seen if x is not None)])
    banded = [r._replace(bands=_bands(n[2], axis)) for r, n in zip(rows, named, strict=True)]
    return Intervals(title, axis, banded)


def _bands(scale: Json | None, axis: Axis) -> list[Band]:
    if scale is None:
        return []
    edges, last = [axis.low, *scale["edges"], axis.high], max(len(scale["edges"]), 1)
    return [
        Band(edges[i], edges[i + 1], name, _BAND_COLOURS[i * (len(_BAND_COLOURS) - 1) // last])
        for i, name in enumerate(scale["bands"])
        if edges[i] < edges[i + 1]
    ]


def _axis(title: str, values: Sequence[float], most_steps: int = 7) -> Axis:
    """Round ticks that enclose the values."""
    step = round_step((max(values) - min(values)) / most_steps)
    steps = range(math.floor(min(values) / step + 1e-9), math.ceil(max(values) / step - 1e-9) + 1)
    ticks = [(i * step, f"{i * step:,.10g}") for i in steps]
    return Axis(title, ticks[0][0], ticks[-1][0], ticks)


def _count_axis(title: str, counts: Sequence[int]) -> Axis:
    if max(counts) < 20 * min(counts):
        return _axis(title, [0, max(6, 1.05 * max(counts))], most_steps=4)
    low, high = min(counts) / 1.3, max(counts) * 1.3
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
    return Axis(title, low, high, [(10.0**p, f"{10**p:,}") for p in powers], logarithmic=True)
