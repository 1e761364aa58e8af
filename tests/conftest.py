"""Fixtures for the whole suite."""

import os

import pytest

from reference.datasets import ABSENT, SHARED_DATA

THREAD_COUNTS = (1, 2, 3)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of third-party data sets and oracle values, which the project does not ship."""
    if not SHARED_DATA.is_dir():
        pytest.skip(ABSENT)
    return SHARED_DATA


@pytest.fixture
def use_backend():
    """A function `(instruction_set, n_threads)` whose effect is undone after the test."""
    import coincide as co
    from coincide import _core

    def use(instruction_set, n_threads):
        _core.platform.use_instruction_set(instruction_set)
        co.set_num_threads(n_threads)

    before = co.show_config(mode="dicts")["instruction_set"], co.get_num_threads()
    yield use
    use(*before)


def _backends():
    from coincide import _core

    return [(name, n) for name in _core.platform.instruction_sets() for n in THREAD_COUNTS]


@pytest.fixture
def backend(request, use_backend):
    """Run the test once for each instruction set of this CPU, on 1, 2 and 3 threads."""
    use_backend(*request.param)
    return request.param


@pytest.fixture
def on_every_backend(use_backend):
    """A function that calls `compute()` on every backend and returns the results by backend."""

    def run(compute):
        results = {}
        for choice in _backends():
            use_backend(*choice)
            results[choice] = compute()
        return results

    return run


def pytest_configure(config):
    config.addinivalue_line("markers", "unsanitized: measures or limits memory, or forks")


def pytest_runtest_setup(item):
    if item.get_closest_marker("unsanitized") and "san.so" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("a sanitizer manages memory itself")


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        metafunc.parametrize("backend", _backends(), ids="{0[0]}-{0[1]}".format, indirect=True)
