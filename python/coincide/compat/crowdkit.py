"""In place of ``crowdkit.metrics.data.alpha_krippendorff``."""

from typing import Any

from coincide._columns.columns import encode
from coincide._columns.containers import is_pandas
from coincide._columns.values import to_list
from coincide._data.build import refuse_null_ids
from coincide._errors import InputError
from coincide.compat import _annotations
from coincide.compat._annotations import DEFAULT_DISTANCE, LabelDistance
from coincide.compat._peers import Declined, drop_in
from coincide.compat.nltk import AnnotationTask

__all__ = ["alpha_krippendorff"]

_COLUMNS = ("worker", "task", "label")


@drop_in
def alpha_krippendorff(answers: Any, distance: LabelDistance = DEFAULT_DISTANCE) -> float:
    """Krippendorff's alpha, called as in crowd-kit.

    Parameters
    ----------
    answers : pandas.DataFrame
        With the columns "task", "worker" and "label". A null label is missing.
    distance : function of two labels
        By default 0 for equal labels and otherwise 1.

    Examples
    --------
    >>> import pandas as pd
    >>> from coincide.compat.crowdkit import alpha_krippendorff
    >>> answers = {"task": list("xxyyzz"), "worker": list("ababab"), "label": [1, 1, 0, 0, 1, 0]}
    >>> round(alpha_krippendorff(pd.DataFrame(answers)), 4)
    0.4444
    """
    if not is_pandas(answers, "DataFrame"):
        raise Declined(TypeError(f"answers must be a pandas frame, not {type(answers).__name__}"))
    for name in _COLUMNS:
        if name not in answers:
            raise AssertionError(f'answers has no "{name}" column')
    series = [answers[name] for name in _COLUMNS]
    try:
        return _from_columns(series, distance)
    except Declined:  # Python objects, or a distance, that only NLTK's rules can judge
        rows = zip(*(column.tolist() for column in series), strict=True)
        return float(AnnotationTask(rows, distance, missing_values=[None]).alpha())


def _from_columns(series: list[Any], distance: LabelDistance) -> float:
    try:
        workers, tasks, labels = [encode(column) for column in series]
    except InputError as error:
        raise Declined(error) from None
    refuse_null_ids(workers, "worker", labels)
    refuse_null_ids(tasks, "task", labels)
    if labels.ordered:  # an unused category is no label to NLTK
        labels.ordered = False
        labels = labels.compact()
    _annotations.check_label_count(labels.n_values)
    values = to_list(labels.values)
    if not set(map(type, values)) <= {str, int, float, bool}:
        raise Declined(TypeError("the labels are neither numbers nor text"))
    data = _annotations.assemble(workers, tasks, labels)
    return float(_annotations.alpha(data, values, distance))
