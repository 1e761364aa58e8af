"""Files -> their labels, whole or within a memory limit, and how they were understood."""

from collections.abc import Callable, Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from coincide import _core
from coincide._data.contents import Contents, contents_of
from coincide._errors import InputError
from coincide._files import spill
from coincide._files.batches import Reader, describe
from coincide._files.formats.sources import Paths
from coincide._files.formats.table import name_key
from coincide._files.memory import Budget
from coincide._files.options import ReadOptions
from coincide._files.plan import Plan, planned
from coincide._notes import Notes, note
from coincide._summaries.tally import Tally, tally_of

_PROFILE_ENTRY_BYTES = 80


class Loaded(NamedTuple):
    """The contents' notes repeat nothing that the other fields say."""

    contents: Contents
    n_raters: int | None
    paths: tuple[str, ...] = ()
    kind: str | None = None  # the tool that wrote the files, or else their layout
    columns: Mapping[str, str] = MappingProxyType({})  # role -> where it came from
    left_out: Mapping[str, int] = MappingProxyType({})  # reason -> rows

    def provenance(self, named: Collection[str]) -> Notes:
        """The other fields as notes, less the columns that the user `named`."""
        taken = [
            f"the {role} from {name!r}"
            for role, name in self.columns.items()
            if role not in named and name_key(name) != role
        ]
        return (
            *[note("columns_taken", columns=", ".join(taken))] * bool(taken),
            *[note("rows_left_out", reasons=describe(self.left_out))] * bool(self.left_out),
        )


def load(paths: Paths, options: ReadOptions) -> Loaded:
    with planned(paths, options) as plan:
        return _whole(plan)


def load_within(
    paths: Paths, options: ReadOptions, limit: int | None, check: Callable[[Contents], None]
) -> Loaded:
    """Parquet that does not fit in `limit` bytes becomes a tally, and `check` sees each batch.

    The limit is by default half of the machine's memory.
    """
    budget = Budget.of(limit)
    with planned(paths, options) as plan:
        others = [table.name for table, _ in plan.parts if not table.is_parquet]
        if others and limit is not None:
            raise InputError(
                f"Only Parquet files can be read within a memory limit, and {others[0]!r} is not "
                "one. Convert it, or leave out --memory-limit."
            )
        if others or spill.fits_in_memory(plan, budget):
            return _whole(plan)
        with spill.within(budget, plan.parts[0][0]):
            return _tallied(plan, budget, check)


def _whole(plan: Plan) -> Loaded:
    reader = Reader(plan)
    contents = reader.read(plan.parts)
    return _loaded(reader, contents, contents and contents.raters)


def _tallied(plan: Plan, budget: Budget, check: Callable[[Contents], None]) -> Loaded:
    if not plan.options.time and any("time" in roles.single for _, roles in plan.parts):
        plan.give_up("time")  # of no use to a tally
    source = spill.Spill(plan, budget)
    reader, by_cluster = Reader(plan, source.sample()), "cluster" in plan.roles.single
    if by_cluster:  # an item that has two would be cut in half without a word
        for batch in source.batches():
            reader.read(batch)
        reader.left_out.clear()
    total, raters = Tally(), set[object]()
    for batch in source.batches(by_cluster):
        if (contents := reader.read(batch)) is None:
            continue
        check(contents)
        raters.update(contents.raters)
        total += tally_of(contents, hold_ids=False)
        del contents
        size = 0 if total.condensed else _core.summaries.n_entries(contents_of(total).data)
        if size * _PROFILE_ENTRY_BYTES > 2 * budget.results:
            raise budget.exceeded(
                "The items or clusters have too many different combinations of labels"
            )
        if len(raters) * spill.DISTINCT_VALUE_BYTES > 4 * budget.results:
            raise budget.exceeded("There are too many raters")
    return _loaded(
        reader,
        contents_of(total, condensed=True) if total.n_items else None,
        sorted(raters, key=str),
    )


def _loaded(reader: Reader, contents: Contents | None, raters: list[object] | None) -> Loaded:
    if contents is None:
        raise reader.no_labels()
    plan = reader.plan
    return Loaded(
        contents.with_notes(*reader.notes(raters or [])),
        len(raters) if raters else None,
        plan.paths,
        plan.roles.tool or plan.roles.layout,
        plan.columns_used(),
        dict(+reader.left_out),
    )
