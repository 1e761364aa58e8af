"""How some files are to be read. It is settled once, and then holds for every batch of rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath

from coincide._errors import InputError, option
from coincide._files.exports import LABEL_STUDIO
from coincide._files.formats.sources import Paths, expand_paths, file_errors, open_tables
from coincide._files.formats.table import FILE_NAME, Table, literal, name_key
from coincide._files.options import ReadOptions
from coincide._files.roles import TableRoles, choose_columns
from coincide._files.rows import scan

Part = tuple[Table, TableRoles]


@dataclass(frozen=True)
class Plan:
    paths: tuple[str, ...]
    parts: list[Part]
    options: ReadOptions
    native: bool  # ids and labels can be joined as they are stored, rather than as text

    @property
    def roles(self) -> TableRoles:
        return self.parts[0][1]

    @property
    def has_questions(self) -> bool:
        return not {"question", "label0"}.isdisjoint(self.roles.single)

    def columns_used(self) -> dict[str, str]:
        """Each role's columns, in a few words."""
        used: dict[str, dict[str, None]] = {role: {} for role in ("item", "rater", "label")}
        for _, each in self.parts:
            names = {"item": [" + ".join(each.item)] if each.item else []}
            for role, name in each.single.items():
                names.setdefault(role.rstrip("0123456789"), []).append(name)
            if each.spread:
                across = "item" if "rater" in each.single else "rater"
                names[across if each.layout == "wide" else "label"] = list(each.spread)
            for role, columns in names.items():
                used.setdefault(role, {}).update(dict.fromkeys(columns))
        return {
            role: ", ".join(list(names)[:8]) + (f" and {len(names) - 8} more" * (len(names) > 8))
            for role, names in used.items()
            if names
        }

    def give_up(self, role: str) -> str:
        """Do without a recognised column that proves unusable, and return its name."""
        return next(filter(None, [roles.single.pop(role, None) for _, roles in self.parts]))


@contextmanager
def planned(paths: Paths, options: ReadOptions) -> Iterator[Plan]:
    """The plan's tables last until the block ends."""
    names = expand_paths(paths)
    with open_tables(names, options) as tables:
        parts = []
        for table in tables:
            with file_errors(table.name):
                parts.append((table, choose_columns(table, options, len(tables))))
        _refuse_unlike_files(parts)
        namesakes = options.rater is None and _are_namesakes(parts, options)
        for (table, roles), name in zip(parts, _file_names(tables), strict=True):
            if namesakes or roles.layout == "per-rater":
                roles.layout, roles.single["rater"] = "per-rater", FILE_NAME
                table.columns[FILE_NAME] = literal(name)
        yield Plan(tuple(names), parts, options, _same_types(parts))


def _refuse_unlike_files(parts: Sequence[Part]) -> None:
    def kind(each: TableRoles) -> str:
        # A tool's ids are not the same as its data, whereas people just name one column variously.
        item = "+".join(map(name_key, each.item)) if each.tool else len(each.item)
        rater = "a rater column" if "rater" in each.single else "no rater column"
        return f"{each.tool or each.layout}, item columns: {item}, {rater}"

    first, usual = parts[0][0], kind(parts[0][1])
    for table, roles in parts:
        if kind(roles) != usual:
            raise InputError(
                f"{first.name!r} ({usual}) and {table.name!r} ({kind(roles)}) are not laid out "
                f"alike. Read them apart, or pass {option('layout')} and {option('item')}."
            )


def _same_types(parts: Sequence[Part]) -> bool:
    shapes = set()
    for table, roles in parts:
        numeric = {alias: name in table.numeric for alias, name in roles.by_alias().items()}
        ids = tuple(
            is_number for a, is_number in numeric.items() if a.startswith(("item", "cluster"))
        )
        shapes.add(
            (
                ids,
                frozenset(n for a, n in numeric.items() if a.startswith(("label", "cell", "gold"))),
            )
        )
    return len(shapes) == 1 and len(shapes.pop()[1]) == 1


def _are_namesakes(parts: Sequence[Part], options: ReadOptions) -> bool:
    """Each copy of Label Studio calls its only user 1, so then the files tell people apart."""
    if len(parts) < 2 or parts[0][1].tool != LABEL_STUDIO or "rater" not in parts[0][1].single:
        return False
    seen: dict[object, set[object]] = {}
    clash = False
    for table, roles in parts:
        columns = scan(table, roles, options, native=False).columns
        if columns["rater"].n_values != 1:
            return False
        items = set(columns["item0"].values.tolist())
        earlier = seen.setdefault(columns["rater"].dictionary[0], set())
        clash |= not earlier.isdisjoint(items)
        earlier |= items
    return clash


def _file_names(tables: Sequence[Table]) -> list[str]:
    """The shortest kind of name that tells the files apart."""
    paths = [PurePath(table.name.removesuffix(".gz")) for table in tables]
    for names in ([p.stem for p in paths], [p.parent.name for p in paths]):
        if len(set(names)) == len(paths) and all(names):
            break
    else:
        names = [table.name for table in tables]
    return [name.encode(errors="backslashreplace").decode() for name in names]
