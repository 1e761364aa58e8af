"""When a column that was taken for gold by its name proves to be none."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, by_row
from coincide._data.contents import Contents
from coincide._data.subsets import labelled_items
from coincide._diagnostics import consensus
from coincide._files.numbers import looks_numeric, spelling
from coincide._ratings import Ratings

UNEVEN_GOLD = "it does not hold one of the labels for each item"
_MANY_DISPUTES = 200  # of which real gold would side with the minority in some


def on_one_scale(gold: list[Any], labels: NDArray[Any]) -> bool:
    answers = {spelling(value).casefold() for value in gold} - {""}
    has_numbers = any(map(looks_numeric, answers))
    texts = (spelling(value).casefold() for value in labels)
    return any(text in answers or (has_numbers and looks_numeric(text)) for text in texts)


def is_majority(contents: Contents) -> bool:
    """Gold that always sides with the most votes, and is lacking only where the raters differ."""
    gold = contents.per_item["gold"]
    codes = by_row(gold, contents.scale.codes_of(gold.values), MISSING)
    if 2 * np.count_nonzero(codes != MISSING) < len(codes):
        return False
    votes, codes = consensus(Ratings(contents)), codes[labelled_items(contents)]
    known, disputed = codes != MISSING, votes["votes"] < votes["n_labels"]
    both = known & votes["resolved"]
    if (contents.scale.values[codes[both]] != votes["label"][both]).any() or not disputed[
        ~known
    ].all():
        return False
    return not known.all() or int(np.count_nonzero(disputed)) >= _MANY_DISPUTES
