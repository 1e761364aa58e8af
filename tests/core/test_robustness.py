"""Threads, forks, inputs that change mid-call, exhausted memory and leaks, in new processes."""

import subprocess
import sys
from textwrap import dedent

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process interfaces")

PRELUDE = """
    import os, threading, time, warnings
    import numpy as np, scipy.special
    import coincide as co

    warnings.simplefilter("ignore")
    co.set_num_threads(3)
    rng = np.random.default_rng(0)

    def long_columns(n):
        row = rng.permutation(n)
        return {"item": row // 4, "rater": row % 50, "label": (row // 4 + (row % 7 == 0)) % 5}

    def analyse(ratings):
        alpha = co.krippendorff_alpha(ratings, "ordinal")
        return (
            alpha.value,
            alpha.confidence_interval().low,
            alpha.bootstrap(50, rng=0).low,
            co.conger_kappa(ratings).standard_error,
        )
"""


def run(script):
    source = dedent(PRELUDE) + dedent(script)
    done = subprocess.run(
        [sys.executable, "-c", source], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_many_threads_share_ratings():
    script = """
        from concurrent.futures import ThreadPoolExecutor

        columns = long_columns(200_000)
        shared = co.Ratings.from_long(columns)  # its derived forms are made during the race
        jobs = [lambda: analyse(shared), lambda: analyse(co.Ratings.from_long(columns))] * 6
        with ThreadPoolExecutor(12) as pool:
            results = list(pool.map(lambda job: job(), jobs))
        print(set(results) == {analyse(co.Ratings.from_long(columns))})
    """
    assert run(script) == "True"


@linux_only
@pytest.mark.unsanitized
def test_fork_while_another_thread_computes():
    script = """
        ratings = co.Ratings.from_long(long_columns(200_000))
        expected = analyse(ratings)
        alpha = co.conger_kappa(ratings)
        threading.Thread(target=alpha.bootstrap, args=(1_000_000,), daemon=True).start()
        statuses = []
        for _ in range(3):
            time.sleep(0.02)
            if (child := os.fork()) == 0:
                os._exit(analyse(ratings.drop(raters=[])) != expected)
            statuses.append(os.waitpid(child, 0)[1])
        print(statuses)
    """
    assert run(script) == "[0, 0, 0]"


def test_exit_while_a_daemon_thread_computes():
    script = """
        def forever():
            while True:
                co.cohen_kappa(*rng.integers(0, 3, (2, 1000)))

        threading.Thread(target=forever, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """
    assert run(script) == "done"


def test_nested_lists_resized_by_another_thread():
    script = """
        import sys

        rows = [[i % 3, 1, 2] for i in range(70_000)]
        stop = threading.Event()

        def change():
            while not stop.is_set():
                for cells in ([1, 2, 3] * 9, [], ["a", "b", None], [0, 1, 2]):
                    for row in rows[::5_000]:
                        row[:] = cells
                    rows.append(rows.pop(0))

        sys.setswitchinterval(1e-5)
        thread = threading.Thread(target=change)
        thread.start()
        try:
            for _ in range(8):
                try:
                    assert co.Ratings.from_wide(rows, rows="items").n_items > 60_000
                except ValueError:
                    pass
        finally:
            stop.set()
            thread.join()
        print("done")
    """
    assert run(script) == "done"


@pytest.mark.parametrize("dtype", ["int64", "float64", "float16", "U12", "object"])
def test_input_changed_by_another_thread(dtype):
    """Any answer or an InputError will do, but nothing may be read or written out of bounds."""
    script = f"""
        n = 100_000
        versions = [rng.integers(0, top, n).astype({dtype!r}) for top in (3, 200, n, 10**11)]
        changing = versions[0].copy()
        stop = threading.Event()

        def change():
            while not stop.is_set():
                for version in versions:
                    np.copyto(changing, version)

        builders = [
            lambda: co.Ratings.from_wide(changing.reshape(-1, 4), rows="items"),
            lambda: co.Ratings.from_long({{"item": changing, "label": changing}}, rater=None),
            lambda: co.Ratings.from_counts(changing.reshape(-1, 4)),
        ]
        thread = threading.Thread(target=change)
        thread.start()
        n_finished = 0
        try:
            for build in builders * 6:
                try:
                    assert not co.fleiss_kappa(build()).value > 1
                except co.InputError:
                    pass
                n_finished += 1
        finally:
            stop.set()
            thread.join()
        print(n_finished)
    """
    assert run(script) == "18"


CAP_MEMORY = """
        import resource

        def cap(spare):
            in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (in_use + spare, resource.RLIM_INFINITY))
"""


@linux_only
@pytest.mark.unsanitized
def test_running_out_of_memory_is_a_memory_error():
    script = """
        scores = rng.normal(size=(500_000, 4))
        read = lambda: co.Ratings.from_wide(scores, rows="items")
        compute = lambda: co.krippendorff_alpha(read(), "ordinal")
        outcomes = set()
        for megabytes in (2, 10, 30, 50, 70, 100, 2000):
            cap(megabytes << 20)
            try:
                outcomes.add(abs(compute().bootstrap(4, rng=0).low) < 0.01)
            except MemoryError:
                outcomes.add("MemoryError")
        print(sorted(map(str, outcomes)))
    """
    assert run(CAP_MEMORY + script) == "['MemoryError', 'True']"


@linux_only
@pytest.mark.unsanitized
def test_input_past_a_limit_is_refused_under_a_memory_cap():
    script = """
        ratings = co.Ratings.from_wide(rng.uniform(1, 2, (50_000, 2)), rows="items")
        alpha = co.krippendorff_alpha(ratings, "interval")
        endless = np.broadcast_to(np.int8(1), (2**31, 4))
        column = endless.reshape(-1)
        cap(200 << 20)
        for call in [
            lambda: co.coincidence_matrix(ratings),
            lambda: co.contingency_table(ratings),
            lambda: co.krippendorff_alpha(ratings, "ratio"),
            lambda: co.krippendorff_alpha(ratings, lambda a, b: abs(a - b)),
            lambda: co.fleiss_kappa(ratings, "radical"),
            lambda: alpha.bootstrap(10**10),
            lambda: co.Ratings.from_wide(endless, rows="items"),
            lambda: co.Ratings.from_long({"item": column, "label": column}, rater=None),
        ]:
            try:
                call()
            except co.InputError:
                print("refused")
    """
    assert run(CAP_MEMORY + script).split() == ["refused"] * 8


@linux_only
@pytest.mark.unsanitized
def test_repeated_calls_do_not_leak():
    script = """
        import resource, sys
        import pyarrow as pa

        labels = ["a long label", "é", None, "b", "b", "é"]
        table = pa.table({"item": [1, 1, 2, 2, 3, 3], "rater": list("xyxyxy"), "label": labels})
        grid = rng.integers(0, 3, (6, 3))
        sets = [[[1], [1, 2]], [[2], [2]]]

        def refused():
            try:
                co.Ratings.from_counts([[1, -1]])
            except co.InputError:
                pass

        calls = [
            lambda: co.cohen_kappa(labels, labels[::-1]).standard_error,
            lambda: co.gwet_ac(co.Ratings.from_long(table)),
            lambda: co.fleiss_kappa(co.Ratings.from_wide(grid, rows="items")).notes,
            lambda: co.krippendorff_alpha(co.Ratings.from_wide(sets, rows="items"), "masi"),
            refused,
        ]

        def state_after(n_calls):
            for call in calls * (n_calls // len(calls)):
                call()
            pages = int(open("/proc/self/statm").read().split()[1])
            return pages * resource.getpagesize(), list(map(sys.getrefcount, [labels[0], grid]))

        (before, references), (after, later) = state_after(5_000), state_after(100_000)
        print(after - before < 500_000, references == later)
    """
    assert run(script) == "True True"
