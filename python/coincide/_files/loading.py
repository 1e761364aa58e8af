"""Files -> their labels, whole or within a memory limit, and how they were understood."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from coincide import _core
from coincide._data.contents import Contents, contents_of
from coincide._data.questions import check_questions
from coincide._errors import ConflictError, GoldError, InputError, NoLabelsError, listed, option
from coincide._files import spill
from coincide._files.batches import Reader, describe
from coincide._files.formats.sources import Paths
from coincide._files.formats.table import name_key
from coincide._files.gold import UNEVEN_GOLD
from coincide._files.memory import Budget
from coincide._files.options import ReadOptions, with_text_keys
from coincide._files.plan import Plan, planned
from coincide._notes import Notes, note
from coincide._summaries.tally import Tally, tally_of

_PROFILE_ENTRY_BYTES = 80


class Question(NamedTuple):
    contents: Contents
    raters: Collection[object]  # known even of a tally from files
    left_out: Mapping[str, int] = MappingProxyType({})  # its own rows, by reason


class Loaded(NamedTuple):
    """The contents' notes repeat nothing that the other fields say."""

    questions: Mapping[Any, Question]  # under None, if the files do not hold several
    paths: tuple[str, ...] = ()
    kind: str | None = None  # the tool that wrote the files, or else their layout
    columns: Mapping[str, str] = MappingProxyType({})  # role -> where it came from
    left_out: Mapping[str, int] = MappingProxyType({})  # of all the questions
    unused: Mapping[str, str] = MappingProxyType({})  # column -> reason

    def with_provenance(self, question: Any, named: Collection[str]) -> Contents:
        """With the other fields as notes, less the columns that the user `named`."""
        taken = [
            f"the {role} from {name!r}"
            for role, name in self.columns.items()
            if role not in named and name_key(name) != role
        ]
        contents, _, left_out = self.questions[question]
        return contents.with_notes(
            *[note("columns_taken", columns=", ".join(taken))] * bool(taken),
            *[note("columns_unused", columns=by_reason(self.unused))]
            * bool(self.unused and "label" not in named),
            *[note("rows_left_out", reasons=describe(left_out))] * bool(left_out),
        )


def by_reason(unused: Mapping[str, str]) -> str:
    names = defaultdict(list)
    for name, reason in unused.items():
        names[reason].append(name)
    return "; ".join(f"{listed(each, 5)} ({reason})" for reason, each in names.items())


def load(paths: Paths, options: ReadOptions, wants_one: bool = False) -> Loaded:
    with planned(paths, options, wants_one) as plan:
        return _whole(plan)


def load_within(
    paths: Paths,
    options: ReadOptions,
    limit: int | None,
    check: Callable[[Hashable, Contents], None],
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
            return _tallied_with_retry(plan, budget, check)


def _tallied_with_retry(
    plan: Plan, budget: Budget, check: Callable[[Hashable, Contents], None]
) -> Loaded:
    """A late batch may show a guess to be wrong."""
    try:
        return _tallied(plan, budget, check)
    except ConflictError:
        if plan.again is None:
            raise
        plan = plan.again()
    except GoldError:
        if plan.options.gold or "gold" not in plan.roles.single:
            raise
        reason = note("gold_unused", column=plan.give_up("gold"), reason=UNEVEN_GOLD)
        plan.parts[0][0].notes.append(reason)
    return _tallied_with_retry(plan, budget, check)


def _whole(plan: Plan) -> Loaded:
    reader = Reader(plan)
    try:
        found = {q: Question(own, own.raters) for q, own in reader.read(plan.parts)}
    except ConflictError:  # a column that seemed idle may tell the rows apart
        if plan.again is None:
            raise
        return _whole(plan.again())
    return _loaded(reader, found)


def _tallied(plan: Plan, budget: Budget, check: Callable[[Hashable, Contents], None]) -> Loaded:
    if not plan.options.time and any("time" in roles.single for _, roles in plan.parts):
        plan.give_up("time")  # of no use to a tally
    source = spill.Spill(plan, budget)
    reader, by_cluster = Reader(plan, source.sample()), "cluster" in plan.roles.single
    if by_cluster:  # an item that has two would be cut in half without a word
        for batch in source.batches():
            list(reader.read(batch))
        reader.start_again()
    totals, raters = defaultdict[Hashable, Tally](Tally), defaultdict[Hashable, set[object]](set)
    for batch in source.batches(by_cluster):
        for question, contents in reader.read(batch):
            check(question, contents)
            raters[question].update(contents.raters)
            totals[question] += tally_of(contents, hold_ids=False)
            del contents
        size = sum(
            _core.summaries.n_entries(contents_of(t).data)
            for t in totals.values()
            if not t.condensed
        )
        if size * _PROFILE_ENTRY_BYTES > 2 * budget.results:
            raise budget.exceeded(
                "The items or clusters have too many different combinations of labels"
            )
        if (
            len(set[object]().union(*raters.values())) * spill.DISTINCT_VALUE_BYTES
            > 4 * budget.results
        ):
            raise budget.exceeded("There are too many raters")
    return _loaded(
        reader, {q: Question(contents_of(t, condensed=True), raters[q]) for q, t in totals.items()}
    )


def _loaded(reader: Reader, found: Mapping[Hashable, Question]) -> Loaded:
    plan, accounts, shared = reader.plan, reader.accounts, reader.accounts[None]
    names = [name for name in accounts if name is not None] or [None]
    if "label0" in plan.roles.single and not plan.options.label:  # guessed, so it may be blank
        names = [name for name in names if name in found] or names
    of_files = [each for table, _ in plan.parts for each in table.notes] + shared.notes
    questions = {}
    for name in names:
        left_out = dict(
            +accounts[name].left_out if name is None else shared.left_out + accounts[name].left_out
        )
        if name not in found:
            raise _no_labels(plan, name, left_out)
        contents, raters, _ = found[name]
        notes = dict.fromkeys([*of_files, *accounts[name].notes, *_twins(raters)])
        questions[name] = Question(contents.with_notes(*notes), raters, left_out)
    if plan.has_questions:
        options = plan.options
        check_questions(
            names,
            categories=with_text_keys(options.categories),
            missing=with_text_keys(options.missing),
        )
    all_left_out = sum((account.left_out for account in accounts.values()), Counter[str]())
    return Loaded(
        questions,
        plan.paths,
        plan.roles.tool or plan.roles.layout,
        plan.columns_used(),
        dict(all_left_out),
        plan.roles.unused,
    )


def _no_labels(plan: Plan, question: Hashable, left_out: Mapping[str, int]) -> NoLabelsError:
    cause = (
        f"every row was left out ({describe(left_out)})"
        if left_out
        else "no rows under the header hold one"
    )
    files = listed((table.name for table, _ in plan.parts), 3)
    if question is None:
        return NoLabelsError(f"There are no labels in {files}: {cause}.")
    remedy = option("where" if plan.options.question else "label")
    return NoLabelsError(
        f"There are no labels for {question!r} in {files}: {cause}. Pick the other questions with "
        f"{remedy}."
    )


def _twins(raters: Collection[object]) -> Notes:
    counts = Counter(str(name).casefold() for name in raters)
    twins = sorted(
        (str(name) for name in raters if counts[str(name).casefold()] > 1),
        key=lambda name: (name.casefold(), name),
    )
    return (note("rater_twins", raters=listed(twins, 6)),) if twins else ()
