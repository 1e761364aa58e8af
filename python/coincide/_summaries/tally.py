"""The public Tally."""

from collections.abc import Iterable, Sequence
from typing import Any

from coincide import _core
from coincide._data.contents import Contents, contents_of, refuse_empty
from coincide._errors import InputError, public
from coincide._summaries.overlap import IdSample, join_samples, sample_ids
from coincide._summaries.profiles import add_contents, condensed
from coincide._summaries.stored import Holdings, from_plain, to_plain


@public
class Tally:
    """Ratings reduced to how many items got each combination of labels.

    Make one with `Ratings.tally` or `coincide.dask.tally`; ``Tally()`` is empty. Tallies of
    different items add with ``+`` or `sum`, and pickle in a format that later releases read. Every
    coefficient that needs no rater identity takes one, and gives what the whole data would.

    Examples
    --------
    >>> import coincide as co
    >>> monday = co.Ratings.from_wide([["a", "a"], ["a", "b"]], rows="items").tally()
    >>> tuesday = co.Ratings.from_wide([["c", "c"], ["b", "b"]], rows="items").tally()
    >>> monday + tuesday
    Tally(4 items, 8 labels, 3 categories)
    >>> round(co.krippendorff_alpha(monday + tuesday).value, 3)
    0.667
    """

    __slots__ = ("_holdings",)

    def __init__(self, _holdings: Holdings | None = None, /) -> None:
        self._holdings = _holdings or Holdings()

    @staticmethod
    def combine(tallies: Iterable["Tally"], *, assume_disjoint: bool = False) -> "Tally":
        """Add many tallies at once.

        Parameters
        ----------
        tallies : iterable of Tally
        assume_disjoint : bool, default False
            Tallies that are seen to share an item or cluster id are refused. Pass True if equal
            ids name different things, as when each shard numbers its items from 1.

        Examples
        --------
        >>> import coincide as co
        >>> days = [{"item": [1, 1], "rater": ["a", "b"], "label": [x, 2]} for x in (1, 2)]
        >>> tallies = [co.Ratings.from_long(day).tally() for day in days]
        >>> co.Tally.combine(tallies, assume_disjoint=True).n_items
        2
        """
        parts = []
        for tally in tallies:
            if not isinstance(tally, Tally):
                raise TypeError(
                    f"expected a Tally, not {type(tally).__name__}; use ratings.tally()"
                )
            parts.append(tally._holdings)  # noqa: SLF001
        filled = [part.contents for part in parts if part.contents is not None]
        return Tally(
            Holdings(
                add_contents(filled) if len(filled) > 1 else next(iter(filled), None),
                _joint_sample([part.items for part in parts], "item", assume_disjoint),
                _joint_sample([part.clusters for part in parts], "cluster", assume_disjoint),
            )
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally.combine([self, other]) if isinstance(other, Tally) else NotImplemented

    def __radd__(self, other: int) -> "Tally":
        """`sum` starts from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def condense(self) -> "Tally":
        """Keep only what interval alpha, the one-way ICC and their analytic intervals need.

        The result has a fixed size. Fractional scores with many values are condensed without
        asking; whole numbers are not, since they may name classes.

        Examples
        --------
        >>> import coincide as co
        >>> co.Ratings.from_wide([[310, 325], [980, 955]], rows="items").tally().condense()
        Tally(2 items, 4 labels, condensed)
        """
        contents = self._holdings.contents
        return Tally(self._holdings._replace(contents=contents and condensed(contents)))

    @property
    def condensed(self) -> bool:
        """Whether only moments of the scores are kept; see `condense`."""
        return self.n_items > 0 and self._contents.data.is_condensed

    @property
    def n_items(self) -> int:
        """The items with at least one label."""
        return self._totals()[0]

    @property
    def n_labels(self) -> int:
        """The labels given, without missing ones and repeats."""
        return self._totals()[1]

    @property
    def categories(self) -> tuple[Any, ...]:
        """The scale, in order. A condensed tally has none."""
        return tuple(contents_of(self).scale.labels) if self.n_items else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was merged or left out when the shards were read, with their counts added up."""
        return self._contents.notes if self.n_items else ()

    @property
    def _contents(self) -> Contents:
        refuse_empty(self._holdings.contents is not None)
        assert self._holdings.contents
        return self._holdings.contents

    def _totals(self) -> tuple[int, int]:
        return self._contents.data.totals() if self._holdings.contents else (0, 0)

    def __repr__(self) -> str:
        size = self._contents.scale.size if self.n_items else 0
        scale = "condensed" if self.condensed else f"{size:,} categories"
        return f"Tally({self.n_items:,} items, {self.n_labels:,} labels, {scale})"

    def __getstate__(self) -> dict[str, Any]:
        return to_plain(self._holdings)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._holdings = from_plain(state)


def tally_of(contents: Contents, *, hold_ids: bool = True, as_numbers: bool = False) -> Tally:
    """Parts that are disjoint by construction need not `hold_ids` for the exact check.

    `as_numbers` is for a tally that may meet one whose ids are of another type.
    """
    contents = contents._replace(data=_core.judging.folded(contents.data) or contents.data)
    return Tally(Holdings(add_contents([contents]), *sample_ids(contents, hold_ids, as_numbers)))


def _joint_sample(samples: Sequence[IdSample], role: str, assume_disjoint: bool) -> IdSample:
    if assume_disjoint:  # an id may then be counted twice, which the exact checks must not see
        return join_samples([sample.inexact() for sample in samples])[0]
    joint, n_shared = join_samples(samples)
    if n_shared:
        raise InputError(
            f"the tallies overlap: they share {role}s ({n_shared:,} found), "
            f"and a sum would count each as two. Split the data by {role}, as coincide.dask.tally "
            f"does, and add each shard once. If equal ids name different {role}s, use "
            "Tally.combine(tallies, assume_disjoint=True)"
        )
    return joint
