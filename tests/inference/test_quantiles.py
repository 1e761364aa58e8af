import pytest
from scipy.special import stdtrit

from coincide import _core


@pytest.mark.parametrize("freedom", [0.7, 1, 2, 3.5, 9, 40, 1e3, 9e4, 2e5, 1e9])
def test_student_deviate(freedom):
    for tail in 0.4999, 0.3, 0.05, 0.025, 1e-4, 1e-12:
        expected = -stdtrit(freedom, tail)
        assert _core.inference.student_deviate(tail, freedom) == pytest.approx(expected, rel=1e-9)
