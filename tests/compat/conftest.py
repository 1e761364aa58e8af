import subprocess
import sys
import warnings

import numpy as np
import pytest

import coincide as co


@pytest.fixture(autouse=True)
def _unpatched():
    yield
    co.unpatch()


def _outcome(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = call()
        except Exception as error:
            return error, set()
    return result, {w.category for w in caught if "Pandas" not in w.category.__name__}


def _assert_equal(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            _assert_equal(*pair)
    elif np.asarray(theirs).dtype.kind in "fc":
        tolerance = max(1e-12, 10 * float(np.finfo(np.asarray(theirs).dtype).eps))
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance, strict=True)
    else:
        np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.fixture
def same(monkeypatch):
    """Check that `call(library)` gives one result, type, error and warnings with both libraries.

    Unless `handed_back` is true, the adapter must get there without calling the original.
    """
    from coincide.compat import _peers, nltk

    def check(call, adapter, peer, *, raises=None, handed_back=False):
        theirs, their_warnings = _outcome(lambda: call(peer))
        calls, original = [], _peers.original
        with monkeypatch.context() as patches:
            for module in (_peers, nltk):
                patches.setattr(module, "original", lambda *a: calls.append(a) or original(*a))
            ours, our_warnings = _outcome(lambda: call(adapter))
        if raises:
            assert isinstance(theirs, raises)
            assert isinstance(ours, type(theirs))
            return
        for result in (theirs, ours):
            if isinstance(result, Exception):
                raise result
        assert bool(calls) == handed_back
        _assert_equal(ours, theirs)
        assert our_warnings == their_warnings

    return check


@pytest.fixture
def simulate():
    """A function from a seed to items by raters, with labels that are unevenly spaced."""

    def labels(seed, n_raters=None, n_items=None, missing=0.0):
        rng = np.random.default_rng(seed)
        scale = np.sort(rng.choice(30, rng.integers(3, 8), replace=False))
        shape = n_items or rng.integers(20, 80), n_raters or rng.integers(2, 6)
        truth, guess = rng.choice(scale, (shape[0], 1)), rng.choice(scale, shape)
        wide = np.where(rng.random(shape) < 0.6, truth, guess)
        return np.where(rng.random(shape) < missing, np.nan, wide) if missing else wide

    return labels


@pytest.fixture
def python(tmp_path):
    """A function that runs a fresh interpreter in an empty folder."""

    def run(*arguments, status=0):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, check=False
        )
        assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
        return done

    return run
