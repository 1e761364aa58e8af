"""Charts as HTML and SVG. Places are percentages, so that text keeps its size on any screen."""

from html import escape
from itertools import pairwise

from coincide._reporting import wording
from coincide._reporting.charts import Axis, Bars, Chart, HeatMap, Intervals, Points, Span

_LONGEST_NAME = 60
_LONGEST_HEADING = 16


def draw(chart: Chart) -> str:
    match chart:
        case Intervals():
            body = _intervals(chart)
        case Bars():
            body = _bars(chart)
        case HeatMap():
            body = _heat_map(chart)
        case Points():
            body = _points(chart)
    return f"<figure><figcaption>{escape(chart.title)}</figcaption>{body}</figure>"


def _name(text: str, most: int = _LONGEST_NAME) -> str:
    return f'<span title="{escape(text)}">{escape(wording.shortened(text, most))}</span>'


def _stretch(axis: Axis, low: float, high: float) -> str:
    return f"left:{axis.place(low):.2%};width:{axis.place(high) - axis.place(low):.2%}"


def _ticks(axis: Axis, side: str) -> str:
    marks = (f'<span style="{side}:{axis.place(x):.2%}">{escape(t)}</span>' for x, t in axis.ticks)
    return f'<div class="ticks {side}">{"".join(marks)}</div>'


def _intervals(chart: Intervals) -> str:
    rows = "".join(_name(row.name) + _track(row, chart) for row in chart.rows)
    return f'<div class="rows">{rows}<span></span>{_ticks(chart.axis, "left")}</div>'


def _track(row: Span, chart: Intervals) -> str:
    axis = chart.axis
    marks = [
        f'<i class="band" style="{_stretch(axis, band.low, band.high)};background:{band.colour}" '
        f'title="{escape(band.name)}"><span>{escape(band.name)}</span></i>'
        for band in row.bands
    ]
    for kind, ends in (("wider", row.wider), ("interval", row.interval)):
        if ends:
            marks.append(f'<i class="{kind}" style="{_stretch(axis, *ends)}"></i>')
    for kind, value in (("reference", chart.reference), ("value", row.value)):
        if value is not None:
            marks.append(f'<i class="{kind}" style="left:{axis.place(value):.2%}"></i>')
    return f'<div class="track">{"".join(marks)}</div>'


def _bars(chart: Bars) -> str:
    longest = max(chart.shares) or 1
    rows = "".join(
        f'{_name(name)}<div class="bar"><i style="width:{share / longest:.2%}"></i>'
        f"{escape(wording.percent(share))}</div>"
        for name, share in zip(chart.names, chart.shares, strict=True)
    )
    return f'<div class="rows">{rows}</div>'


def _heat_map(chart: HeatMap) -> str:
    def cell(share: float) -> str:
        ink = ";color:#fff" if share > 0.65 else ""
        return f'<td style="background:rgba(37,99,168,{share:.2f}){ink}">{100 * share:.0f}</td>'

    header = "".join(f"<th>{_name(name, _LONGEST_HEADING)}</th>" for name in chart.names)
    rows = "".join(
        f"<tr><th>{_name(name, 2 * _LONGEST_HEADING)}</th>{''.join(map(cell, shares))}</tr>"
        for name, shares in zip(chart.names, chart.shares, strict=True)
    )
    crowded = " crowded" * (len(chart.names) * max(map(len, chart.names)) > 32)
    return (
        f'<table class="heat{crowded}" style="max-width:{10 + 4.5 * len(chart.names)}em">'
        f"<thead><tr><th></th>{header}</tr></thead><tbody>{rows}</tbody></table>"
    )


def _points(chart: Points) -> str:
    places = [(f"{chart.x.place(p.x):.2%}", f"{1 - chart.y.place(p.y):.2%}") for p in chart.points]
    heights = (f"{1 - chart.y.place(y):.2%}" for y, _ in chart.y.ticks)
    marks = [f'<line class="rule" x1="0" x2="100%" y1="{y}" y2="{y}"/>' for y in heights]
    for (x1, y1), (x2, y2) in pairwise(places if chart.joined else ()):
        marks.append(f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>')
    radius = 4 if len(places) < 300 else 2.5
    for point, (x, y) in zip(chart.points, places, strict=True):
        tip = f"<title>{escape(wording.shortened(point.name, 40))}: {point.y:.3f}</title>"
        marks.append(
            f'<svg x="{x}" y="{y}"><path d="M0-6 6 0 0 6-6 0z">{tip}</path></svg>'
            if point.flagged
            else f'<circle cx="{x}" cy="{y}" r="{radius}">{tip}</circle>'
        )
    return (
        f'<div class="plot"><span class="upright">{escape(chart.y.title)}</span>'
        f'{_ticks(chart.y, "bottom")}<svg role="img" aria-label="{escape(chart.title)}">'
        f"{''.join(marks)}</svg>{_ticks(chart.x, 'left')}"
        f'<span class="across">{escape(chart.x.title)}</span></div>'
    )
