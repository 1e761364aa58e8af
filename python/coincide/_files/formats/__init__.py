"""Each kind of file -> a table of named columns, whose rows DuckDB reads."""
