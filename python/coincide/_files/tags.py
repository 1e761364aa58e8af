"""A row for each tag -> one set of tags for each item and rater."""

from collections import defaultdict

import numpy as np

from coincide._columns.columns import MISSING, Column, encode
from coincide._columns.keys import combine
from coincide._data.build import Columns


def gather_tags(columns: Columns, always: bool) -> bool:
    """Give each row all of its rater's tags for the item. Unless `always`, some must have two."""
    tags = columns["label"].values.tolist()
    if "rater" not in columns or any(isinstance(tag, frozenset) for tag in tags):
        return False
    key = combine([columns[role] for role in columns if role.startswith(("item", "rater", "by"))])
    if key.n_values == len(key) and not always:
        return False
    chosen = defaultdict(set)
    for who, code in zip(key.codes.tolist(), columns["label"].codes.tolist(), strict=True):
        if code != MISSING:
            chosen[who].add(tags[code])
    sets = encode([frozenset(chosen[who]) or None for who in range(key.n_values)])
    columns["label"] = Column(
        np.append(sets.codes, np.uint32(MISSING)).take(key.codes, mode="clip"), sets.dictionary
    )
    if gold := columns.get("gold"):
        columns["gold"] = gold.recode(frozenset([tag]) for tag in gold.values.tolist())
    return True
