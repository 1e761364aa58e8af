"""What import-linter cannot see of docs/architecture.md."""

import os
import pickle
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import numpy as np
import pybind11
import pytest
from scipy import stats

import coincide as co
from coincide import _core
from coincide._inference.coefficient import COEFFICIENTS

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")


def test_includes_point_up_the_list_in_the_manual():
    table = PAGE[PAGE.index("| `cpp/` |") : PAGE.index("| `python/coincide/` |")]
    names = (re.findall(r"`(\w+)/`", line.split("|")[1]) for line in table.strip().splitlines()[2:])
    rank = {folder: place for place, row in enumerate(names) for folder in row}
    assert set(rank) == {path.name for path in (ROOT / "cpp").iterdir()}
    for path in (ROOT / "cpp").glob("*/*.?pp"):
        included = re.findall(r'#include "(\w+)/', path.read_text(encoding="utf-8"))
        assert all(rank[folder] <= rank[path.parent.name] for folder in included), path


def test_only_the_extension_is_imported_through_the_package():
    for path in (ROOT / "python/coincide").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        found = re.findall(
            r"^ *(?:from coincide import (.*)|import coincide\b(?!\.))", source, re.M
        )
        assert set(found) <= {"_core", "_config"}, path


def test_the_manual_lists_the_python_layers_in_the_linters_order():
    table = PAGE[PAGE.index("| `python/coincide/` |") :].partition("\n\n")[0]
    cells = (line.split("|")[1] for line in table.splitlines()[3:])
    listed = [name for cell in cells for name in re.findall(r"`(\w+)", cell)]
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    assert listed == [name for layer in layers[:0:-1] for name in layer.split(" | ")]


@pytest.fixture
def unanimity(tmp_path, monkeypatch):
    """The recipe, with its C++ in a module beside the core."""
    if sys.platform != "linux" or not shutil.which("c++") or "LD_PRELOAD" in os.environ:
        pytest.skip("needs c++ on Linux, and a core without sanitizers")
    statistic, binding, function = re.findall(r"^```\w+\n(.*?)^```", PAGE, re.DOTALL | re.M)
    source = f"""#include <pybind11/pybind11.h>
        {statistic}
        PYBIND11_MODULE(recipe, module) {{ using namespace coincide; {binding} }}"""
    (tmp_path / "recipe.cpp").write_text(source)
    folders = ROOT / "cpp", pybind11.get_include(), sysconfig.get_path("include")
    needed = [ROOT / "cpp" / name for name in ("coefficients/statistic.cpp", "platform/buffer.cpp")]
    flags = ["-std=c++20", "-shared", "-fPIC", "-fvisibility=hidden", *(f"-I{f}" for f in folders)]
    subprocess.run(["c++", *flags, "recipe.cpp", *needed, "-orecipe.so"], cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(_core.coefficients, "unanimity", __import__("recipe").unanimity, False)
    exec(function, namespace := {})
    yield namespace["unanimity"]
    del COEFFICIENTS["unanimity"]


def test_the_recipe_for_a_coefficient(unanimity):
    grid = np.random.default_rng(0).random((200, 3)) < 0.2
    agree = grid.all(axis=1) | ~grid.any(axis=1)
    item, rater = np.divmod(np.arange(600), 3)
    rows = {"item": item, "rater": rater, "label": grid.ravel(), "half": item // 100}
    ratings = co.Ratings.from_long(rows, by="half")
    share = pickle.loads(pickle.dumps(unanimity(ratings.tally())))
    assert (share.value, share.standard_error) == pytest.approx((agree.mean(), stats.sem(agree)))
    wilson = stats.binomtest(agree.sum(), 200).proportion_ci(method="wilson")
    for limits in share.confidence_interval(), share.bootstrap(rng=0):
        assert (limits.low, limits.high) == pytest.approx(wilson, abs=0.015)
    assert co.by_group(ratings, unanimity)["value"] == pytest.approx(agree.reshape(2, -1).mean(1))
    never = unanimity(co.Ratings.from_wide([[0, 1]] * 5, rows="items")).confidence_interval()
    assert 0 == never.low < never.high < 1
