"""Run a plan on batches of rows. Files that fit in memory are one batch.

What a label means depends on all the others, so among several batches each is cleaned together
with a sample that holds every distinct label.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from coincide._columns.columns import Column, concatenate
from coincide._data.build import Columns, Roles, Rules, build
from coincide._data.contents import Contents, refuse_empty
from coincide._data.questions import split_questions
from coincide._errors import CellError, Doubt, GoldError, NoLabelsError, about, listed, option
from coincide._files.cells import is_missing, value_counts
from coincide._files.counts import build_from_counts
from coincide._files.formats.table import literal
from coincide._files.gold import UNEVEN_GOLD, is_majority, on_one_scale
from coincide._files.labels import CleanLabels, clean_column
from coincide._files.numbers import spelling
from coincide._files.plan import Part, Plan
from coincide._files.preferences import build_from_pairs
from coincide._files.rows import Rows, apply_filters, require_ids, scan
from coincide._files.stack import stack
from coincide._files.tags import gather_tags
from coincide._files.times import read_times
from coincide._notes import Note, note


@dataclass
class Account:
    """What was left out, by reason, and the notes: of the files, or of one question."""

    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[Note] = field(default_factory=list)


class Reader:
    """Keeps an account for each question. That of None is for all, or for the only one."""

    def __init__(self, plan: Plan, sample: Sequence[Part] | None = None) -> None:
        self.plan, self.options = plan, plan.options
        self.accounts = defaultdict[Hashable, Account](Account)
        self._roles: Roles = dict(plan.roles.by_alias())
        self._sample: dict[Hashable, Columns] = {}
        if sample is not None:
            questions = split_questions(stack(self._scan(sample), plan.is_divided), self._roles)
            self._sample = {question: columns for question, columns, _ in questions}
            self.start_again()

    def start_again(self) -> None:
        """Forget the counts, but not the order of the questions."""
        for question in (None, *self._sample, *self.accounts):
            self.accounts[question].left_out.clear()

    def read(self, batch: Sequence[Part]) -> Iterator[tuple[Hashable, Contents]]:
        """Each question that has a label in these rows."""
        parts = self._scan(batch)
        if not any(map(len, parts)):
            return
        if self.plan.roles.layout in ("counts", "table"):
            yield None, build_from_counts(parts, self.options, self.accounts[None].notes)
            return
        columns = stack(parts, self.plan.is_divided)
        self._read_times(columns, parts)
        for question, own, roles in split_questions(columns, self._roles):
            with about(question), suppress(NoLabelsError):
                yield question, self._build(question, own, roles, parts)

    def _build(
        self, question: Hashable, columns: Columns, roles: Roles, parts: Sequence[Rows]
    ) -> Contents:
        written, left_out = columns["label"], self.accounts[question].left_out
        if self.plan.roles.layout == "pairs":
            return build_from_pairs(columns, roles, self.options, left_out)
        with _placed(parts, "label", "cell", "gold"):
            clean = self._clean(question, columns, roles)
        n_rows = _count_blanks(columns, written, left_out)
        refuse_empty(n_rows)
        are_tags = self.options.wants_sets and self.options.duplicates == "error"
        are_tags = are_tags and gather_tags(columns, always=bool(self._sample))
        contents = self._with_usable_gold(
            question, columns, roles, Rules(self.options.duplicates, clean.categories)
        )
        if not are_tags:
            left_out["repeated row"] += n_rows - contents.data.totals()[1]
        else:
            contents = contents._replace(
                notes=tuple(n for n in contents.notes if n.kind != "repeats")
            )
        return contents._replace(numbered=not self.plan.roles.item and "rater" not in roles)

    def _with_usable_gold(
        self, question: Hashable, columns: Columns, roles: Roles, rules: Rules
    ) -> Contents:
        """Only a column that the user named can stop the reading."""
        if "gold" not in columns or self.options.gold:
            return build(columns, roles, rules)
        try:
            contents = build(dict(columns), roles, rules)
            if self._sample or not is_majority(contents):
                return contents
            reason = "it is the raters' own majority"
        except GoldError:
            if self._sample:  # the other batches have used it
                raise
            reason = UNEVEN_GOLD
        self._give_up_gold(question, roles, reason)
        del columns["gold"]
        return build(columns, roles, rules)

    def _give_up_gold(self, question: Hashable, roles: Roles, reason: str | None) -> None:
        name = self.plan.give_up("gold") if question is None else roles.get("gold")
        if reason:
            self.accounts[question].notes.append(note("gold_unused", column=name, reason=reason))

    def _scan(self, batch: Sequence[Part]) -> list[Rows]:
        parts = [scan(table, roles, self.options, self.plan.native) for table, roles in batch]
        apply_filters(parts, complete=not self._sample)
        for rows in parts:
            require_ids(rows)
            self.accounts[None].left_out += rows.left_out
        return parts

    def _clean(self, question: Hashable, columns: Columns, roles: Roles) -> CleanLabels:
        """Replace the labels and gold answers as written by what they mean."""
        cells: Columns = {role: columns[role] for role in ("label", "gold") if role in columns}
        n_rows, notes, sample = (
            len(cells["label"]),
            self.accounts[question].notes,
            self._sample.get(question),
        )
        if sample:
            cells = {role: concatenate([column, sample[role]]) for role, column in cells.items()}
        gold = cells["gold"].values.tolist() if "gold" in cells else []
        if (
            "gold" in cells
            and not self.options.gold
            and not on_one_scale(gold, cells["label"].values)
        ):
            del cells["gold"], columns["gold"]
            self._give_up_gold(
                question, roles, "it holds none of the labels" * any(map(spelling, gold))
            )
            gold = []
        cells["label"], clean = clean_column(
            cells["label"], self.options.of_question(question), gold
        )
        if "gold" in cells:
            cells["gold"] = cells["gold"].recode(clean.gold)
        if clean.strays:
            _refuse_second_header(self.plan.parts[0], clean.strays, roles.get("label"))
        notes += clean.notes
        if meanings := self.plan.parts[0][0].value_labels.get(
            str(roles.get("label", roles.get("cell0")))
        ):
            pairs = (f"{spelling(code)} = {text}" for code, text in meanings.items())
            notes.append(note("value_labels", meanings=listed(pairs, 30)))
        if sample:
            cells = {
                role: Column(c.codes[:n_rows], c.dictionary).compact() for role, c in cells.items()
            }
        columns |= cells
        return clean

    def _read_times(self, columns: Columns, parts: Sequence[Rows]) -> None:
        """Only a column that the user named can stop the reading."""
        written = {alias: columns.pop(alias) for alias in list(columns) if alias.startswith("time")}
        if not written:
            return
        with _placed(parts, "time_date", "time_clock"):
            try:
                columns["time"] = read_times(written, self.options)
            except CellError as error:
                if self.options.time:
                    raise
                self.accounts[None].notes.append(
                    note("time_unused", column=self.plan.give_up("time"), reason=error)
                )


def _count_blanks(columns: Columns, written: Column, left_out: Counter[str]) -> int:
    """Count the rows without a label by their reason, and return how many others there are."""
    withdrawn = columns.pop("withdrawn", None)
    if not columns["label"].has_missing:
        return len(written)
    blank = is_missing(columns["label"])
    n_labelled = len(blank) - int(np.count_nonzero(blank))
    if withdrawn is not None:
        left_out.update(_counted(withdrawn))
        blank &= is_missing(withdrawn)
    marked = _counted(written.take(blank))
    marked.pop("", None)
    left_out.update({f"label {listed([text])} is missing": n for text, n in marked.items()})
    left_out["empty label"] += int(np.count_nonzero(blank)) - marked.total()
    return n_labelled


def describe(left_out: Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items() if count)


@contextmanager
def _placed(parts: Sequence[Rows], *prefixes: str) -> Iterator[None]:
    try:
        yield
    except CellError as error:
        places = (rows.locate(error.cell, prefixes) for rows in parts if error.cell)
        place = next(filter(None, places), repr(parts[0].table.name))
        raise Doubt(f"{place}: {error}", error.answers) from None


def _refuse_second_header(part: Part, strays: list[str], label: Hashable) -> None:
    """Text that only the first row has, above numbers, is units or the wording of the question."""
    table, roles = part
    first = {name: cells[0] for name, cells in table.sample.items() if cells and cells[0]}
    labels = [name for name in roles.labels().values() if name in first and label in (name, None)]
    if {spelling(first[name]) for name in labels} != set(strays):
        return
    # A rater who gives one odd answer has others, and so does the item.
    ids = [name for name in (*roles.item, roles.single.get("rater")) if name in first]
    if all(
        table.count(f"trim({table.text(n)}) = {literal(first[n])}") == 1 for n in (*labels, *ids)
    ):
        raise Doubt(
            f"{table.name!r}, data row 1 has {listed(strays)} above labels that are numbers, like "
            "a second header. Remove the row, or leave it out with "
            f"{option('missing', strays[0])}.",
            [{"missing": strays}],
        )


def _counted(column: Column) -> Counter[str]:
    counts = Counter[str]()
    for value, count in zip(column.values.tolist(), value_counts(column).tolist(), strict=True):
        counts[spelling(value)] += count
    return counts
