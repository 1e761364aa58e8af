"""The record of a coefficient, and thin wrappers over the core's intervals and tests."""
