"""A few cells of the coverage study, with bounds widened for their 500 seeded samples."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

BENCH = Path(__file__).parents[2] / "bench"
N_SAMPLES = 500
LEAST, MOST = 92, 99


@pytest.fixture(scope="module")
def study():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(BENCH)
        return SimpleNamespace(**runpy.run_path(str(BENCH / "coverage.py")))


def test_few_disagreements_where_the_textbook_intervals_fail(study):
    design = study.Family("krippendorff_alpha", "nominal", "50/50"), 0.9, 30, 2
    default, t = study.over_items(*design, N_SAMPLES)
    auto, bca, _ = study.by_bootstrap(*design, N_SAMPLES)
    assert min(default, auto) > LEAST > 85 > max(t, bca)


@pytest.mark.parametrize(
    ("family", "agreement", "n_items", "n_raters"),
    [
        (("krippendorff_alpha", "nominal", "50/50", "Copying", 0), 0.2, 20, 2),
        (("krippendorff_alpha", "nominal", "95/5", "Copying", 0), 0.6, 200, 5),
        (("krippendorff_alpha", "nominal", "5 skewed", "Copying", 0.3), 0.8, 2000, 3),
        (("krippendorff_alpha", "nominal", "95/5", "Erring", 0), 0.2, 50, 10),
        (("krippendorff_alpha", "nominal", "95/5", "Copying", 0), 0.2, 200, 2),
        (("krippendorff_alpha", "ordinal", "5 skewed", "Scoring", 0), 0.6, 50, 3),
        (("krippendorff_alpha", "interval", None, "Scoring", 0), 0.8, 30, 3),
        (("cohen_kappa", "quadratic", "5 even", "Copying", 0), 0.8, 100, 2),
        (("gwet_ac", None, "80/20", "Copying", 0.3), 0.6, 50, 3),
    ],
)
def test_items(study, family, agreement, n_items, n_raters):
    *coefficient, kind, gaps = family
    family = study.Family(*coefficient, getattr(study, kind), gaps)
    default, _ = study.over_items(family, agreement, n_items, n_raters, N_SAMPLES)
    assert LEAST < default < MOST


@pytest.mark.parametrize("shape", [(10, 10), (40, 5)])
def test_clusters(study, shape):
    prompts, model = study.Prompts(*shape, "label too"), study.Copying("50/50", 0.5)
    named, ignored = study.over_clusters(prompts, model, N_SAMPLES)
    assert ignored < 88 < LEAST < named < MOST


@pytest.mark.parametrize(("skills", "per_item"), [("equal", 2), ("unequal", 3)])
def test_raters(study, skills, per_item):
    both, items, raters = study.over_raters(study.Pool(skills, 40, per_item), 1000, N_SAMPLES)
    assert LEAST < both < MOST
    assert LEAST < raters < MOST
    assert (items < 70) == (skills == "unequal")


def test_ten_raters_who_may_lack_a_spammer(study):
    both, _, raters = study.over_raters(study.Pool("spammers", 10, 10), 200, N_SAMPLES)
    assert LEAST < both < MOST
    assert LEAST < raters < MOST


@pytest.mark.parametrize(("alpha", "n_items", "n_raters"), [(0.6, 200, 2), (0.9, 50, 5)])
def test_lognormal_scores(study, alpha, n_items, n_raters):
    model = study.LongTailed("lognormal", 1.1, alpha)
    default, t = study.with_long_tails(model, n_items, n_raters, N_SAMPLES)
    assert t < 88 < LEAST < default


def test_false_positives_on_lognormal_scores(study):
    model = study.LongTailed("lognormal", 1.1, 0.6)
    assert study.false_positives("paired", model, 1000, 300) < 100 - LEAST


@pytest.mark.parametrize("design", ["independent", "paired", "paired, clusters of 5"])
def test_false_positives_of_compare(study, design):
    rate = study.false_positives(design, study.Copying("50/50", 0.5), 150, N_SAMPLES)
    assert 100 - MOST < rate < 100 - LEAST
