"""Ratings from files.

`formats` opens them, `plan` gives the columns their roles, and `batches` runs that plan on the
rows: all at once, or as `spill` splits them on disk.
"""
