"""The tests that ship in the peers' wheels, run from where they are installed, under the patch."""

import importlib.util
import json
import re
from pathlib import Path

import pytest

# Notes which of the peer's tests entered an adapter, and which reached the core through it.
WITNESS = """
import json, sys
import pytest

entered, computed = set(), set()

@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    def watch(frame, event, called):
        if event == "c_call" or event == "call":
            name = frame.f_globals.get("__name__", "")
            if name in ("coincide.compat.sklearn", "coincide.compat.statsmodels"):
                entered.add(item.name)
            if event == "c_call" and name.startswith("coincide.compat"):
                if (getattr(called, "__module__", None) or "").startswith("coincide._core"):
                    computed.add(item.name)
    sys.setprofile(watch)
    try:
        return (yield)
    finally:
        sys.setprofile(None)

def pytest_sessionfinish():
    with open("witness.json", "w") as file:
        json.dump([sorted(entered), sorted(computed)], file)
"""


@pytest.fixture
def run_suite(python, tmp_path):
    def run(package, files, *options):
        root = Path(importlib.util.find_spec(package).origin).parent
        (tmp_path / "witness.py").write_text(WITNESS)
        (tmp_path / "pytest.ini").write_text("[pytest]")
        settings = ["-q", "-cpytest.ini", "-pwitness", "-pno:cacheprovider", "-pno:randomly"]
        paths = [str(root / file) for file in files]
        printed = python(
            "-m", "coincide.compat", "-m", "pytest", *settings, *options, *paths
        ).stdout
        entered, computed = json.loads((tmp_path / "witness.json").read_text())
        return int(re.search(r"(\d+) passed", printed)[1]), entered, computed

    return run


def test_scikit_learn(run_suite):
    files = ["metrics/tests/test_classification.py", "metrics/tests/test_common.py"]
    files.append("tests/test_public_functions.py")
    passed, entered, computed = run_suite("sklearn", files, "-k", "kappa")
    assert passed == len(entered) >= 20
    assert "test_cohen_kappa" in computed
    assert len(computed) >= 15  # the rest are about refusals


def test_statsmodels(run_suite):
    passed, _, computed = run_suite("statsmodels", ["stats/tests/test_inter_rater.py"])
    assert passed >= 11
    assert len(computed) >= 9  # two pairs of tests share their names


def test_krippendorff_doctest(python):
    script = """
import doctest, krippendorff
from coincide.compat.krippendorff import alpha
import numpy as np
test = doctest.DocTestParser().get_doctest(
    krippendorff.alpha.__doc__, {"alpha": alpha, "np": np}, "alpha", None, 0
)
print(*doctest.DocTestRunner().run(test))
"""
    failed, attempted = map(int, python("-c", script).stdout.split()[-2:])
    assert (failed, attempted > 5) == (0, True)
