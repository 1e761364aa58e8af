"""How often each label was given, and which labels are taken for each other."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.values import to_list
from coincide._data.contents import Contents
from coincide._data.scale import SCORE_LEVELS
from coincide._reporting.plain import Json
from coincide._reporting.settings import Settings
from coincide._reporting.steps import round_step

_MOST_LABELS = 30
_MOST_IN_MATRIX = 12
_MOST_SEARCHED = 1000  # for confusions, among the most used labels
_MOST_CONFUSIONS = 10


def label_findings(contents: Contents, settings: Settings) -> Json:
    if contents.data.is_condensed:
        return {"labels": [], "binned": False, "coincidence": None, "confusions": []}
    scale = contents.scale
    binned = scale.numeric and scale.size > _MOST_IN_MATRIX and settings.level in SCORE_LEVELS
    data, names = _bin(contents) if binned else (contents.data, scale.values)
    counts = data.labels_per_category().astype(np.int64)
    # Which side of a pair is the former is arbitrary, so both count alike.
    mirror = np.arange(len(counts))[:: -1 if scale.mirrored else 1]
    shares = (counts + counts[mirror]) / max(2 * counts.sum(), 1)
    by_use = np.argsort(-shares, kind="stable")
    in_order = scale.numeric or scale.declared

    def most_used(n: int) -> NDArray[Any]:
        return np.sort(by_use[:n]) if in_order else by_use[:n]

    searched = by_use[:_MOST_SEARCHED]
    place = np.full(len(counts), len(searched), np.uint32)  # the rest share the last place
    place[searched] = np.arange(len(searched))
    matrix = _coincidences(data, place, len(searched) + 1)
    if scale.mirrored:
        mirrored = np.append(place[mirror[searched]], len(searched))
        matrix = (matrix + matrix[np.ix_(mirrored, mirrored)]) / 2
    shown, drawn = most_used(_MOST_LABELS), most_used(_MOST_IN_MATRIX)
    return {
        "labels": [
            {"label": label, "n_labels": counts[code], "share": shares[code]}
            for label, code in zip(to_list(names[shown]), shown, strict=True)
        ],
        "binned": binned,
        "coincidence": {
            "labels": to_list(names[drawn]),
            "matrix": matrix[np.ix_(place[drawn], place[drawn])],
            "totals": matrix.sum(axis=1)[place[drawn]],
        },
        "confusions": _confusions(matrix, names[searched]),
    }


def _coincidences(data: Any, place: NDArray[np.uint32], size: int) -> NDArray[np.float64]:
    if len(place) > _MOST_SEARCHED:
        merged: NDArray[np.float64] = data.recoded(place, size).coincidence_matrix()
        return merged.reshape(size, size)
    matrix = np.zeros((size, size))
    matrix[np.ix_(place, place)] = data.coincidence_matrix().reshape(len(place), len(place))
    return matrix


def _confusions(matrix: NDArray[np.float64], names: NDArray[Any]) -> list[Json]:
    """The pairs of labels that make up most of the disagreement."""
    pairs = np.triu(matrix[:-1, :-1], 1)
    disagreements = np.triu(matrix, 1).sum()
    largest = np.argsort(-pairs, axis=None, kind="stable")[:_MOST_CONFUSIONS]
    return [
        {"labels": to_list(names[[a, b]]), "share": pairs[a, b] / disagreements}
        for a, b in zip(*np.unravel_index(largest, pairs.shape), strict=True)
        if pairs[a, b] > 0
    ]


def _bin(contents: Contents) -> tuple[Any, NDArray[Any]]:
    """Scores in ranges of a round width, each from its lower end up to its upper."""
    scores = contents.scale.values.astype(np.float64)
    width = round_step(float(np.ptp(scores)) / (_MOST_IN_MATRIX - 2))
    bins = np.floor(scores / width + 1e-9)
    edges = (bins.min() + np.arange(np.ptp(bins) + 2)) * width
    names = np.array([f"{a:.12g} to <{b:.12g}" for a, b in pairwise(edges)])
    return contents.data.recoded((bins - bins.min()).astype(np.uint32), len(names)), names
