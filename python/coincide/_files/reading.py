"""`read` and `read_study`."""

from collections.abc import Mapping, Sequence
from typing import Any

from coincide._data.questions import at_level, check_questions, of_question
from coincide._data.scale import Level
from coincide._errors import InputError, about, listed, option
from coincide._files.formats.sources import Paths
from coincide._files.loading import load
from coincide._files.options import RECOGNISED, ReadOptions, given, with_text_keys
from coincide._ratings import Ratings
from coincide._study import Study


def read(
    path: Paths,
    *,
    item: str | Sequence[str] | None = None,
    rater: str | None = RECOGNISED,
    label: str | None = None,
    gold: str | None = RECOGNISED,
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
    categories: Sequence[Any] | None = None,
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
) -> Ratings:
    """Read ratings from CSV, JSON, Parquet, workbooks, SPSS, Stata or a labelling tool's export.

    The layout and the columns' roles follow from what the columns hold. Where a file could mean two
    things, the error names the options that settle it. The result's ``notes`` give the columns
    used and not used, and count the rows left out.

    Parameters
    ----------
    path : path or list of paths
        Files, folders, glob patterns, or ``"-"`` for standard input. Text may be gzipped.
    item, rater, label, gold, time, cluster, by : str, optional
        Columns, as in `Ratings.from_long`. The first five are recognised if not given;
        pass None for `rater`, `gold` or `time` to do without.
    duplicates, categories, missing : optional
        As in `Ratings.from_long`.
    layout : {"long", "per-rater", "wide", "blocks", "counts", "table", "pairs"}, optional
        A row for each label, a file for each rater, a column for each rater, a column for each
        rater and question, items by categories, a contingency table, or preferences.
    rater_columns : list of str, optional
        The raters of a wide file, or their part of the columns' names in blocks.
    responses : (str, str), optional
        The columns that a preference is between, in the order shown.
    count : str, optional
        A column that says how many times each row occurs.
    unnest : list of str, optional
        Columns of lists with an entry for each rater.
    as_set : bool, default False
        Read 0/1 columns or lists, or a rater's several rows for an item, as one set of tags.
    header : bool, optional
        Whether the first row names the columns.
    where : dict, optional
        Keep only the rows with one of these values in each column.
    recode : dict, optional
        Labels to rename, and their new names.
    separator : str, optional
        What divides the labels in a cell; the labels are then sets.
    keep_excluded : bool, default False
        Keep the rows that a tool marks as rejected, cancelled or ignored.
    ignore_case : bool, default False
        Merge labels that differ only in case.
    labels_as : {"text", "numbers"}, optional
        Take labels as written, or all as numbers.
    decimal : {".", ","}, optional
        The decimal mark, for labels such as ``1,234``.
    date_order : {"dmy", "mdy"}, optional
        The order of dates such as ``01/02/2024``.
    encoding, delimiter, sheet : str, optional
        The text encoding, the field delimiter, and the sheet of a workbook.
    no_quotes : bool, default False
        Take quotation marks as ordinary text.

    Returns
    -------
    Ratings

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import coincide as co
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("Task;Worker;Answer\\n1;a;yes\\n1;b;yes\\n2;a;no\\n2;b;yes\\n")
    ...     ratings = co.read(path)
    >>> ratings.n_items, ratings.n_raters, ratings.n_labels
    (2, 2, 4)
    """
    options = given(read, locals())
    loaded = load(path, ReadOptions.of(options), wants_one=True)
    if len(loaded.questions) > 1:
        raise InputError(
            f"These are the questions {listed(loaded.questions)}; use read_study, or pick one "
            f"with {option('where' if 'question' in loaded.columns else 'label')}."
        )
    return Ratings(loaded.with_provenance(next(iter(loaded.questions)), options))


def read_study(
    path: Paths,
    *,
    labels: Sequence[str] | None = None,
    levels: Mapping[Any, Level] | Level = None,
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
) -> Study:
    """Read several questions from files. Each one's labels are cleaned by themselves.

    Parameters
    ----------
    path : path or list of paths
    labels, question, label, levels, categories, missing, gold
        As in `Study.from_long`. Beside a label column ``tone``, one called ``tone_gold`` or
        ``gold_tone`` is its gold.
    item, rater, time, ...
        As in `read`.

    Returns
    -------
    Study

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import coincide as co
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "labels.csv")
    ...     _ = path.write_text("item,rater,spam,stars\\n1,a,no,4\\n1,b,no,5\\n")
    ...     study = co.read_study(path, labels=["spam", "stars"], levels={"stars": "ordinal"})
    >>> study["stars"].categories
    (4, 5)
    """
    options = given(read_study, locals())
    levels = with_text_keys(options.pop("levels", None))
    if options.pop("labels", None) is not None:
        if label is not None:
            raise InputError("Pass either labels=[...], or question= and label=.")
        options["label"] = labels
    loaded = load(
        path, ReadOptions.of(options | {"level": levels if isinstance(levels, str) else None})
    )
    questions = {}
    for key in loaded.questions:
        name = loaded.columns.get("label", "label") if key is None else key
        with about(name):
            contents = loaded.with_provenance(key, options)
            questions[name] = Ratings(at_level(contents, of_question(levels, name)))
    check_questions(questions, levels=levels)
    return Study(questions)
