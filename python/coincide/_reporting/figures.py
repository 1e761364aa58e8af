"""Charts as matplotlib figures."""

from typing import Any

from coincide._reporting import wording
from coincide._reporting.charts import (
    ACCENT,
    ALERT,
    INK,
    Axis,
    Bars,
    Chart,
    HeatMap,
    Intervals,
    Points,
)

try:
    from matplotlib.figure import Figure
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'figures need matplotlib: pip install "coincide[plot]"', name="matplotlib"
    ) from error

_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}  # a label may hold dollar signs


def draw(chart: Chart) -> Figure:
    """A figure that pyplot does not know of, so it opens no window and is freed when unused."""
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot()
    axes.set_title(chart.title, fontsize=11, **_AS_TEXT)
    axes.spines[["top", "right"]].set_visible(False)
    match chart:
        case Intervals():
            figure.set_figheight(1 + 0.5 * len(chart.rows))
            _intervals(axes, chart)
        case Bars():
            figure.set_figheight(1 + 0.3 * len(chart.names))
            _bars(axes, chart)
        case HeatMap():
            figure.set_figheight(3 + 0.35 * len(chart.names))
            _heat_map(axes, chart)
        case Points():
            _points(axes, chart)
    return figure


def _names(axis: Any, names: list[str], **style: Any) -> None:
    shown = [wording.shortened(name, 36) for name in names]
    axis.set_ticks(range(len(names)), shown, **_AS_TEXT, **style)


def _scale(axes: Any, direction: str, axis: Axis) -> None:
    axes.set(**{f"{direction}scale": "log" if axis.logarithmic else "linear"})
    getattr(axes, f"set_{direction}ticks")(*zip(*axis.ticks, strict=True), **_AS_TEXT)
    getattr(axes, f"set_{direction}label")(axis.title, **_AS_TEXT)
    axes.set(**{f"{direction}lim": (axis.low, axis.high)})


def _intervals(axes: Any, chart: Intervals) -> None:
    for y, row in enumerate(chart.rows):
        for band in row.bands:
            axes.barh(y, band.high - band.low, 0.85, band.low, color=band.colour, edgecolor="white")
            axes.text(band.low, y + 0.36, f" {band.name}", fontsize=7, **_AS_TEXT)
        for ends, width in ((row.wider, 1), (row.interval, 4)):
            if ends:
                axes.hlines(y - 0.1, *ends, color=INK, linewidth=width)
        if row.value is not None:
            axes.plot(row.value, y - 0.1, "o", color=INK, markerfacecolor="white", clip_on=False)
    if chart.reference is not None:
        axes.axvline(chart.reference, color=ALERT)
    _names(axes.yaxis, [row.name for row in chart.rows])
    axes.set_ylim(len(chart.rows) - 0.5, -0.5)
    _scale(axes, "x", chart.axis)


def _bars(axes: Any, chart: Bars) -> None:
    bars = axes.barh(range(len(chart.names)), chart.shares, color=ACCENT)
    axes.bar_label(bars, [wording.percent(share) for share in chart.shares], padding=3)
    axes.margins(x=0.12)
    _names(axes.yaxis, chart.names)
    axes.invert_yaxis()


def _heat_map(axes: Any, chart: HeatMap) -> None:
    axes.imshow(chart.shares, cmap="Blues", vmin=0, vmax=1)
    for y, shares in enumerate(chart.shares):
        for x, share in enumerate(shares):
            ink = "white" if share > 0.6 else INK
            axes.text(x, y, f"{100 * share:.0f}", color=ink, ha="center", va="center")
    _names(axes.xaxis, chart.names, rotation=45, ha="right")
    _names(axes.yaxis, chart.names)


def _points(axes: Any, chart: Points) -> None:
    if chart.joined:
        axes.plot([p.x for p in chart.points], [p.y for p in chart.points], color=ACCENT)
    for flagged, colour, marker in ((False, ACCENT, "o"), (True, ALERT, "D")):
        if points := [point for point in chart.points if point.flagged == flagged]:
            x, y, *_ = zip(*points, strict=True)
            name = "flagged" if flagged else None
            axes.scatter(x, y, c=colour, marker=marker, alpha=0.7, label=name, clip_on=False)
            if flagged:
                axes.legend()
    _scale(axes, "x", chart.x)
    _scale(axes, "y", chart.y)
