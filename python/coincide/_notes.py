"""What results say about themselves. Code goes by a note's kind and counts, never by its text."""

from collections.abc import Iterable
from typing import Any

_WORDING = {
    # Building ratings
    "repeats": "{n:,} rows repeat a rater's label for an item and count once.",
    "repeated_verdicts": "{n:,} rows repeat a rater's verdict on a pair and count once.",
    "repeated_ranks": "{n:,} rows repeat a rater's rank for a response and count once.",
    "first_kept": "{n:,} rows conflict with a rater's other row; the first is kept.",
    "last_kept": "{n:,} rows conflict with a rater's other row; the last is kept.",
    "lone_ranks": "Rankings of only one response are left out: {n:,}.",
    "swap_tests": "Pairs that a rater judged in both orders: {n:,}. Flips, which count as ties: "
    "{flips:,}.",
    "blank_label": "The empty text counts as a label; pass missing='' if it means no label.",
    # Reading files
    "columns_taken": "Took {columns}.",
    "rows_left_out": "Rows left out: {reasons}.",
    "title_skipped": "The header is on line {line}; {title} above it was skipped.",
    "windows_1252": "Read as Windows-1252; encoding= (--encoding) picks another.",
    "sheets_skipped": "The sheets {sheets} were not read; sheet= (--sheet) picks one.",
    "value_labels": "The codes mean: {meanings}.",
    "columns_unused": "Not used: {columns}.",
    "totals_skipped": "The column {name!r} holds totals, and was not counted.",
    "counts_missing": "{n:,} of the counts are under a missing label, and were left out.",
    "gold_unused": "The column {column!r} was not used as gold: {reason}.",
    "time_unused": "The column {column!r} was not used as the time: {reason}",
    "rater_twins": "The raters {raters} differ only in case, and count separately.",
    "nothing_to_recode": "Nothing to recode: no label is {labels}.",
    "marker_kept": "{markers} counts as a label, since the labels are text. If it means no label, "
    "pass {remedy}.",
    "strays": "The labels are numbers except {strays}, so all are read as text. missing= "
    "(--missing) leaves a label out, and recode= (--recode) renames it.",
    "decimal_comma": "{text!r} was read as the number {number}. If it lists several labels, pass "
    "separator=',' (--separator ,).",
    "unsplit": "{text} counts as one label. To read such cells as sets, pass {remedy}.",
    # Coefficients
    "undefined": "Undefined: {reason}",
    "single_labels": "Items with only one label are left out: {n:,}.",
    "within_groups": "Chance is taken within the groups; pool=True (--pool) takes it over all.",
    "not_compared": "Items with only one label, or with no other item in their group, are left "
    "out: {n:,}.",
    "no_common_label": "The raters have no label in common; check that they spell them alike.",
    "nominal_assumed": "No level was given, so the labels are treated as nominal.",
    "scored_in_order": "The ordered labels are scored 1, 2, 3 and so on.",
    "exact_scores": "Without weights, fractional scores agree only when they are exactly equal.",
    "skewed": "The labels are skewed: {share} are {common}, so raw agreement is {agreement} while "
    "{title} is {kappa:.3f}. When one rater says {rare}, the rarest label, another agrees "
    "{specific} of the time (its specific agreement). Gwet's AC1 is {ac1:.3f}, but raters guessing "
    "independently at these rates would get {guessed:.3f}.",
    "some_pairs": "This is the mean over {n:,} of {total:,} pairs of raters: {apart:,} share no "
    "item, and {constant:,} have no kappa because both gave one label throughout.",
    "thin_pairs": "Pairs that share fewer than {enough} items ({n:,}) count as much as the others "
    "and pull the mean towards 0; conger_kappa does not.",
    "gaps": "The design has gaps: every score is used, with variance components from {estimator}.",
    "mean_size": "k is {k:.3g}, {mean} of the items' numbers of scores.",
    # Tables
    "exact_matches": "No level was given, so only exact matches count.",
    "exact_entropy": "entropy and all_disagree count exact matches; agreement allows for near "
    "ones.",
    "exact_votes": "Fractional scores share a vote only when they are exactly equal.",
    "scores_as_labels": "Each distinct score counts as a label of its own.",
    "members": "The labels are sets: each row is one member, present against absent.",
    "mirrored": "Each preference counts half as it is and half with its sides swapped.",
    "unused_rulings": "No rater gave the adjudicated labels {labels}.",
    "unused_gold": "No rater gave the gold answers {labels}, so every label on those items counts "
    "as wrong.",
    "untimed": "Labels without a time are in no window: {n:,}.",
    "min_overlap": "Only pairs that share at least {least:,} items are listed.",
    "no_alpha_without": "alpha_without is left empty: {reason}.",
    "untested": "Raters who could not be tested, and so are not flagged: {n:,}. A test needs "
    "{least} comparable labels, and other raters who do better than chance.",
    "undefined_groups": "Groups without a value: {n:,}. Their labels do not vary, or too few of "
    "their items were rated twice.",
    "one_scale": "Every group is scored on all the categories, though {groups} used fewer. A "
    "question with a shorter scale of its own belongs in a Study (--question).",
    "own_scales": "The groups are on different scales, so {groups} are scored on the labels that "
    "they used. If all are on one scale, pass it as categories= (--categories).",
    "unweighted": "The questions' levels set no weights, so only exact matches count.",
    "summed": "Each row sums over the questions, with chance taken in each.",
    "of_question": "{question}: {text}",
    # Judges
    "exchangeable": "This assumes that raters are exchangeable: an item's labels are independent "
    "draws from one distribution.",
    "bounds_cross": "The two bounds cross in this sample, so low is set to high.",
    "judge_alone": "No item is shared with a human by {judges}.",
    "judge_unpaired": "No item has two human labels to compare {judges} with.",
    "judge_partly_paired": "For {judges} the differences use only the n_paired items with the "
    "judge's label and two humans', so they are not those of the columns.",
    "judge_undefined": "For {judges} a kappa is undefined: the labels do not vary.",
    "excluded": "Left out: {labels}.",
    "unbiased_share": "Without bias first_share is 0.5, if the order was random or both orders "
    "were shown.",
    # Reports
    "not_shown": "{name} is not shown: {reason}.",
    "equal_sets": "Sets agree only if they are equal; --level masi gives partial credit.",
    "may_be_ordinal": "Only exact matches count. If the labels are a scale, pass --level ordinal.",
    "tallied": "The labels were reduced to a tally, which keeps nothing about single raters or "
    "items.",
    "few_raters": "The intervals hold for these raters; one over raters needs {least} of them.",
    "pooled_above": "The pooled value is above every group's: where groups use different labels, "
    "pooling counts that as agreement. Leave out --pool.",
    "only_controls": "Only controls were labelled by {judges}.",
}


class Note(str):
    """A sentence that knows its kind, and its `counts` if there is nothing else in it."""

    kind: str
    counts: dict[str, int]

    def __new__(cls, text: str, kind: str, counts: dict[str, int] | None = None) -> "Note":
        made = super().__new__(cls, text)
        made.kind, made.counts = kind, counts or {}
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


Notes = tuple[Note, ...]


def note(kind: str, n: int | None = None, **details: Any) -> Note:
    fields = details if n is None else {"n": n, **details}
    only_counts = all(isinstance(value, int) for value in fields.values())
    return Note(_WORDING[kind].format(**fields), kind, fields if only_counts else None)


def counted(**counts: int) -> Notes:
    """A note for each kind whose count is not 0."""
    return tuple(note(kind, n) for kind, n in counts.items() if n)


def add_notes(notes: Iterable[Note]) -> Notes:
    """Each note once, with the counts of one kind added up."""
    total: dict[str, Note] = {}
    for each in notes:
        key = each.kind if each.counts else str(each)
        if each.counts and key in total:
            each = note(
                key, **{name: n + total[key].counts[name] for name, n in each.counts.items()}
            )
        total[key] = each
    return tuple(total.values())
