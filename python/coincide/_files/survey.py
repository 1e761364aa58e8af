"""What the columns hold, judged from a sample of the rows of all the files together."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations
from pathlib import PurePath

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, Column, by_row, concatenate
from coincide._columns.keys import combine
from coincide._columns.values import Values, is_missing_marker
from coincide._data.strays import Floats
from coincide._files.cells import constant, value_counts
from coincide._files.formats.names import candidates, matching
from coincide._files.formats.sources import file_errors
from coincide._files.formats.table import FILE_NAME, ROW_NUMBER, SAMPLE_ROWS, Table, literal
from coincide._files.numbers import looks_numeric, spelling

_CELLS_A_ROW, _TABLES = 12, 40  # wider rows make for fewer, and further files are not looked at
_VALUES = 300  # of a column, that tell its kind
_LONGEST = 100  # characters that are kept of a cell, beside its hash
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}\b|.*\b\d\d?:\d\d:\d\d")
YES = frozenset({"1", "true", "yes", "y", "x", "on", "t", "checked"})
NO = frozenset({"0", "false", "no", "n", "off", "f", "unchecked"})


class Facts:
    """One column. Markers such as NA are gaps here, and 1.0 is 1."""

    def __init__(self, column: Column) -> None:
        if column.n_values <= _VALUES:
            texts = (spelling(value).casefold() for value in column.values.tolist())
            column = column.recode(None if is_missing_marker(t) else t or None for t in texts)
        self.column, self.n_values = column, column.n_values
        self.filled = column.codes != MISSING
        self.n_filled = int(np.count_nonzero(self.filled))
        self.texts: list[str] = column.dictionary.take(
            np.arange(min(self.n_values, _VALUES))
        ).tolist()
        self.is_unique = self.n_values == self.n_filled > 1

    def _share(self, passed: Sequence[bool]) -> float:
        counts = value_counts(self.column)[:_VALUES]
        return float(counts[np.array(passed, bool)].sum() / max(counts.sum(), 1))

    @cached_property
    def is_numeric(self) -> bool:
        return self._share(list(map(looks_numeric, self.texts))) >= 0.8

    @cached_property
    def is_fractional(self) -> bool:
        return self.is_numeric and any(_number(text) % 1 > 0 for text in self.texts)

    @cached_property
    def is_date(self) -> bool:
        return self._share([_DATE.match(text) is not None for text in self.texts]) >= 0.8

    @cached_property
    def is_prose(self) -> bool:
        """Long or hardly ever repeated text. Lists of tags are neither."""
        if self.is_numeric:
            return False
        n_parts = len(self.vocabulary)
        is_varied = n_parts >= len(self.texts) and self.n_values > 0.7 * self.n_filled
        return (self.is_long and n_parts > 12) or (is_varied and self.n_values > 8)

    @cached_property
    def is_long(self) -> bool:
        return self._share([len(text) > 30 and " " in text for text in self.texts]) > 0.5

    @cached_property
    def is_whole(self) -> bool:
        return self.is_numeric and not self.is_fractional

    @cached_property
    def is_structure(self) -> bool:
        return self._share([text.startswith(("[{", "{")) for text in self.texts]) > 0.5

    @cached_property
    def is_tick(self) -> bool:
        return bool(self.texts) and set(self.texts) <= YES | NO

    @cached_property
    def vocabulary(self) -> set[str]:
        parts = (p.strip("[]\"' ") for text in self.texts for p in re.split("[|;,]", text))
        return set(self.texts) if self.is_numeric else set(filter(None, parts))

    @cached_property
    def numbers(self) -> Floats:
        return numbers_of(self.column)

    @cached_property
    def bulk(self) -> tuple[float, float]:
        """The range of the numbers, less any few that stray."""
        known = np.sort(self.numbers[~np.isnan(self.numbers)])
        return (known[len(known) // 20], known[-1 - len(known) // 20]) if len(known) else (0, 0)

    @cached_property
    def keys(self) -> Column:
        """With a gap as one more value."""
        codes = np.minimum(self.column.codes, np.uint32(self.n_values))
        return Column(codes, Values.positions(self.n_values + 1))

    def cells(self, n_rows: int) -> list[str | None]:
        values = self.column.values
        return [None if c == MISSING else values[c] for c in self.column.codes[:n_rows].tolist()]


def numbers_of(column: Column) -> Floats:
    """By row; NaN for whatever is no number."""
    if column.dictionary.strings is None and column.values.dtype != object:
        return by_row(column, column.values, np.nan)
    try:
        return by_row(column, column.values.astype(float), np.nan)
    except ValueError:
        return by_row(column, list(map(_number, column.values.tolist())), np.nan)


def _number(text: str) -> float:
    try:
        return number if np.isfinite(number := float(text.replace(",", "."))) else np.nan
    except ValueError:
        return np.nan


class Survey:
    """Columns go by the names that the first file to have them gives them."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables, self.file = list(tables), tables[0].name
        self.names: list[str] = []
        self.own = [self._aligned(table) for table in tables]  # each table's name for a column
        for table, own, name in zip(tables, self.own, _file_names(tables), strict=True):
            table.columns[FILE_NAME], own[FILE_NAME] = literal(name), FILE_NAME
        self.names += [FILE_NAME] * (len(tables) > 1)
        self.facts: dict[str, Facts] = {}
        self.n_rows, self.is_whole = 0, False
        self._pairs: dict[tuple[frozenset[str], str | None], tuple[int, int]] = {}

    def _aligned(self, table: Table) -> dict[str, str]:
        names = [name for name in table.columns if name != FILE_NAME]
        if names == self.names:
            return dict(zip(names, names, strict=True))
        own = {name: found for name in self.names if (found := matching(names, name))}
        for role in ("item", "rater", "label", "gold", "time") if self.names else ():
            ours, theirs = candidates(role, self.names), candidates(role, names)
            if (
                len(ours) == 1 == len(theirs)
                and ours[0] not in own
                and theirs[0] not in own.values()
            ):
                own[ours[0]] = theirs[0]
        new = [name for name in names if name not in own.values()]
        self.names += new
        return own | dict(zip(new, new, strict=True))

    def look(self, tests: Sequence[str], n_rows: int, spread_by: str | None = None) -> None:
        """At the first rows that pass each table's test, or at rows from all over the files."""
        self._looked = tests, n_rows, spread_by
        chosen = sorted(
            range(len(self.tables)), key=lambda at: self.own[at] == self.own[0] and at > 0
        )
        chosen = sorted(chosen[:_TABLES])
        most = max(
            min(n_rows, n_rows * _CELLS_A_ROW // len(self.names)) // len(chosen), SAMPLE_ROWS
        )
        parts = []
        for at in chosen:
            table, own = self.tables[at], self.own[at]
            sql = {f"c{i}": _cell(table, own[n]) for i, n in enumerate(self.names) if n in own}
            key = table.text(own[spread_by]) if spread_by in own else "row_number() OVER ()"
            with file_errors(table.name):
                parts.append(
                    table.read(sql, most, f"hash({key})" * (spread_by is not None), tests[at])
                )
        sizes = [len(next(iter(part.values()))) for part in parts]
        self.n_rows, self.is_whole = (
            sum(sizes),
            max(sizes) < most and len(chosen) == len(self.tables),
        )
        self.n_first = min(sizes[0], SAMPLE_ROWS)  # rows that are of one file
        self._pairs.clear()
        for i, name in enumerate(self.names):
            pieces = (
                part[f"c{i}"] if f"c{i}" in part else constant(None, size)
                for part, size in zip(parts, sizes, strict=True)
            )
            self.facts[name] = Facts(concatenate(list(pieces)))

    def number_rows(self) -> None:
        """Add a column that numbers each file's rows."""
        if ROW_NUMBER not in self.names:
            self.names.append(ROW_NUMBER)
        for table, own in zip(self.tables, self.own, strict=True):
            own[ROW_NUMBER] = ROW_NUMBER
            table.columns.setdefault(ROW_NUMBER, "(row_number() OVER ())::VARCHAR")
        if self.facts:
            self.look(*self._looked)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        self.facts = {name: Facts(each.column.take(rows)) for name, each in self.facts.items()}
        self.n_rows = int(np.count_nonzero(rows))
        self._pairs.clear()

    def __getitem__(self, name: str) -> Facts:
        return self.facts[name]

    def _grouped(self, names: Sequence[str], filled: str | None) -> tuple[int, int]:
        if (key := (frozenset(names), filled)) not in self._pairs:
            counts = np.array([self.n_rows if filled is None else self[filled].n_filled])
            if names and self.n_rows:
                codes = combine([self[name].keys for name in key[0]]).codes
                counts = np.bincount(codes if filled is None else codes[self[filled].filled])
            self._pairs[key] = int(counts @ (counts - 1)) // 2, int(np.count_nonzero(counts))
        return self._pairs[key]

    def pairs(self, *names: str, filled: str | None = None) -> int:
        """The pairs of rows that are equal in these columns, among those with `filled` filled."""
        return self._grouped(names, filled)[0]

    def repeats(self, *names: str) -> int:
        """The rows that equal an earlier one in these columns."""
        return self.n_rows - self._grouped(names, None)[1]

    def decides(self, key: Sequence[str], name: str) -> bool:
        """Whether rows with one key never differ in this column, and some could."""
        return 0 < self.pairs(*key, filled=name) == self.pairs(*key, name, filled=name)

    def is_key(self, names: Sequence[str], slack: float = 0) -> bool:
        """Whether each row of a file has a value of its own, but for a share of `slack`."""
        n_blank = max(self.n_rows - self[name].n_filled for name in names)
        within = [FILE_NAME] * (FILE_NAME in self.names)
        return max(n_blank, self.repeats(*within, *names)) <= slack * self.n_rows

    def say_the_same(self, a: str, b: str) -> bool:
        return 0 < self.pairs(a) == self.pairs(a, b) == self.pairs(b)

    def is_factor(self, key: Sequence[str], name: str) -> bool:
        """Whether its values are spread over a key's rows by design, more evenly than by chance."""
        expected, found = self.avoidance(key, name)
        return found < expected - 3 * math.sqrt(expected) or (found == 0 and expected >= 2)

    def on_one_scale(self, a: str, b: str) -> bool:
        """Words have some in common; numbers lie in much the same range."""
        one, other = self[a], self[b]
        if not (one.n_filled and other.n_filled):
            return True
        if one.is_numeric != other.is_numeric:
            return False
        if not one.is_numeric:
            fewer = min(len(one.vocabulary), len(other.vocabulary))
            return 3 * len(one.vocabulary & other.vocabulary) >= fewer
        (low, high), (lower, higher) = one.bulk, other.bulk
        narrow, wide = sorted((high - low, higher - lower))
        steps, measured = sorted((one, other), key=lambda facts: facts.is_fractional)
        if steps.is_whole and measured.is_fractional and measured.n_values > 4 * steps.n_values > 4:
            return False
        gap = max(low, lower) - min(high, higher)
        return bool(
            gap <= max(narrow / 2, wide <= 10 and not narrow) and wide <= max(5 * narrow, 6)
        )

    def mean_likeness(self, pairs: Iterable[tuple[str, str]]) -> float:
        values = [value for pair in pairs if (value := self.likeness(*pair)) == value]
        return float(np.mean(values)) if values else 0.0

    def agree(self, names: Sequence[str]) -> bool:
        """Whether some columns go together, as raters' do, by more than chance."""
        n_rows = min(self.n_rows, SAMPLE_ROWS) * max(len(names[:8]) - 1, 1)
        return self.mean_likeness(combinations(names[:8], 2)) > max(
            0.15, 2 / math.sqrt(n_rows or 1)
        )

    def avoidance(self, key: Sequence[str], name: str) -> tuple[float, int]:
        """How many pairs of rows with one key would share this column by chance, and how many do.

        Rows of one item avoid sharing a rater, whereas they tend to share a label.
        """
        by_chance = self.pairs(*key) * self.pairs(name) / max(self.pairs(), 1)
        return by_chance, self.pairs(*key, name)

    def agreement(self, key: Sequence[str], name: str) -> float:
        """Roughly the alpha of a column, if the key named the items."""
        facts, n_pairs = self[name], self.pairs(*key, filled=name)
        if not n_pairs or facts.n_values < 2:
            return 0.0
        if not facts.is_numeric or facts.n_values < 8:
            chance = self.pairs(name, filled=name) / self.pairs(filled=name)
            return (self.pairs(*key, name, filled=name) / n_pairs - chance) / (1 - chance)
        known = ~np.isnan(facts.numbers)
        ranks = np.unique(facts.numbers[known], return_inverse=True)[1]
        scores = (ranks - ranks.mean()) / (ranks.std() or 1)
        sums = np.bincount(combine([self[each].keys for each in key]).codes[known], scores)
        return float((sums @ sums - scores @ scores) / (2 * n_pairs))

    def likeness(self, a: str, b: str) -> float:
        """Roughly the kappa of two columns, or their correlation; NaN without common rows."""
        if self[a].is_numeric and self[b].is_numeric:
            both = np.array([self[a].numbers, self[b].numbers])
            both = both[:, ~np.isnan(both).any(axis=0)]
            return float(np.corrcoef(both)[0, 1]) if both.size and both.std(1).all() else np.nan
        cells = zip(self[a].cells(SAMPLE_ROWS), self[b].cells(SAMPLE_ROWS), strict=True)
        both = np.array([pair for pair in cells if None not in pair]).reshape(-1, 2)
        chance = (both[:, :1] == both[:, 1]).mean() if len(both) else 1
        return ((both[:, 0] == both[:, 1]).mean() - chance) / (1 - chance) if chance < 1 else np.nan


def _cell(table: Table, name: str) -> str:
    text = table.text(name)
    short = f"CASE WHEN strlen({text}) > {_LONGEST} THEN left({text}, {_LONGEST}) || hash({text})"
    return f"nullif(trim({short} ELSE {text} END), '')"


def _file_names(tables: Sequence[Table]) -> list[str]:
    """The shortest kind of name that tells the files, or sheets, apart."""
    paths = [PurePath(table.name.removesuffix(".gz")) for table in tables]
    sheets = [table.sheet or "" for table in tables]
    for names in (sheets, [p.stem for p in paths], [p.parent.name for p in paths]):
        if len(set(names)) == len(paths) and all(names):
            break
    else:
        names = [table.name for table in tables]
    return [name.encode(errors="backslashreplace").decode() for name in names]
