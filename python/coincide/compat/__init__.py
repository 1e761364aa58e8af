"""Drop-in replacements for the agreement functions of other libraries.

Import one from the module named after its library, such as ``coincide.compat.sklearn``, or call
`patch` to put them all in the libraries' own modules.
"""

from coincide.compat._patching import patch, unpatch

__all__ = ["patch", "unpatch"]
