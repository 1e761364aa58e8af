"""The labels that every coefficient and diagnostic takes."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Literal

import numpy as np

from coincide._columns.columns import values_or_none
from coincide._columns.values import Values
from coincide._data import stored
from coincide._data.build import Rules, build, columns_of, roles_of
from coincide._data.contents import Contents
from coincide._data.counted import read_counts, read_table
from coincide._data.pairs import merge_orders, read_pairs, read_rankings
from coincide._data.scale import Level
from coincide._data.subsets import masks_of, subset
from coincide._data.wide import read_wide
from coincide._errors import public
from coincide._summaries.tally import Tally, tally_of
from coincide._table import Table


@public
class Ratings:
    """Who gave which label to which item. Immutable, and independent of the data it came from.

    Build one with `from_long`, `from_wide`, `from_counts`, `from_table`, `from_pairs` or
    `from_rankings`.

    None, NaN, nulls and masked cells are missing; the texts "None", "NA" and "nan" are labels.
    Sets and lists of tags are set-valued labels. Tuples are compared whole.
    """

    __slots__ = ("_contents",)

    def __init__(self, contents: Contents) -> None:
        if not isinstance(contents, Contents):
            raise TypeError("build Ratings with Ratings.from_long or Ratings.from_wide")
        self._contents = contents

    @classmethod
    def from_long(
        cls,
        data: Any,
        *,
        item: Hashable | Sequence[Hashable] = "item",
        rater: Hashable | None = "rater",
        label: Hashable = "label",
        duplicates: Literal["error", "first", "last"] = "error",
        cluster: Hashable | None = None,
        by: Hashable | None = None,
        gold: Hashable | None = None,
        time: Hashable | None = None,
        categories: Iterable[Any] | None = None,
        missing: Any = None,
    ) -> "Ratings":
        """Read one row a label.

        Parameters
        ----------
        data : pandas, polars, pyarrow or DuckDB table, Hugging Face Dataset, or dict of columns
        item : column name, or a list of them
        rater : column name, or None if the raters are anonymous
        label : column name
        duplicates : {"error", "first", "last"}
            What to do when a rater gave one item different labels. A repeat of the same label
            always counts once. "first" and "last" keep that row even if it has no label.
        cluster : column name, optional
            Items that share a value, such as a prompt, are resampled together.
        by : column name, optional
            A group, such as a batch or language. Items are distinct across groups, and chance is
            taken within each. For questions with scales of their own, see `Study`.
        gold : column name, optional
            The item's known answer, where it has one.
        time : column name, optional
            When the label was given: numbers, datetimes or dates as text.
        categories : sequence, optional
            The full scale, in order.
        missing : value or list of values, optional
            Further values that mean "no label".

        Examples
        --------
        >>> rows = {"item": [1, 1, 2, 2], "rater": list("abab"), "label": ["y", "y", "n", "y"]}
        >>> Ratings.from_long(rows)
        Ratings(2 items, 2 raters, 4 labels, 2 categories)
        """
        roles = roles_of(
            item, label=label, rater=rater, cluster=cluster, by=by, gold=gold, time=time
        )
        return cls(build(columns_of(data, roles), roles, Rules(duplicates, categories, missing)))

    @classmethod
    def from_wide(
        cls,
        data: Any,
        *,
        rows: Literal["items", "raters"],
        categories: Iterable[Any] | None = None,
        missing: Any = None,
    ) -> "Ratings":
        """Read a grid of labels.

        Parameters
        ----------
        data : 2-D array, nested lists, frame or dict of columns
        rows : {"items", "raters"}
            What a row is. It has no default, because the wrong way round still gives a number.
        categories, missing
            As in `from_long`.

        Examples
        --------
        >>> Ratings.from_wide([[1, 2, 3], [1, None, 3]], rows="raters")
        Ratings(3 items, 2 raters, 5 labels, 3 categories)
        """
        return cls(read_wide(data, rows, categories, missing))

    @classmethod
    def from_counts(cls, counts: Any, *, categories: Iterable[Any] | None = None) -> "Ratings":
        """Read how often each item (row) got each category (column).

        A frame's column names are the labels. Otherwise they are `categories`, or 1, 2, ...

        Examples
        --------
        >>> Ratings.from_counts([[3, 0], [1, 2]], categories=["no", "yes"])
        Ratings(2 items, 6 labels, 2 categories)
        """
        return cls(read_counts(counts, categories))

    @classmethod
    def from_table(cls, table: Any, *, categories: Iterable[Any] | None = None) -> "Ratings":
        """Read two raters' contingency table.

        A labelled pandas frame is aligned by label. Any other table must be square, and its labels
        are `categories`, or 1, 2, ...

        Examples
        --------
        >>> Ratings.from_table([[45, 5], [10, 40]])
        Ratings(100 items, 2 raters, 200 labels, 2 categories)
        """
        return cls(read_table(table, categories))

    @classmethod
    def from_pairs(
        cls,
        data: Any,
        *,
        item: Hashable | Sequence[Hashable] = "item",
        rater: Hashable | None = "rater",
        first: Hashable = "first",
        second: Hashable = "second",
        winner: Hashable = "winner",
        tie: Any = "tie",
        positional: Sequence[Any] | None = None,
        strength: Hashable | None = None,
        duplicates: Literal["error", "first", "last"] = "error",
        cluster: Hashable | None = True,
        by: Hashable | None = None,
        gold: Hashable | None = None,
        time: Hashable | None = None,
        missing: Any = None,
    ) -> "Ratings":
        """Read one row a preference between two responses.

        An item is ``(prompt, former, latter)``, with the responses sorted, whichever was shown
        first. Its labels are "former", "tie" and "latter"; graded ones are "former by 2" and so on.
        A rater who judged both orders gives one label, which is a tie if the verdict changed.

        Parameters
        ----------
        data : pandas, polars, pyarrow or DuckDB table, Hugging Face Dataset, or dict of columns
        item : column name, or a list of them
            The prompt.
        rater : column name, or None if the raters are anonymous
        first, second : column name
            The responses' ids or texts, in the order shown.
        winner : column name
            Holds the value of `first`, that of `second`, or a tie. For chosen/rejected data, name
            the chosen column as both `first` and `winner`.
        tie : value or list of values
        positional : sequence, optional
            The values of `winner` if it names a side, from the clearest win for `first` to the
            clearest for `second`: ``["model_a", "model_b"]`` or ``range(1, 8)``. The middle one
            of an odd number is a tie.
        strength : column name, optional
            By how much the winner won: whole numbers (0 is a tie) or an ordered categorical.
        cluster : column name, True or None
            Pairs that are resampled together; by default those of one prompt.
        gold : column name, optional
            The known winner, written as in `winner`.
        duplicates, by, time, missing
            As in `from_long`. A duplicate is a rater's second row for a pair in the same order.

        Examples
        --------
        >>> rows = {"item": [1, 1], "rater": ["ann", "bo"], "winner": ["x", "x"]}
        >>> Ratings.from_pairs(rows | {"first": ["x", "y"], "second": ["y", "x"]})
        Ratings(1 items, 2 raters, 2 labels, 2 categories)
        """
        named = None if isinstance(cluster, bool) else cluster
        roles = roles_of(item, first=first, second=second, winner=winner, strength=strength)
        roles |= roles_of(item, rater=rater, cluster=named, by=by, gold=gold, time=time)
        return cls(
            merge_orders(
                read_pairs(data, roles, tie, positional, missing),
                roles,
                cluster is True,
                duplicates,
            )
        )

    @classmethod
    def from_rankings(
        cls,
        data: Any,
        *,
        item: Hashable | Sequence[Hashable] = "item",
        rater: Hashable = "rater",
        response: Hashable = "response",
        rank: Hashable = "rank",
        higher_is_better: bool = False,
        cluster: Hashable | None = True,
        by: Hashable | None = None,
        time: Hashable | None = None,
    ) -> "Ratings":
        """Read one row a ranked response, as preferences between every two that a rater ranked.

        The lowest `rank` is the best unless `higher_is_better`, equal ranks tie, and a response
        with no rank is in no pair. The rest is as in `from_pairs`.

        Examples
        --------
        >>> rows = {"item": [1] * 3, "rater": ["ann"] * 3, "response": list("xyz")}
        >>> Ratings.from_rankings(rows | {"rank": [2, 1, 2]})
        Ratings(3 items, 1 raters, 3 labels, 3 categories)
        """
        named = None if isinstance(cluster, bool) else cluster
        roles = roles_of(
            item, response=response, rank=rank, rater=rater, cluster=named, by=by, time=time
        )
        return cls(
            merge_orders(read_rankings(data, roles, higher_is_better), roles, cluster is True)
        )

    @property
    def n_items(self) -> int:
        """The items with at least one label."""
        return self._contents.data.totals()[0]

    @property
    def n_labels(self) -> int:
        """The labels given, without missing ones and repeats."""
        return self._contents.data.totals()[1]

    @property
    def n_raters(self) -> int | None:
        """The raters with at least one label; None if they are anonymous."""
        return self._contents.n_raters

    @property
    def raters(self) -> tuple[Any, ...]:
        """The ids of the raters with at least one label."""
        return tuple(self._contents.raters)

    @property
    def categories(self) -> tuple[Any, ...]:
        """The scale, in order. It stays the same in subsets, groups and resamples."""
        return tuple(self._contents.scale.labels)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was merged or left out when the data was read."""
        return self._contents.notes

    @property
    def level(self) -> Level:
        """The level of measurement that a `Study` gave this question, if any."""
        return self._contents.scale.level

    def tally(self, *, pool: bool = False) -> Tally:
        """Reduce the items to their weighted profiles, which add up across shards and pickle.

        The groups of ``by=`` are kept apart, unless `pool`.
        """
        return tally_of(self._contents.pooled(pool), as_numbers=True)

    def to_long(self) -> Table:
        """One row a label, item by item.

        Returns
        -------
        Table
            ``item`` and ``label``, and whichever of ``rater``, ``group``, ``cluster``, ``gold`` and
            ``time`` the ratings have. The items of a contingency table are numbered from 0.

        Examples
        --------
        >>> Ratings.from_wide({"a": ["x", "y"], "b": ["x", None]}, rows="items").to_long()
        item  rater  label
           0  a      x
           0  b      x
           1  a      y
        """
        contents = self._contents
        items, raters, codes = contents.data.labels()
        columns: dict[str, Any] = {
            "item": (contents.item_ids or Values.positions(self.n_items)).select(
                items.astype(np.int64)
            )
        }
        if contents.rater_ids:
            columns["rater"] = contents.rater_ids.select(raters.astype(np.int64))
        columns["label"] = Values.of(contents.scale.values).select(codes)
        for role, column in contents.per_item.items():
            own = column.codes[items]
            columns["group" if role == "by" else role] = (
                values_or_none(column.values, own)
                if role == "gold"
                else column.dictionary.select(own)
            )
        if "time" in contents.per_label:
            columns["time"] = contents.per_label["time"]
        return Table(columns)

    def select(self, *, raters: Any = None, items: Any = None) -> "Ratings":
        """Keep only the labels from these raters on these items, each one id or several.

        Examples
        --------
        >>> ratings = Ratings.from_wide({"a": [1, 2], "b": [1, 2], "c": [2, 2]}, rows="items")
        >>> ratings.select(raters=["a", "b"]).raters
        ('a', 'b')
        """
        return Ratings(subset(self._contents, *masks_of(self._contents, items, raters)))

    def drop(self, *, raters: Any = None, items: Any = None) -> "Ratings":
        """Leave out every label from these raters, and every label on these items."""
        masks = masks_of(self._contents, items, raters)
        return Ratings(subset(self._contents, *(None if mask is None else ~mask for mask in masks)))

    def __repr__(self) -> str:
        counts = {
            "items": self.n_items,
            "raters": self.n_raters,
            "labels": self.n_labels,
            "categories": self._contents.scale.size,
        }
        return f"Ratings({', '.join(f'{n:,} {of}' for of, n in counts.items() if n is not None)})"

    def __copy__(self) -> "Ratings":
        return self

    def __deepcopy__(self, memo: object) -> "Ratings":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return stored.to_plain(self._contents)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._contents = stored.from_plain(state)
