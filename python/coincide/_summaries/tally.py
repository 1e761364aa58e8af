"""The public Tally."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from coincide import _core
from coincide._columns.values import to_list
from coincide._data.contents import Contents, refuse_empty
from coincide._errors import InputError
from coincide._summaries.moments import Moments, add_moments, is_continuous, moments_of
from coincide._summaries.overlap import IdSample, join_samples, sample_ids
from coincide._summaries.profiles import add_profiles
from coincide._summaries.storage import Holdings, from_plain, to_plain

CONDENSED_LIMITS = (
    "this tally is condensed: of its continuous scores it keeps only what "
    "krippendorff_alpha(tally, 'interval'), icc(tally, '1,1'), icc(tally, '1,k') and their "
    "analytic intervals need. For anything else use Ratings, or round the scores before tallying"
)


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

    __module__ = "coincide"  # pickles name the class, so its name must outlast any reorganisation
    __slots__ = ("_holdings",)

    def __init__(self) -> None:
        self._holdings = Holdings()

    @staticmethod
    def _of(holdings: Holdings) -> "Tally":
        tally = Tally()
        tally._holdings = holdings
        return tally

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
            parts.append(tally._holdings)
        return Tally._of(
            Holdings(
                _add_bodies([part.body for part in parts if part.body is not None]),
                _joint_sample([part.items for part in parts], "item", assume_disjoint),
                _joint_sample([part.clusters for part in parts], "cluster", assume_disjoint),
                _add_notes(note for part in parts for note in part.notes),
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
        body = self._holdings.body
        if not isinstance(body, Contents):
            return self
        return Tally._of(self._holdings._replace(body=moments_of(body)))

    @property
    def condensed(self) -> bool:
        """Whether only moments of the scores are kept; see `condense`."""
        return self._moments is not None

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
        return tuple(to_list(self._contents.categories.values)) if self.n_items else ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was merged or left out when the shards were read, with their counts added up."""
        return self._holdings.notes

    @property
    def _contents(self) -> Contents:
        body = self._holdings.body
        if isinstance(body, Contents):
            return body._replace(notes=self.notes)
        refuse_empty(self.n_items)
        raise InputError(CONDENSED_LIMITS)

    @property
    def _moments(self) -> Moments | None:
        body = self._holdings.body
        return body if isinstance(body, Moments) else None

    def _totals(self) -> tuple[int, int]:
        body = self._holdings.body
        return (body.data if isinstance(body, Contents) else body).totals() if body else (0, 0)

    def _with_notes(self, *notes: str) -> "Tally":
        return Tally._of(self._holdings._replace(notes=(*self.notes, *notes)))

    def __repr__(self) -> str:
        body = self._holdings.body
        size = body.categories.size if isinstance(body, Contents) else 0
        scale = "condensed" if self.condensed else f"{size:,} categories"
        return f"Tally({self.n_items:,} items, {self.n_labels:,} labels, {scale})"

    def __getstate__(self) -> dict[str, Any]:
        return to_plain(self._holdings)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._holdings = from_plain(state)


def tally_of(contents: Contents, *, hold_ids: bool = True) -> Tally:
    """Parts that are disjoint by construction need not `hold_ids` for the exact check."""
    contents = contents._replace(data=_core.judging.folded(contents.data) or contents.data)
    body = moments_of(contents) if is_continuous(contents) else add_profiles([contents])
    return Tally._of(Holdings(body, *sample_ids(contents, hold_ids), contents.notes))


def _add_bodies(bodies: Sequence[Contents | Moments]) -> Contents | Moments | None:
    if len(bodies) < 2:
        return bodies[0] if bodies else None
    profiles = [body for body in bodies if isinstance(body, Contents)]
    moments = [body for body in bodies if isinstance(body, Moments)]
    if len({p.data.has_clusters for p in profiles} | {m.clustered for m in moments}) > 1:
        raise InputError("only some of the tallies have clusters; pass cluster= for every shard")
    if len({tuple(p.data.mirror) for p in profiles}) > 1:
        raise InputError(
            "the tallies are not all of the same kind of pairwise preference; build every shard "
            "in the same way"
        )
    if moments:
        return add_moments([*moments, *map(moments_of, profiles)])
    total = add_profiles(profiles)
    return moments_of(total) if is_continuous(total) else total


def _joint_sample(samples: Sequence[IdSample], role: str, assume_disjoint: bool) -> IdSample:
    if assume_disjoint:  # an id may then be counted twice, which the exact checks must not see
        return join_samples([IdSample(sample.smallest, sample.ends) for sample in samples])[0]
    joint, n_shared = join_samples(samples)
    if n_shared:
        raise InputError(
            f"the tallies overlap: they share {role}s ({n_shared:,} found), "
            f"and a sum would count each as two. Split the data by {role}, as coincide.dask.tally "
            f"does, and add each shard once. If equal ids name different {role}s, use "
            "Tally.combine(tallies, assume_disjoint=True)"
        )
    return joint


def _add_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once; those that start with a count and differ only in it are added up."""
    counts = Counter[str]()
    for note in notes:
        if counted := re.fullmatch(r"([0-9][0-9,]*)( .*)", note):
            counts[counted[2]] += int(counted[1].replace(",", ""))
        else:
            counts[note] = 0
    return tuple(f"{count:,}{text}" if count else text for text, count in counts.items())


__test__ = {"Tally": Tally}  # doctest would otherwise look for it in `coincide`
