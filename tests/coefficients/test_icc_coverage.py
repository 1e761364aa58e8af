"""A quick, seeded part of bench/coverage_icc.py."""

import importlib
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("design", "shape"),
    [
        ((20, 2, 0.8), "normal"),
        ((50, 4, 0.7, 0.25), "skewed"),
        ((50, 4, 0.7, 0.25), "Likert"),
        ((400, 3, 0.6, 0.0, 400), "normal"),
    ],
)
def test_default_interval_covers(design, shape, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    study = importlib.import_module("coverage_icc")
    shares = study.coverage(study.Design(*design), shape, 400, ("A,1", "C,1"), ("auto",))
    # The target is 93 to 98%; 400 samples add a point or so of noise.
    assert all(0.92 <= share <= 0.99 for share in shares.values()), shares
