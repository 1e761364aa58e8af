"""Noticing, in bounded space, that two tallies hold the same item or cluster.

A sample keeps the smallest hashes of the ids. The hash is the same everywhere, so an id that two
shards share is among the smallest of both about as often as it is among those of the larger one.
Two things make the check exact where they can: all the hashes, while the process has room for
them, and a count of whole-number ids, which cannot exceed their range.
"""

import os
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.values import Values
from coincide._core.data import Dataset
from coincide._data.contents import Contents
from coincide._data.subsets import labelled_items
from coincide._summaries.hashing import Hashed, Hashes, chain, hash_values, on_both

SAMPLE_SIZE = 1024
MOST_HELD = 2**24  # hashes in all of a process's tallies, past which new ones keep only a sample

_NO_HASHES: Hashes = np.empty(0, np.uint64)
_serial_numbers: "weakref.WeakKeyDictionary[Dataset, Hashes]" = weakref.WeakKeyDictionary()
_n_held = 0


class Span(NamedTuple):
    """Of whole-number ids."""

    low: int
    high: int
    n_ids: int


class IdSample(NamedTuple):
    """Each array holds distinct hashes in ascending order."""

    smallest: Hashes = _NO_HASHES
    # Each shard's first and last id: a table cut by rows splits just those, one in millions.
    ends: Hashes = _NO_HASHES
    span: Span | None = None
    held: tuple[Hashes, ...] = ()  # disjoint, the longest first; never stored
    # The same with "7" taken for 7, if that changes any. Hashes cannot be converted, so the ids as
    # written are kept too, for the stored tallies that have only those.
    as_numbers: "IdSample | None" = None

    def inexact(self) -> "IdSample":
        """Without what the exact checks read."""
        other = self.as_numbers and self.as_numbers.inexact()
        return IdSample(self.smallest, self.ends, as_numbers=other)


def sample_ids(contents: Contents, hold: bool, as_numbers: bool) -> tuple[IdSample, IdSample]:
    """Samples of the items and of the clusters that have a label."""
    data, columns, ids = contents.data, contents.per_item, contents.item_ids
    if ids is None or contents.numbered:
        # Row numbers say nothing of which items these are, but adding the same ratings twice shows.
        serial = _serial_numbers.setdefault(data, np.frombuffer(os.urandom(8), np.uint64))
        return IdSample(serial), IdSample()

    def sample(hashes: Hashed, span: Span | None) -> IdSample:
        differ = as_numbers and hashes.as_numbers is not hashes.written
        other = _sample(hashes.as_numbers, None, hold) if differ else None
        return _sample(hashes.written, span, hold)._replace(as_numbers=other)

    labelled = labelled_items(contents)
    hashes = _hashes_at(ids, labelled)
    if groups := columns.get("by"):
        hashes = on_both(chain, hashes, _hashes_at(groups.dictionary, groups.codes[labelled]))
    items = sample(hashes, None if groups else _span(ids, labelled))
    if not (clusters := columns.get("cluster")):
        return items, IdSample()
    used = _core.encode.count_codes(clusters.codes[labelled], clusters.n_values) > 0
    ids = clusters.dictionary
    return items, sample(_hashes_at(ids, used), _span(ids, used))


def _hashes_at(ids: Values, places: NDArray[Any]) -> Hashed:
    return on_both(lambda hashes: hashes[places], hash_values(ids))


def join_samples(samples: Sequence[IdSample]) -> tuple[IdSample, int]:
    """The sample of all the ids, and how many it shows to be in more than one part."""
    joint, n_shared = _join(samples)
    if not any(sample.as_numbers for sample in samples):
        return joint, n_shared
    other, n_others = _join([sample.as_numbers or sample for sample in samples])
    return joint._replace(as_numbers=other), max(n_shared, n_others)


def _join(samples: Sequence[IdSample]) -> tuple[IdSample, int]:
    stored = [np.union1d(sample.smallest, sample.ends) for sample in samples]
    seen = np.sort(np.concatenate([_NO_HASHES, *stored]))
    shared = [seen[1:][seen[1:] == seen[:-1]]]

    held: list[Hashes] = []
    for sample in samples:
        shared += [_common(run, other) for run in sample.held for other in held]
        held = _merged([*held, *sample.held])
    for sample, own in zip(samples, stored, strict=True):
        shared += [] if sample.held else [_common(own, other) for other in held]
    n_shared = len(np.unique(np.concatenate(shared)))

    span = None
    if spans := [sample.span for sample in samples if sample.span]:
        lows, highs, counts = zip(*spans, strict=True)
        span = Span(min(lows), max(highs), sum(counts))
        n_shared = max(n_shared, span.n_ids - (span.high - span.low + 1))
    fields = [sample.smallest for sample in samples], [sample.ends for sample in samples]
    smallest, ends = (_smallest(np.unique(np.concatenate([_NO_HASHES, *f]))) for f in fields)
    return IdSample(smallest, ends, span, tuple(held)), n_shared


def _sample(hashes: Hashes, span: Span | None, hold: bool) -> IdSample:
    if not len(hashes):
        return IdSample()
    ends = np.unique(hashes[[0, -1]])
    if not hold or _n_held + len(hashes) > MOST_HELD:
        return IdSample(_smallest(hashes), ends, span)
    hashes.sort()
    return IdSample(np.unique(hashes[:SAMPLE_SIZE]), ends, span, (_counted(hashes),))


def _span(ids: Values, used: NDArray[np.bool_]) -> Span | None:
    if ids.strings is not None or ids.array.dtype.kind not in "iu" or not used.any():
        return None
    numbers = ids.array[used]
    distinct = (numbers[1:] > numbers[:-1]).all()  # a frame's index need not be
    return Span(int(numbers[0]), int(numbers[-1]), len(numbers)) if distinct else None


def _smallest(hashes: Hashes) -> Hashes:
    if len(hashes) > SAMPLE_SIZE:
        hashes = np.partition(hashes, SAMPLE_SIZE)[:SAMPLE_SIZE]
    return np.unique(hashes)


def _common(first: Hashes, second: Hashes) -> Hashes:
    few, many = sorted((first, second), key=len)
    return np.compress(many.take(np.searchsorted(many, few), mode="clip") == few, few)


def _merged(runs: list[Hashes]) -> list[Hashes]:
    """Runs that at least halve in length, so that adding n shards one by one takes n log n."""
    merged: list[Hashes] = []
    for run in sorted(runs, key=len, reverse=True):
        merged.append(run)
        while len(merged) > 1 and len(merged[-2]) < 2 * len(merged[-1]):
            both = np.concatenate([merged.pop(), merged.pop()])
            both.sort(kind="stable")
            merged.append(_counted(both))
    return merged


def _counted(hashes: Hashes) -> Hashes:
    """They count towards MOST_HELD for as long as they live."""
    _count(len(hashes))
    weakref.finalize(hashes, _count, -len(hashes))
    return hashes


def _count(change: int) -> None:
    global _n_held
    _n_held += change
