"""The labels to report on, and where they came from."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from coincide._errors import InputError
from coincide._files import ReadOptions, choose_columns, load
from coincide._files.options import option
from coincide._files.sources import Paths, expand_paths, file_errors, open_tables
from coincide._ratings import Ratings
from coincide._reporting.settings import Settings
from coincide._summaries import streaming

if TYPE_CHECKING:
    from coincide._summaries import Tally


class Source(NamedTuple):
    labels: Ratings | Tally
    n_raters: int | None
    paths: tuple[str, ...] = ()
    kind: str | None = None
    columns: Mapping[str, str] = MappingProxyType({})
    left_out: Mapping[str, int] = MappingProxyType({})


def read_source(
    paths: Paths, options: ReadOptions, settings: Settings, memory_limit: str | int | None
) -> Source:
    """Read the files whole or, if they are Parquet and too large for that, as a tally."""
    limit = streaming.parse_size(memory_limit) if isinstance(memory_limit, str) else memory_limit
    # Other files cannot be held to a limit, which `tally_files` then says.
    can_keep_limit = limit is None or all(map(streaming.is_parquet, expand_paths(paths)))
    if can_keep_limit and streaming.fits_in_memory(paths, options, limit):
        loaded = load(paths, options)
        about = loaded.paths, loaded.source_kind, loaded.columns, loaded.left_out
        return Source(loaded.ratings, loaded.ratings.n_raters, *about)
    if can_keep_limit:
        _refuse_pooling(paths, options, settings)
    tallied = streaming.tally_files(paths, options, limit)
    about = tallied.paths, tallied.source_kind, tallied.columns, tallied.left_out
    return Source(tallied.tally, tallied.n_raters, *about)


def _refuse_pooling(paths: Paths, options: ReadOptions, settings: Settings) -> None:
    """A tally pools all its labels, and the headline must not depend on the memory at hand."""
    for name, given in (("judges", settings.judges), ("by", options.by)):
        if given:
            raise InputError(
                f"The files are too large to hold in memory, which {option(name)} needs. Pick the "
                f"rows to report on with {option('where')}, or raise {option('memory_limit')}."
            )
    if not settings.keep_controls and (gold := _partial_gold(paths, options)):
        raise InputError(
            f"Only some rows have gold in the column {gold!r}, and the files are too large to "
            f"report on those controls apart. Leave them out with {option('where')} and an empty "
            f"value, pool them with {option('keep_controls', True)}, or raise "
            f"{option('memory_limit')}."
        )


def _partial_gold(paths: Paths, options: ReadOptions) -> str | None:
    """The name of a gold column that is filled in on some rows and not on others."""
    name, filled = None, set()
    with open_tables(paths, options) as tables:
        for table in tables:
            with file_errors(table.name):
                roles = choose_columns(table, options, len(tables))
                if (gold := roles.single.get("gold")) is None or gold in roles.where:
                    filled.add((False,))
                    continue
                name, test = gold, f"coalesce(trim({table.text(gold)}), '') <> ''"
                filled.update(table.relation({"filled": test}).distinct().fetchall())
    return name if len(filled) > 1 else None
