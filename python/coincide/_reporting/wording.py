"""Values of the document as short text, with nothing that a terminal would act on."""

from collections.abc import Sequence
from typing import Any

from coincide._reporting.plain import Json
from coincide._table import cell_text

MOST_IN_A_LINE = 6
_LONGEST_NAME = 200


def name(value: Any, joint: str = " / ") -> str:
    """An id, of one column or several."""
    if isinstance(value, list):
        return joint.join(map(name, value))
    return shortened(cell_text(str(value)), _LONGEST_NAME) or '""'


def label(value: Any) -> str:
    return "{" + name(value, ", ") + "}" if isinstance(value, list) else name(value)


def shortened(text: str, most: int) -> str:
    """The middle goes, since ids and paths often differ only at their end."""
    tail = (most - 3) // 2
    return text if len(text) <= most else f"{text[: most - 3 - tail]}...{text[-tail:]}"


def number(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}z.3f}"


def percent(share: float | None) -> str:
    if share is None:
        return "-"
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def interval(row: Json | None, sign: str = "") -> str:
    if not row or row["low"] is None:
        return "-"
    return f"{number(row['low'], sign)} to {number(row['high'], sign)}"


def estimate(row: Json, with_interval: bool = True) -> str:
    if row["value"] is None:
        return "undefined"
    return number(row["value"]) + f" ({interval(row)})" * (with_interval and row["low"] is not None)


def reading(row: Json) -> str:
    """The value's band, and the lower one that its interval reaches."""
    band, lowest = row["reading"] or "", row["reading_low"]
    return band if lowest in (None, band, "undefined") else f"{band}, may be {lowest}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def counts(of: Json) -> str:
    nouns = ("question", "item", "rater", "label")
    return ", ".join(count(of[f"n_{n}s"], n) for n in nouns if of.get(f"n_{n}s") is not None)


def title(coefficient: Json) -> str:
    variant = coefficient["variant"].removesuffix(" weights")
    return name(f"{coefficient['title']} ({variant})" if variant else coefficient["title"])


def moment(start: str | float) -> str:
    """An ISO 8601 time without the parts that are zero, or a number."""
    if not isinstance(start, str):
        return f"{start:,.12g}"
    return name(start[:19].removesuffix(":00").removesuffix("T00:00").replace("T", " "))


def some(texts: Sequence[str], total: int | None = None) -> str:
    shown = [shortened(text, 70) for text in texts[:MOST_IN_A_LINE]]
    more = (total or len(texts)) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more > 0 else "")
