"""A column of winners -> how strongly each row favours the response shown second."""

from collections import Counter
from collections.abc import Hashable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coincide import _core
from coincide._columns.columns import MISSING, Codes, Column
from coincide._columns.values import Values, to_list
from coincide._data.scale import as_values
from coincide._errors import InputError, listing

MAX_GRADES = 100


class Leanings(NamedTuple):
    """By row: negative if the first response won, 0 for a tie, positive if the second did."""

    grades: NDArray[np.int8]
    given: NDArray[np.bool_]


class WinnerReader:
    """Reads winners by name, or by their place on a `positional` scale."""

    def __init__(
        self, first: Column, second: Column, tie: Any, positional: Any, missing: Any
    ) -> None:
        self._first, self._second = first, second  # they share a dictionary
        self._ties = [] if tie is None else as_values(tie)
        self._blanks = [] if missing is None else as_values(missing)
        self._scale = None if positional is None else _grades_of(positional, self._ties)
        self.n_grades = 1 if self._scale is None else max(self._scale.values())
        self.scale_has_tie = self._scale is not None and len(self._scale) % 2 == 1

    def read(self, winners: Column, name: Hashable, blanks: tuple[str, ...] = ()) -> Leanings:
        given = _rows_among(winners, [*self._blanks, *blanks], invert=True)
        tied = _rows_among(winners, self._ties)
        if self._scale is not None:
            values = to_list(winners.values)
            by_value = np.array([*(self._scale.get(value, 0) for value in values), 0], np.int8)
            grades = by_value.take(winners.codes, mode="clip")
            stray = given & ~tied & ~_rows_among(winners, list(self._scale))
            if stray.any():
                raise InputError(
                    f"column {name!r} holds {listing(to_list(winners.take(stray).values))}, not in "
                    f"positional ({listing(self._scale)}); add them there, to tie= or to missing="
                )
            return Leanings(grades * given, given)

        named = _core.encode.remap(winners.codes, self._as_responses(winners.dictionary))
        known = given & (named != MISSING)
        first_won = known & (named == self._first.codes)
        second_won = known & (named == self._second.codes)
        unclear = given & ((first_won | second_won) == tied)
        if unclear.any():
            row = int(unclear.argmax())
            winner, first, second = (
                column.dictionary[column.codes[row]]
                for column in (winners, self._first, self._second)
            )
            if tied[row]:
                raise InputError(
                    f"{winner!r} is both a response and the value for a tie; pass another tie="
                )
            raise InputError(
                f"column {name!r} holds {winner!r} on row {row:,} counting from 0, which is not "
                f"{first!r}, {second!r} or a tie ({np.count_nonzero(unclear):,} such rows). If it "
                "names a side, pass positional=[value for first, value for second]; otherwise add "
                "it to tie= or missing="
            )
        return Leanings(second_won.view(np.int8) - first_won.view(np.int8), given)

    def _as_responses(self, winners: Values) -> Codes:
        known = self._first.dictionary
        if (text := _core.encode.encode_texts([known.strings, winners.strings], None)) is not None:
            codes = text[0][known.size :]
            return np.where(codes < known.size, codes, np.uint32(MISSING))
        responses, values = known.array, winners.array
        if responses.dtype.kind in "iu" and values.dtype == responses.dtype and len(responses):
            codes = responses[:-1].searchsorted(values).astype(np.uint32)
            return np.where(responses[codes] == values, codes, np.uint32(MISSING))
        code_of = {response: code for code, response in enumerate(to_list(responses))}
        if responses.dtype.kind in "iu":  # "tie" among the winners turns a file's numbers into text
            code_of |= {str(response): code for response, code in code_of.items()}
        return np.array([code_of.get(value, MISSING) for value in to_list(values)], np.uint32)


def with_strength(leanings: Leanings, strength: Column, name: Hashable) -> tuple[Leanings, int]:
    """Grade each win by a whole number or an ordered categorical; also the number of grades."""
    values = np.arange(1, strength.n_values + 1) if strength.ordered else strength.values
    if values.dtype.kind not in "iuf" or not np.isin(values, np.arange(MAX_GRADES + 1)).all():
        raise InputError(
            f"column {name!r} holds {listing(to_list(strength.values))}; strength must be whole "
            f"numbers from 0 (a tie) to {MAX_GRADES}, or an ordered categorical, weakest first"
        )
    ungraded = (leanings.grades != 0) & (strength.codes == MISSING)
    if ungraded.any():
        raise InputError(
            f"column {name!r} is missing on {np.count_nonzero(ungraded):,} rows with a winner, "
            f"first on row {ungraded.argmax():,} counting from 0; fill in or drop those rows"
        )
    sizes = np.append(values, 0).astype(np.int8).take(strength.codes, mode="clip")
    return Leanings(leanings.grades * sizes, leanings.given), int(values.max(initial=1))


def _rows_among(column: Column, wanted: list[Any], invert: bool = False) -> NDArray[np.bool_]:
    """The rows with a value that is wanted, or with `invert`, with one that is not."""
    rows = np.zeros(len(column), bool)
    for code in np.flatnonzero(column.dictionary.among(wanted)).tolist():
        rows |= column.codes == code
    return (column.codes != MISSING) & ~rows if invert else rows


def _grades_of(positional: Any, ties: list[Any]) -> dict[Any, int]:
    values = [] if isinstance(positional, Set | Mapping) else as_values(positional)
    if not 2 <= len(values) <= 2 * MAX_GRADES + 1 or max(Counter(values).values()) > 1:
        raise InputError(
            f"positional must list 2 to {2 * MAX_GRADES + 1} different values, from the clearest "
            'win for first to the clearest for second, such as ["model_a", "model_b"]'
        )
    half = len(values) // 2
    grades = [grade for grade in range(-half, half + 1) if grade or len(values) % 2]
    scale = dict(zip(values, grades, strict=True))
    if misplaced := [value for value in ties if scale.get(value)]:
        raise InputError(
            f"the tie {misplaced[0]!r} is not in the middle of positional; list the values from "
            "the clearest win for first to the clearest for second"
        )
    return scale
