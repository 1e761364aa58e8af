"""The coefficients: options are checked here, and the core does the rest.

Importing this package enters them all in `COEFFICIENTS`.
"""

from coincide._coefficients import alpha, icc, kappa

__all__ = ["alpha", "icc", "kappa"]
