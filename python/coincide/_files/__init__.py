"""Ratings from files.

`open_tables` opens them, `choose_columns` gives the columns their roles, `expressions` is the SQL
for those, and `clean_labels` reads the distinct labels. `load` and `read` do it all.
"""

from coincide._files.labels import clean_labels
from coincide._files.options import ReadOptions
from coincide._files.reading import Loaded, load, read
from coincide._files.roles import choose_columns
from coincide._files.rows import expressions
from coincide._files.sources import open_tables

__all__ = [
    "Loaded",
    "ReadOptions",
    "choose_columns",
    "clean_labels",
    "expressions",
    "load",
    "open_tables",
    "read",
]
