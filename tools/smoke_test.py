"""Check an installed coincide that has no extras. Needs nothing but the package itself."""

import contextlib
import io
import pickle
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import coincide as co
from coincide import _core

PROJECT = Path(__file__).resolve().parent.parent


def check_readme():
    text = (PROJECT / "README.md").read_text(encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {})
    assert "alpha" in printed.getvalue()


def check_every_instruction_set():
    """Enough items for the vector kernels and the threads, against the formula in numpy."""
    rng = np.random.default_rng(0)
    scores = rng.integers(4, size=(100_000, 1)) + rng.integers(3, size=(100_000, 3))
    expected = 1 - scores.var(axis=1, ddof=1).mean() / scores.var(ddof=1)
    item, rater = np.divmod(np.arange(scores.size), 3)
    long = {"item": item.astype(str), "rater": rater, "label": scores.ravel()}
    results = set()
    for name in _core.platform.instruction_sets():
        _core.platform.use_instruction_set(name)
        for ratings in (
            co.Ratings.from_wide(scores, rows="items"),
            co.Ratings.from_wide(scores.T.astype(float), rows="raters"),
            pickle.loads(pickle.dumps(co.Ratings.from_long(long).tally())),
        ):
            alpha = co.krippendorff_alpha(ratings, "interval")
            assert abs(alpha.value - expected) < 1e-12, name
            results.add(alpha.bootstrap(200, rng=0).distribution.tobytes())
    assert len(results) == 1, "one seed gave different resamples"


def check_missing_extras():
    for module, extra, arguments in [
        ("dask", "dask", ["-c", "import coincide.dask"]),
        ("duckdb", "cli", ["-m", "coincide", "report", __file__]),
    ]:
        assert find_spec(module) is None, f"run this where {module} is not installed"
        run = subprocess.run([sys.executable, "-I", *arguments], capture_output=True, text=True)
        assert f'pip install "coincide[{extra}]"' in run.stderr, run.stderr


if __name__ == "__main__":
    co.show_config()
    check_readme()
    check_every_instruction_set()
    check_missing_extras()
    print("The smoke test passed.")
