"""What only a fresh interpreter can show: imports, the environment, memory and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import pytest

from coincide import _core

TESTS = Path(__file__).resolve().parents[1]
PRELUDE = f"import sys; sys.path.append({str(TESTS)!r})\n"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process interfaces")


def command(*scripts):
    return [sys.executable, "-c", PRELUDE + "\n".join(map(dedent, scripts))]


def run(*scripts, **environment):
    """What the scripts print."""
    done = subprocess.run(
        command(*scripts), env=os.environ | environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_an_estimate_needs_no_heavy_import():
    script = """
        import coincide as co
        co.cohen_kappa([1, 2, 2], [1, 2, 1])
        print(*{"scipy", "pandas", "polars", "pyarrow", "duckdb", "dask"} & sys.modules.keys())
    """
    assert run(script) == ""


def test_pandas_without_pyarrow():
    script = """
        sys.modules["pyarrow"] = None
        import pandas as pd
        import coincide as co
        from reference.compare import assert_exact
        from reference.samples import as_columns, simulate_rows

        for labels, dtypes in [
            (["None", "b", "é"], [None, object, "str", "string", "category"]),
            ([1, 2, 5], [None, object, "Int8", "UInt64", "Float64", "category"]),
            ([False, True], [None, "boolean"]),
        ]:
            rows = simulate_rows(0, 20, 3, labels, missing=0.2)
            frame = pd.DataFrame(as_columns(rows, keep_missing=True))
            frame = frame.astype({"item": "Int32", "rater": "str"})
            for dtype in dtypes:
                typed = frame.astype({"label": dtype}) if dtype else frame
                assert_exact("conger_kappa", co.Ratings.from_long(typed), rows)
                wide = pd.DataFrame(rows, dtype=dtype)
                assert_exact("conger_kappa", co.Ratings.from_wide(wide, rows="items"), rows)

        a, b = (
            pd.Series(list(labels), dtype=pd.CategoricalDtype(list("lmh"), ordered=True))
            for labels in ("lmhhlm", "mhhmlm")
        )
        print(co.cohen_kappa(a, b, weights="quadratic").value)
    """
    assert float(run(script)) == pytest.approx(4 / 7)


def test_environment_chooses_instruction_set_and_threads():
    script = """
        import coincide as co
        print(co.show_config(mode="dicts")["instruction_set"], co.get_num_threads())
    """
    for name in _core.platform.instruction_sets():
        assert run(script, COINCIDE_INSTRUCTION_SET=name, OMP_NUM_THREADS="1") == f"{name} 1"


@linux_only
def test_defaults_follow_the_processor():
    script = """
        import os
        for name in ("OMP_NUM_THREADS", "COINCIDE_INSTRUCTION_SET"):
            os.environ.pop(name, None)
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        import coincide as co
        assert co.get_num_threads() == 1
        co.show_config()
    """
    printed = run(script)
    if " avx2" in Path("/proc/cpuinfo").read_text():
        assert "avx" in printed.lower()


MEASURE_GROWTH = """
    from pathlib import Path

    def peak():
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    estimate = compute()
    assert estimate.standard_error > 0
    result = estimate.bootstrap(n_resamples, method="bca", rng=0)
    assert abs(result.low - estimate.value) < 0.02
    print(estimate.value, peak() - before)
"""


@linux_only
@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("data", "level", "n_resamples"),
    [
        ("simulate_scores(0, 333_334, 3)", "interval", 300),
        ("simulate_scores(0, 333_334, 3)", "ordinal", 20),
        ("simulate_codes(0, 333_334, 3, 100_000)", "nominal", 40),
    ],
)
def test_a_million_labels_with_many_values_take_linear_memory(data, level, n_resamples):
    """A matrix of values by values would take 80 GB or more."""
    setup = f"""
        import scipy.special
        import coincide as co
        from reference.samples import simulate_codes, simulate_scores
        from reference import vectorised

        data, level, n_resamples = {data}, {level!r}, {n_resamples}
        compute = lambda: co.krippendorff_alpha(co.Ratings.from_wide(data, rows="items"), level)
    """
    oracle = "print(vectorised.alpha(*vectorised.long_columns(data)[::2], level))"
    value, growth, expected = map(float, run(setup, MEASURE_GROWTH, oracle).split())
    assert value == pytest.approx(expected, abs=1e-9)
    assert growth < 300e6


@linux_only
@pytest.mark.unsanitized
def test_workers_never_become_columns():
    """A byte for each of these items and workers would take 2 GB."""
    setup = """
        import numpy as np, scipy.special
        import coincide as co
        from reference.samples import simulate_codes

        label = simulate_codes(0, 100_000, 3, 4).ravel()
        row = np.arange(len(label))
        data, n_resamples = {"item": row // 3, "rater": row * 7 % 20_000, "label": label}, 40
        compute = lambda: co.conger_kappa(co.Ratings.from_long(data))
    """
    assert float(run(setup, MEASURE_GROWTH).split()[1]) < 100e6


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize(("level", "n_threads"), [("interval", 1), ("interval", 2), ("ordinal", 2)])
def test_ctrl_c_stops_a_long_bootstrap(level, n_threads):
    script = f"""
        import signal, scipy.special
        import coincide as co
        from reference.samples import simulate_scores

        signal.signal(signal.SIGINT, signal.default_int_handler)
        co.set_num_threads({n_threads})
        ratings = co.Ratings.from_wide(simulate_scores(0, 100_000, 3), rows="items")
        alpha = co.krippendorff_alpha(ratings, {level!r})
        before = alpha.bootstrap(4, method="percentile", rng=0)
        try:
            print("started", flush=True)
            alpha.bootstrap(1_000_000, method="percentile", rng=0)
        except KeyboardInterrupt:
            print("interrupted", flush=True)
        print(alpha.bootstrap(4, method="percentile", rng=0).low == before.low)
    """
    with subprocess.Popen(command(script), stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "started\n"
            time.sleep(0.3)
            child.send_signal(signal.SIGINT)
            sent = time.perf_counter()
            assert child.stdout.readline() == "interrupted\n"
            assert time.perf_counter() - sent < 1
            assert child.stdout.readline() == "True\n"
        finally:
            child.kill()
