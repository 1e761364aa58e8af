"""Labels that an expert settled on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from coincide._columns.columns import MISSING, Codes
from coincide._columns.values import Values, object_array, to_list
from coincide._data.scale import LabelScale, as_values
from coincide._errors import InputError, listing
from coincide._notes import Notes, note


def read_rulings(
    adjudicated: Any, names: dict[str, Values], categories: LabelScale
) -> tuple[NDArray[Any], NDArray[Any], Codes, Notes]:
    """The rows that are settled, their labels, those labels' codes, and notes."""
    if not hasattr(adjudicated, "items") or hasattr(adjudicated, "columns"):
        raise InputError(
            f"adjudicated must map items to labels, not be a {type(adjudicated).__name__}; pass "
            "dict(zip(items, labels))"
        )
    pairs = list(adjudicated.items())
    rulings: dict[Any, Any] = {}
    for (item, _), label in zip(pairs, as_values([label for _, label in pairs]), strict=True):
        if label is not None and rulings.setdefault(item, label) != label:
            raise InputError(
                f"adjudicated gives item {item!r} both {rulings[item]!r} and {label!r}; keep one"
            )

    ids = [to_list(column.array) for column in names.values()]
    keys = ids[0] if len(ids) == 1 else list(zip(*ids, strict=True))
    rows = np.flatnonzero(np.fromiter(map(rulings.__contains__, keys), bool, len(keys)))
    found = [keys[row] for row in rows]
    if len(found) < len(rulings):
        raise InputError(
            f"adjudicated names {listing(rulings.keys() - set(found))}, which have no labels here; "
            f"its keys must be {'items' if len(ids) == 1 else '(group, item) pairs'} such as "
            f"{listing(keys, 3)}"
        )
    labels = object_array([rulings[key] for key in found])
    codes = categories.codes_of(labels)
    labels[codes != MISSING] = object_array(to_list(categories.values[codes[codes != MISSING]]))
    new = list(dict.fromkeys(labels[codes == MISSING]))
    other_kind = any(isinstance(label, int | float) != categories.numeric for label in new)
    if new and (categories.declared or other_kind):
        raise InputError(
            f"the adjudicated labels {listing(new)} are not among the categories "
            f"({listing(to_list(categories.values[:9]))}); correct them, or add them to categories="
        )
    notes = (note("unused_rulings", labels=listing(new)),) if new else ()
    return rows, labels, codes, notes
