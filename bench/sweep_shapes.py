"""The shapes of data that `sweep.py` runs on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import workloads


class Shape(NamedTuple):
    raters: int = 5
    categories: int | None = 5
    """None for continuous scores."""
    missing: float = 0
    skewed: bool = False
    pool: int | None = None
    """The number of workers that each item's raters come from. Such data is only ever long."""
    shuffled: bool = True
    ids: Callable = np.asarray


SHAPES = {
    "plain": Shape(),
    "2 raters": Shape(raters=2),
    "50 raters": Shape(raters=50),
    "5k raters": Shape(raters=5000),
    "2 labels": Shape(categories=2),
    "30 labels": Shape(categories=30),
    "5k labels": Shape(categories=5000),
    "scores": Shape(categories=None),
    "95% gaps": Shape(raters=50, missing=0.95),
    "skewed": Shape(skewed=True),
    "crowd": Shape(pool=20_000),
    "sorted": Shape(pool=20_000, shuffled=False),
    "64-bit ids": Shape(pool=20_000, ids=workloads.sparse_ids),
    "UUIDs": Shape(pool=20_000, ids=workloads.uuid_ids),
    "URL ids": Shape(pool=20_000, ids=partial(workloads.text_ids, prefix="https://a.example/" * 3)),
}


@dataclass
class Data:
    """One shape at one size. Each form is made when first needed."""

    shape: Shape
    size: int
    folder: Path

    @property
    def level(self):
        return "nominal" if self.shape.categories else "interval"

    @cached_property
    def wide(self):
        """`size` cells, so a shape with gaps has fewer labels. Never under ten items."""
        raters = min(self.shape.raters, self.size // 10)
        if not self.shape.categories:
            return workloads.wide_scores(self.size // raters, raters)
        options = {"missing": self.shape.missing, "skewed": self.shape.skewed}
        return workloads.wide_labels(self.size // raters, raters, self.shape.categories, **options)

    @cached_property
    def long(self):
        """A polars frame."""
        shape = self.shape
        columns = workloads.long_columns(self.wide, pool=shape.pool, shuffled=shape.shuffled)
        return pl.DataFrame(columns | {key: shape.ids(columns[key]) for key in ("item", "rater")})

    @cached_property
    def annotated(self):
        """`long` with a cluster, a group, a gold label and a time for each row."""
        key = pl.col("item").hash()
        cluster = key % max(5, len(self.wide) // 4)
        gold = pl.col("label").first().over("item")
        return self.long.with_columns(
            cluster=cluster, group=key % 4, gold=gold, time=pl.int_range(pl.len())
        )

    @cached_property
    def pairs(self):
        """`long` as preferences between an item's two responses, shown in either order."""
        first = pl.int_range(pl.len()).hash() % 2
        winner = (pl.col("label").rank("dense") % 2).cast(pl.UInt64)
        return self.long.select("item", "rater", first=first, second=1 - first, winner=winner)

    @cached_property
    def rankings(self):
        """Half of `pairs`, with a row for each response."""
        half = self.pairs.head(len(self.pairs) // 2)
        return pl.concat(
            half.select("item", "rater", response=side, rank=(pl.col(side) != pl.col("winner")) + 1)
            for side in ("first", "second")
        )

    def file(self, suffix):
        path = self.folder / f"ratings.{suffix}"
        if not path.exists():
            getattr(self.long, f"write_{suffix}")(path)
        return path
