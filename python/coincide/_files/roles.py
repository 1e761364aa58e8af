"""One reading of a table: its layout, and each column's role or the reason that it has none."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from coincide._errors import listed
from coincide._files.formats.table import FILE_NAME

SPREAD_LAYOUTS = ("wide", "blocks", "counts", "table")  # with cells in several columns


@dataclass(frozen=True)
class Exclusion:
    """Rows that the tool marks as not counting: those with `value` in `column`."""

    reason: str
    column: str
    value: str | None  # in lower case; None is any text at all
    is_answer: bool = False  # the rater's own word, so it replaces their earlier answer


@dataclass
class TableRoles:
    layout: str = "long"
    tool: str | None = None
    item: tuple[str, ...] = ()
    # Whichever of rater, label, gold, question, time, cluster, by, count, order, first and second
    # the table has. Questions side by side are label0, gold0, label1, ...
    single: dict[str, str] = field(default_factory=dict)
    # The cells' columns in a wide, blocks, counts or table layout.
    spread: tuple[str, ...] = ()
    # In blocks, the rater and the question of each of those.
    headings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    where: dict[str, list[object]] = field(default_factory=dict)
    exclusions: tuple[Exclusion, ...] = ()
    unused: dict[str, str] = field(default_factory=dict)  # column -> reason
    implied: dict[str, Any] = field(default_factory=dict)  # options that come with this reading
    doubt: str | None = None  # why it must not be taken without asking

    @property
    def item_key(self) -> list[str]:
        """The columns in which rows must be equal for their labels to be compared."""
        others = ("question", "by", "first", "second")
        return [*self.item, *(self.single[role] for role in others if role in self.single)]

    def used(self) -> set[str]:
        return {*self.item, *self.single.values(), *self.where}

    def by_alias(self) -> dict[str, str]:
        """The items as item0, item1, ..., the spread as cell0, cell1, ..., and the rest by role."""
        items = {f"item{index}": name for index, name in enumerate(self.item)}
        return items | {f"cell{i}": name for i, name in enumerate(self.spread)} | self.single

    def labels(self) -> dict[str, str]:
        """The columns that hold labels, by alias."""
        return {a: name for a, name in self.by_alias().items() if a.startswith(("label", "cell"))}

    def having(self, item: tuple[str, ...] | None = None, **single: str | None) -> TableRoles:
        """A copy with more roles."""
        return replace(
            self,
            item=self.item if item is None else item,
            single=self.single | {role: name for role, name in single.items() if name},
            unused=dict(self.unused),
            implied=dict(self.implied),
        )

    def within(self, own: Mapping[str, str]) -> TableRoles:
        """In the names that one file gives the columns, less those that it lacks."""
        return replace(
            self,
            item=tuple(own[name] for name in self.item if name in own),
            single={role: own[name] for role, name in self.single.items() if name in own},
            spread=tuple(own[name] for name in self.spread if name in own),
            headings={own[name]: pair for name, pair in self.headings.items() if name in own},
            where={own[name]: values for name, values in self.where.items() if name in own},
            exclusions=tuple(
                replace(each, column=own[each.column])
                for each in self.exclusions
                if each.column in own
            ),
        )

    def as_options(self) -> dict[str, Any]:
        """What a user would pass to get this reading."""
        single, options = self.single, dict[str, Any]()
        if self.layout != "long":
            options["layout"] = self.layout
        if self.item:
            options["item"] = list(self.item)
        if self.layout in ("long", "pairs") or (self.spread and "rater" in single):
            options["rater"] = single.get("rater", "")
        options |= {role: single[role] for role in ("question", "count") if role in single}
        if "first" in single:
            options["responses"] = [single["first"], single["second"]]
        if self.headings:
            raters = (self.headings[name][0] for name in self.spread)
            options["rater_columns"] = list(dict.fromkeys(raters))
        elif not self.spread:
            options["label"] = list(self.labels().values())
        elif self.layout == "wide":
            options["rater_columns"] = list(self.spread)
        return options | self.implied

    def meaning(self) -> str:
        """In a few words, to choose by."""
        cells, single = listed(self.spread, 4), self.single
        item = " + ".join(map(repr, self.item)) or "a row"
        rater = single.get("rater")
        if self.layout in ("counts", "table"):
            return f"{cells} are labels, and the cells count them"
        if self.headings:
            across, asked = (
                dict.fromkeys(each) for each in zip(*self.headings.values(), strict=True)
            )
            text = f"{listed(across, 4)} are {'items' if rater else 'raters'}, "
            text += f"and {listed(asked, 4)} are questions"
        elif self.spread:
            text = f"{cells} are {'items' if rater else 'raters'}"
        else:
            text = f"the labels are in {listed(self.labels().values(), 6)}"
        text += f"; {item} is the item" * (not (self.spread and rater))
        text += f"; {'each file' if rater == FILE_NAME else repr(rater)} is the rater" * bool(rater)
        return text + "".join(
            f"; {single[r]!r} is the {r}" for r in ("question", "count") if r in single
        )
