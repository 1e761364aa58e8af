"""Files with a row for each judgement of two responses."""

from collections import Counter

import numpy as np

from coincide._columns.values import is_missing_marker
from coincide._data.build import Columns, Roles
from coincide._data.contents import Contents
from coincide._data.pairs import merge_orders, read_pairs
from coincide._errors import InputError, listed, option
from coincide._files.cells import is_missing
from coincide._files.layouts.pairs import side_of
from coincide._files.numbers import spelling, spellings
from coincide._files.options import ReadOptions, as_list


def build_from_pairs(
    columns: Columns, roles: Roles, options: ReadOptions, left_out: Counter[str]
) -> Contents:
    """A winner is named by its own id, or by the column that it stands in."""
    for side in "first", "second":
        columns[side] = columns[side].recode(spellings(columns[side].values.tolist()))
    responses = {*columns["first"].values, *columns["second"].values}
    renamed = dict(zip(spellings(options.recode), spellings(options.recode.values()), strict=True))
    missing = spellings(as_list(options.missing))

    def meaning(cell: object) -> str | None:
        text = renamed.get(spelling(cell), spelling(cell))
        if not text or text in missing or is_missing_marker(text):
            return None
        if text in responses:
            return text
        if side := side_of(text, str(roles["first"]), str(roles["second"])):
            return side
        raise InputError(
            f"The winner {listed([text])} is no response, side or tie. Pass "
            f"{option('recode')} to call it first, second or tie, or {option('missing', text)}."
        )

    columns["winner"] = winners = (written := columns.pop("label")).recode(
        map(meaning, written.values.tolist())
    )
    left_out["empty label"] += int(np.count_nonzero(is_missing(winners)))
    if gold := columns.get("gold"):
        columns["gold"] = gold.recode(map(meaning, gold.values.tolist()))
    roles = {**roles, "winner": roles["label"]}
    del roles["label"]
    positional = ["first", "second"] if responses.isdisjoint(winners.values) else None
    by_name = {roles[role]: column for role, column in columns.items() if role in roles}
    showings = read_pairs(
        by_name, {role: roles[role] for role in columns if role in roles}, "tie", positional, None
    )
    return merge_orders(showings, roles, "cluster" not in columns, options.duplicates)
