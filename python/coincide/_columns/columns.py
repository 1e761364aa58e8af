"""Columns of any values -> integer codes and a dictionary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.containers import Categorical, as_numeric, mask_of, plain_objects, unwrap
from coincide._columns.lists import refuse_no_sets
from coincide._columns.orders import merged_order, orders_error
from coincide._columns.values import (
    Values,
    as_typed,
    object_array,
    pandas_null,
    plain,
    sorted_order,
    to_list,
)
from coincide._core.encode import ArrowColumn, Numbers
from coincide._errors import InputError

MISSING = 0xFFFFFFFF
Codes = NDArray[np.uint32]

_TIME_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns", "D": "D"}


class Column:
    """``values[codes[i]]`` is cell ``i``, unless its code is MISSING.

    The values are distinct. Those of an ordered column are its whole scale, in order; any other
    column uses them all, and if they are numbers they ascend.
    """

    __slots__ = ("codes", "dictionary", "ordered")

    def __init__(self, codes: Codes, values: Values | NDArray[Any], ordered: bool = False) -> None:
        self.codes = codes
        self.dictionary = values if isinstance(values, Values) else Values.of(values)
        self.ordered = ordered

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def values(self) -> NDArray[Any]:
        return self.dictionary.array

    @property
    def n_values(self) -> int:
        return self.dictionary.size

    @property
    def has_missing(self) -> bool:
        return _core.encode.any_missing(self.codes)

    def recode(self, new_values: Iterable[Any]) -> "Column":
        """Replace each distinct value. Equal replacements merge, and None means missing."""
        replacements = encode(
            new_values if isinstance(new_values, np.ndarray) else list(new_values)
        )
        return Column(_core.encode.remap(self.codes, replacements.codes), replacements.dictionary)

    def take(self, rows: NDArray[Any]) -> "Column":
        return Column(self.codes[rows], self.dictionary, self.ordered).compact()

    def compact(self) -> "Column":
        """Drop the values that no cell has, unless they are part of an ordered scale."""
        if self.ordered:
            return self
        counts = _core.encode.count_codes(self.codes, self.n_values)
        all_used = np.count_nonzero(counts) == len(counts)
        return self if all_used else self.keep(np.flatnonzero(counts))

    def in_use(self) -> "Column":
        """Without an ordered column's scale, for when declared categories replace it."""
        return Column(self.codes, self.dictionary).compact() if self.ordered else self

    def sorted(self) -> "Column":
        """The same cells with their values in an order that does not depend on the rows'."""
        if self.ordered or self.dictionary.sorted_text:
            return self
        if self.dictionary.strings is not None:
            codes, strings = self.dictionary.strings.sorted(self.codes)
            texts = Values.decoded(strings)
            texts.sorted_text = True
            return Column(codes, texts)
        if self.values.dtype.kind != "O":
            return self
        order = sorted_order(self.values.tolist())
        return self if (order[1:] > order[:-1]).all() else self.keep(order)

    def keep(self, kept: NDArray[Any]) -> "Column":
        new_codes = np.full(self.n_values, MISSING, np.uint32)
        new_codes[kept] = np.arange(len(kept))
        return Column(
            _core.encode.remap(self.codes, new_codes), self.dictionary.select(kept), self.ordered
        )


class Unsettled(Column):
    """An ordered column whose chunks' `orders` determine no scale, so it is held unordered."""

    __slots__ = ("orders",)

    def __init__(self, column: Column, orders: list[list[Any]]) -> None:
        super().__init__(column.codes, column.dictionary)
        self.orders = orders

    def take(self, rows: NDArray[Any]) -> Column:
        """The chunks may well settle the order of fewer labels, such as one question's."""
        column = super().take(rows)
        used = set(to_list(column.values))
        return _in_order(column, [[x for x in order if x in used] for order in self.orders])


def _in_order(column: Column, orders: list[list[Any]]) -> Column:
    if (scale := merged_order(orders)) is None:
        return Unsettled(column.compact(), orders)
    code_of = {value: code for code, value in enumerate(to_list(column.values))}
    ordered = Column(column.codes, column.dictionary, ordered=True)
    return ordered.keep(np.array([code_of[value] for value in scale], int))


def is_scale(column: Column, declared: bool) -> bool:
    """Whether the labels came as an ordered type. Only `declared` categories settle any order."""
    if type(column) is not Unsettled:
        return column.ordered
    if not declared:
        raise orders_error("chunks", column.orders)
    return True


class FromLists(Column):
    """Sets that were written as lists, none with a repeat.

    Whether their order mattered shows only in a whole column, of which this may be a part. Whoever
    has the whole passes its `example_lists` to `refuse_no_sets`.
    """

    __slots__ = ("_members", "_written")

    def __init__(
        self, sets: Column, written: Codes, members: Callable[[Codes], list[Sequence[Any]]]
    ) -> None:
        super().__init__(sets.codes, sets.dictionary)
        self._written = written  # each row's code among the distinct lists; MISSING if it has none
        self._members = members  # such codes -> the lists

    def take(self, rows: NDArray[Any]) -> Column:
        return FromLists(super().take(rows), self._written[rows], self._members)

    def examples(self) -> list[Sequence[Any]]:
        """Two orders of each set say as much as all, of which there may be far more."""
        rows = self._written != MISSING
        sets, written = self.codes[rows], self._written[rows]
        first, last = np.full(self.n_values, MISSING, np.uint32), np.zeros(self.n_values, np.uint32)
        np.minimum.at(first, sets, written)
        np.maximum.at(last, sets, written)
        kept = np.flatnonzero(first != MISSING)
        sizes = np.fromiter(map(len, self.values[kept]), int, len(kept))
        if len(kept) and sizes.min() < sizes.max():  # then two lengths settle it
            kept = kept[[sizes.argmin(), sizes.argmax()]]
        return self._members(np.union1d(first[kept], last[kept]))


def example_lists(column: Column) -> list[Sequence[Any]]:
    """Enough of a column's lists for `why_no_sets`, alone or together with other columns'."""
    return column.examples() if isinstance(column, FromLists) else []


def encode(data: Any) -> Column:
    """Encode a list, an array, or a pandas, polars or Arrow column."""
    if isinstance(data, Column):
        return data
    column, null = plain_objects(unwrap(data)), pandas_null()
    numbers = column if type(column) is Numbers else _core.encode.numbers_of(column, null)
    if numbers is not None:
        codes, values = numbers.encode()
        encoded = Column(codes, values)
        if values.dtype.kind == "f":
            encoded.dictionary.float_size = _float_size(column)
        return encoded
    if isinstance(column, Categorical):
        entries = encode(column.categories)
        codes = _core.encode.remap(column.positions.astype(np.uint32), entries.codes)
        return _from_dictionary(codes, entries, column.ordered)
    if (text := _core.encode.encode_texts([column], null)) is not None:
        return Column(text[0], Values.decoded(text[1]))
    if isinstance(column, ArrowColumn):
        return _encode_arrow(column)
    if isinstance(column, np.ndarray) and column.dtype.kind != "O":
        return _encode_array(column)
    return _encode_objects(column)


def _float_size(column: Any) -> int:
    """The encoder widens every float, to 8 bytes."""
    if isinstance(column, np.ndarray):
        return size if (size := column.itemsize) < 8 and column.dtype.kind == "f" else 8
    return 4 if type(column) is ArrowColumn and column.format == "f" else 8


def concatenate(columns: Sequence[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    joint, maps = merge_dictionaries(columns)
    parts = [
        _core.encode.remap(column.codes, map) for column, map in zip(columns, maps, strict=True)
    ]
    return Column(np.concatenate(parts), joint.dictionary, joint.ordered)


def merge_dictionaries(columns: Sequence[Column]) -> tuple[Column, list[Codes]]:
    """A column of all the columns' values, and for each column its codes in that one."""
    if any(column.ordered for column in columns):
        return _merge_ordered(columns)
    joint = _encode_joined([column.dictionary for column in columns])
    ends = accumulate((column.n_values for column in columns), initial=0)
    return joint, [joint.codes[begin:end] for begin, end in pairwise(ends)]


def _merge_ordered(columns: Sequence[Column]) -> tuple[Column, list[Codes]]:
    listed = [column.values.tolist() for column in columns]
    orders = [values for values, column in zip(listed, columns, strict=True) if column.ordered]
    scale = merged_order(orders)
    position = {value: code for code, value in enumerate(scale or ())}
    found = [[position.get(value, MISSING) for value in values] for values in listed]
    if scale is None or any(MISSING in codes for codes in found):
        raise orders_error("columns", listed, ", or pass plain labels with categories=")
    maps = [np.array(codes, np.uint32) for codes in found]
    longest = max((c for c in columns if c.ordered), key=lambda c: c.n_values)
    values = longest.dictionary
    if values.size < len(scale):
        joint = _encode_joined([column.dictionary for column in columns])
        places = np.unique(np.concatenate(maps), return_index=True)[1]
        values = joint.dictionary.select(joint.codes[places])
    return Column(np.arange(len(scale), dtype=np.uint32), values, ordered=True), maps


def _encode_joined(dictionaries: list[Values]) -> Column:
    if (
        text := _core.encode.encode_texts([values.strings for values in dictionaries], None)
    ) is not None:
        return Column(text[0], Values.decoded(text[1]))
    filled = [values.array for values in dictionaries if values.size] or [dictionaries[0].array]
    if len({array.dtype for array in filled}) > 1:
        # numpy's common type could round integers or turn numbers into text.
        return encode([value for array in filled for value in to_list(array)])
    values = np.concatenate(filled)
    if values.dtype.kind == "f" and len(values) < 1000:  # a short scale, in mixed precisions
        listed = values.tolist()
        if (typed := as_typed(listed, listed)) is not listed:
            values = np.array(typed)
    return encode(values)


def _from_dictionary(
    codes: Codes, entries: Column, ordered: bool, sizes: Sequence[int] = ()
) -> Column:
    """The entries are those of several chunks end to end, if their `sizes` are given."""
    column = Column(codes, entries.dictionary)
    if not ordered:
        return column.compact()
    chunks = np.split(entries.codes, np.cumsum(sizes[:-1])) if len(sizes) > 1 else [entries.codes]
    orders = []
    for chunk in {chunk.tobytes(): chunk for chunk in chunks}.values():
        listed = chunk[chunk != MISSING]
        orders.append(listed[np.sort(np.unique(listed, return_index=True)[1])])
    if len(orders) == 1:
        return Column(codes, entries.dictionary, ordered=True).keep(orders[0])
    return _in_order(column, [to_list(entries.values[order]) for order in orders])


def _encode_objects(cells: Any) -> Column:
    try:
        codes, found, lists = _core.encode.objects_by_equality(tuple(cells))
        if len(lists):
            return _encode_lists(codes, found, lists)
        plain_codes, values, _ = _core.encode.objects_by_equality(tuple(map(plain, found)))
    except TypeError as error:
        raise InputError(
            f"a cell is not a number, a text or a set of them ({error}); convert it to one"
        ) from None
    codes = _core.encode.remap(codes, plain_codes)
    if as_numeric(values) is not None:
        column = Column(codes, Values.positions(len(values))).recode(values)
    else:
        _refuse_twins(values)
        column = Column(codes, object_array(values))
    floats = (kind for kind in set(map(type, found)) if issubclass(kind, float | np.floating))
    column.dictionary.float_size = min((min(np.dtype(f).itemsize, 8) for f in floats), default=0)
    return column


def _encode_lists(codes: Codes, found: list[Any], lists: Codes) -> Column:
    """Of the distinct cells that were `found`, those at `lists` were lists."""

    def members(places: Codes) -> list[Sequence[Any]]:
        return [tuple(map(plain, found[place])) for place in places.tolist()]

    cells = object_array(found)
    lengths = np.fromiter(map(len, cells[lists]), int, len(lists))
    known: dict[Any, Any] = {}  # one object a set, or those of all its orders would stay alive
    cells[lists] = object_array([known.setdefault(s, s) for s in map(frozenset, cells[lists])])
    sets = _encode_objects(cells)
    sizes = np.array([len(x) if isinstance(x, frozenset) else 0 for x in sets.values])
    refuse_no_sets(members(lists[sizes[sets.codes[lists]] < lengths][:1]))
    own = np.full(len(found), MISSING, np.uint32)
    own[lists] = lists
    column = Column(_core.encode.remap(codes, sets.codes), sets.dictionary)
    return FromLists(column, _core.encode.remap(codes, own), members)


def _refuse_twins(values: list[Any]) -> None:
    texts = {value for value in values if isinstance(value, str)}
    for value in values if texts else ():
        if isinstance(value, bytes):
            kind, spellings = "bytes", {value.decode(errors="replace")}
        elif isinstance(value, int | float):
            kind, spellings = "a number", {str(value), str(value).removesuffix(".0")}
        else:
            continue
        if texts & spellings:
            raise InputError(
                f"{value!r} occurs both as {kind} and as text, which would count as two different "
                "values; convert the data to one type"
            )


def _encode_array(array: NDArray[Any]) -> Column:
    data, mask = np.asarray(array, array.dtype.newbyteorder("=")), mask_of(array)
    if data.dtype.kind in "mM":
        ticks, gaps = data.view(np.int64), np.isnat(data) if mask is None else np.isnat(data) | mask
        column = encode(np.ma.MaskedArray(ticks, gaps) if gaps.any() else ticks)
        return Column(column.codes, column.values.view(data.dtype))
    if data.dtype.kind == "U":
        column = encode(data)
    elif data.dtype.kind == "S":
        codes, strings = _core.encode.encode_padded_bytes(data)
        column = Column(codes, Values.decoded(strings, as_text=False))
    else:
        raise InputError(f"an array of {data.dtype} cannot hold labels or ids; use numbers or text")
    if mask is None:
        return column
    column.codes[mask] = MISSING
    return column.compact()


def _encode_arrow(column: ArrowColumn) -> Column:
    kind = column.format
    if column.is_dictionary:
        entries = _encode_inner(listed := column.dictionary())
        codes = column.look_up(entries.codes)
        return _from_dictionary(codes, entries, column.is_ordered, listed.chunk_sizes())
    if kind == "n":
        return Column(np.full(len(column), MISSING, np.uint32), object_array([]))
    if kind.startswith(("+l", "+L", "+w")):
        return _encode_arrow_lists(column)
    if (numbers := column.numbers()) is not None:
        codes, values = numbers.encode()
        if kind == "e":
            return Column(codes, values).recode(values.astype(np.uint16).view(np.float16))
        return Column(
            codes, values.view(f"{'M' if kind[1] in 'sd' else 'm'}8[{_TIME_UNITS[kind[2]]}]")
        )
    codes, strings = column.strings()
    encoded = Column(codes, Values.decoded(strings, as_text=False))
    if not kind.startswith("d:"):
        return encoded
    scale = 10 ** int(kind.split(",")[1])
    units = (int.from_bytes(value, "little", signed=True) for value in encoded.values)
    return encoded.recode(unit / scale if unit % scale else unit // scale for unit in units)


def _encode_inner(column: ArrowColumn) -> Column:
    inner = encode(column)
    refuse_no_sets(example_lists(inner))
    return inner


def _encode_arrow_lists(column: ArrowColumn) -> Column:
    elements = _encode_inner(column.elements())
    member = dict(enumerate(to_list(elements.values))).get
    codes, lists = column.lists(elements.codes)

    def unpacked(packed: Iterable[bytes]) -> Iterator[Sequence[Any]]:
        return (tuple(map(member, memoryview(each).cast("I"))) for each in packed)

    def members(places: NDArray[Any]) -> list[Sequence[Any]]:
        return list(unpacked(lists.decode(places, False)))

    set_codes, ascending = lists.sort_members()
    sets: list[frozenset[Any]] = []
    for each in unpacked(ascending.decode(None, False)):
        sets.append(frozenset(each))
        if len(sets[-1]) < len(each):
            refuse_no_sets(members(np.flatnonzero(set_codes == len(sets) - 1)[:1]))
    return FromLists(
        Column(_core.encode.remap(codes, set_codes), object_array(sets)), codes, members
    )


def by_row(column: Column, per_value: Any, if_missing: object) -> NDArray[Any]:
    """Spread one entry for each distinct value over the rows."""
    table = np.append(np.asarray(per_value, dtype=type(if_missing)), np.array([if_missing]))
    return table.take(np.minimum(column.codes, np.uint32(column.n_values)))


def values_or_none(values: NDArray[Any], codes: NDArray[Any]) -> NDArray[Any]:
    labels = np.full(len(codes), None, object)
    known = codes != MISSING
    labels[known] = object_array(to_list(values[codes[known]]))
    return labels
