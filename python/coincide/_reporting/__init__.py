"""The report.

`analysis` reduces the ratings to one JSON document, which is all that a `Report` holds. `sections`
and `charts` say what to show of it, and `terminal`, `page` and `figures` draw that.
"""

from coincide._reporting.result import Report, report

__all__ = ["Report", "report"]
