"""Oracles for the tests. They share no code with the library.

- `distances`, `exact`: the published formulas in rational arithmetic, for small inputs.
- `vectorised`: numpy versions for inputs too large for `exact`.
- `datasets`: third-party data with values from other software.
- `samples`, `containers`: seeded data, and every way of handing it to the library.

Small data is `rows`: a list an item, holding each rater's label or None.
"""
