"""`report` and its result."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from coincide._columns.columns import MISSING
from coincide._columns.frames import is_frame
from coincide._data.contents import Contents, contents_of
from coincide._data.subsets import labelled_items
from coincide._errors import InputError, listed, option, public
from coincide._files.loading import Loaded, Question, load_within
from coincide._files.memory import parse_size
from coincide._files.options import RECOGNISED, ReadOptions, given
from coincide._ratings import Ratings
from coincide._reporting.analysis import SCHEMA, Progress, analyse
from coincide._reporting.plain import Json, printable
from coincide._reporting.sections import sections
from coincide._reporting.settings import ALPHA, Settings
from coincide._reporting.terminal import to_text
from coincide._study import Study
from coincide._summaries.tally import Tally


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """A field may hold anything, so no list of exceptions would be complete."""
    try:
        yield
    except Exception as error:
        reason = printable(f"{type(error).__name__}: {error}"[:200])
        raise InputError(f"This is not a whole report as --json writes it ({reason}).") from error


@public
class Report:
    """What `report` found. It prints as text, and shows as a page in a notebook.

    It holds the findings alone, so it is small, pickles, and comes back whole from its JSON.
    """

    def __init__(self, document: Json) -> None:
        self._document = document
        self._shown: Json = printable(document)  # all that is drawn comes from this

    @classmethod
    def from_json(cls, text: str | bytes) -> Report:
        """Open what `to_json` or ``coincide report --json`` wrote, in this or an earlier release.

        Examples
        --------
        >>> import coincide as co
        >>> saved = co.report(co.Ratings.from_table([[45, 5], [10, 40]])).to_json()
        >>> co.Report.from_json(saved).to_dict()["n_items"]
        100
        """
        with _refusing_damage():
            document = json.loads(text)
            if not (schema := document["schema"]) > SCHEMA:
                # Whatever was edited, a report that opens can be shown in each of its forms.
                opened = cls(document)
                _ = opened.to_text(), opened.to_html(), opened.to_json(), opened.passed
                return opened
        raise InputError(
            f"The report has schema {schema}, and this release reads up to {SCHEMA}. Upgrade "
            "coincide to open it."
        )

    @property
    def passed(self) -> bool | None:
        """Whether ``fail_under`` was reached; None if there was none."""
        gate = self._document["gate"]
        return None if gate is None else bool(gate["passed"])

    def to_dict(self) -> dict[str, Any]:
        """The findings in built-in types, with None for an undefined value."""
        return copy.deepcopy(self._document)

    def to_json(self) -> str:
        return json.dumps(self._document, indent=2, allow_nan=False)

    def to_text(self, width: int = 100) -> str:
        return to_text(self._shown, width)

    def to_html(self) -> str:
        """One page that needs no script and no network. It is ASCII, so any encoding will do."""
        from coincide._reporting.page import to_page

        return to_page(self._shown)

    def figures(self) -> dict[str, Any]:
        """The page's charts as matplotlib figures, by name. Needs ``coincide[plot]``."""
        from coincide._reporting.figures import draw

        asked = self._document.get("questions", {})
        reports = {"": self._shown} | {f"{q}/": printable(own) for q, own in asked.items()}
        with _refusing_damage():  # matplotlib is too slow to try on opening
            return {
                prefix + part.key: draw(part.chart)
                for prefix, own in reports.items()
                for part in sections(own)
                if part.chart
            }

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from coincide._reporting.page import to_fragment

        return to_fragment(self._shown)

    def __reduce__(self) -> tuple[Any, ...]:
        return Report.from_json, (self.to_json(),)


def report(
    source: Any,
    *,
    level: str | None = None,
    levels: Mapping[Any, str] | None = None,
    weights: str | None = None,
    period: float | None = None,
    endpoints: Sequence[float] | None = None,
    icc_form: str | None = None,
    also: Sequence[str] = (),
    judges: Sequence[Any] = (),
    keep_controls: bool = False,
    pool: bool = False,
    window: str | float | None = None,
    confidence_level: float = 0.95,
    bootstrap: int | None = None,
    seed: int = 0,
    coefficient: str = ALPHA,
    fail_under: float | None = None,
    memory_limit: str | int | None = None,
    item: str | Sequence[str] | None = None,
    rater: str | None = RECOGNISED,
    label: str | Sequence[str] | None = None,
    question: str | None = None,
    gold: str | Mapping[str, str] | None = RECOGNISED,
    time: str | None = RECOGNISED,
    cluster: str | None = None,
    by: str | None = None,
    layout: str | None = None,
    rater_columns: Sequence[str] = (),
    responses: Sequence[str] = (),
    count: str | None = None,
    unnest: Sequence[str] = (),
    where: Mapping[str, Any] | None = None,
    duplicates: str = "error",
    keep_excluded: bool = False,
    categories: Sequence[Any] | Mapping[Any, Sequence[Any]] | None = None,
    missing: Any = (),
    recode: Mapping[Any, Any] | None = None,
    separator: str | None = None,
    as_set: bool = False,
    ignore_case: bool = False,
    labels_as: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    no_quotes: bool = False,
    header: bool | None = None,
    sheet: str | None = None,
) -> Report:
    """Agreement with intervals, and the raters, labels and items that hold it down.

    The headline leaves out judges, and control items where only some items have gold. Both are
    reported apart. Several questions, in a `Study` or named by `label` or `question`, each get a
    report of their own, and there is no headline over them.

    Parameters
    ----------
    source : path, list of paths, Ratings, Study or Tally
    level : str, optional
        As in `krippendorff_alpha`, with `period` and `endpoints`. It also decides which other
        coefficients are shown, and their `weights` unless those are given.
    levels : dict, optional
        The level of some questions, in place of `level`.
    also : list of str, optional
        Further coefficients, by the names of their functions. `icc_form` is the form of `icc`.
    judges : list of rater ids, optional
        Models, or others, to compare with the remaining raters.
    keep_controls : bool, default False
        Keep the items with gold in the headline.
    pool : bool, default False
        With ``by=``, take chance over all the groups and not within each.
    window : str or float, optional
        As in `drift`; by default one that suits the span of the times.
    confidence_level : float, default 0.95
    bootstrap : int, optional
        Take the intervals over items from this many resamples, drawn from `seed` (default 0).
    fail_under : float, optional
        What the lower end of the interval must reach for `Report.passed`.
    coefficient : str, default "krippendorff_alpha"
        The one that `fail_under` tests, and that is given for groups.
    memory_limit : str or int, optional
        For Parquet, such as ``"2GB"``; by default half of the machine's memory. Files that do not
        fit give the coefficients and labels alone.
    item, rater, label, ...
        For files, as in `read` and `read_study`.

    Returns
    -------
    Report

    Examples
    --------
    >>> import coincide as co
    >>> found = co.report(co.Ratings.from_table([[45, 5], [10, 40]]), fail_under=0.667)
    >>> round(found.to_dict()["coefficients"]["cohen_kappa"]["value"], 2), found.passed
    (0.7, False)
    """
    return make_report(source, given(report, locals()), lambda stage: None)


def make_report(source: Any, options: Json, progress: Progress) -> Report:
    settings, reading = Settings.among(options)
    if isinstance(source, Ratings | Study | Tally):
        if reading:
            raise InputError(
                f"Not options of a report on ratings in memory: {listed(reading)}. Options for "
                "reading go to Ratings.from_long or read."
            )
        questions = source if isinstance(source, Study) else {None: source}
        held = {name: contents_of(labels, condensed=True) for name, labels in questions.items()}
        opened = Loaded({name: Question(own, own.raters) for name, own in held.items()})
    elif is_frame(source):
        raise InputError("A report takes files or ratings; pass Ratings.from_long(table).")
    else:
        progress("Reading")
        settings = replace(settings, judges=list(map(str, settings.judges)))  # as a file's ids are
        limit = reading.pop("memory_limit", None)
        limit = parse_size(limit) if isinstance(limit, str) else limit
        how = ReadOptions.of(reading | {"level": settings.level})
        opened = load_within(source, how, limit, _refusing_to_pool(settings))
    return Report(analyse(opened, settings, options, progress))


def _refusing_to_pool(settings: Settings) -> Callable[[Hashable, Contents], None]:
    """A tally sets no labels apart, and the headline must not depend on the memory at hand."""
    has_gold: dict[Hashable, set[bool]] = {}

    def check(question: Hashable, batch: Contents) -> None:
        for name, asked in (("judges", settings.judges), ("by", "by" in batch.per_item)):
            if asked:
                raise InputError(
                    f"The files are too large to hold in memory, which {option(name)} needs. Pick "
                    f"the rows to report on with {option('where')}, or raise "
                    f"{option('memory_limit')}."
                )
        gold = batch.per_item.get("gold")
        known = gold.codes[labelled_items(batch)] != MISSING if gold else np.zeros(1, bool)
        has_gold.setdefault(question, set()).update((bool(known.all()), bool(known.any())))
        if len(has_gold[question]) > 1 and not settings.keep_controls:
            raise InputError(
                "Only some rows have gold, and the files are too large to report on those controls "
                f"apart. Leave them out with {option('where')} and an empty value, pool them with "
                f"{option('keep_controls', True)}, or raise {option('memory_limit')}."
            )

    return check
