"""The oracles are themselves checked, against other software and against each other."""

import numpy as np
import pytest

from reference import exact, vectorised
from reference.datasets import FUNCTION_NAMES, views
from reference.distances import agreement_weights
from reference.samples import as_floats, simulate_rows


@pytest.mark.parametrize(
    "dataset",
    ["krippendorff2011", "gwet_cont3x3abstractors", "gwet_distrib6raters", "irr_video"],
)
@pytest.mark.usefixtures("shared_data")
def test_exact_reference_matches_other_software(dataset):
    view = views()[dataset, "all"]
    for key, entry in view.values.items():
        if key.startswith("alpha/"):
            result = exact.krippendorff_alpha(view.rows, key.removeprefix("alpha/"))
        elif key.startswith("cac_"):
            _, coefficient, family = key.split("/")
            option = None if family == "identity" else family
            if coefficient == "krippendorff":
                weights = agreement_weights(option, exact.categories_of(view.rows))
                option = lambda a, b, weights=weights: 1 - weights[a, b]  # noqa: E731
            result = getattr(exact, FUNCTION_NAMES[coefficient])(view.rows, option)
        else:
            continue
        assert float(result.value) == pytest.approx(entry["value"], abs=1e-12), key
        if "se" in entry and not key.startswith("cac_counts/krippendorff"):
            result = result._replace(from_table=view.layout == "table")
            assert result.standard_error == pytest.approx(entry["se"], abs=1e-12), key


@pytest.mark.parametrize("level", ["masi", "jaccard"])
@pytest.mark.usefixtures("shared_data")
def test_exact_set_distances_match_other_software(level):
    view = views()["convabuse", "types, first row per item+rater, empty types dropped"]
    value = exact.krippendorff_alpha(view.rows, level).value
    assert float(value) == pytest.approx(view.values[f"alpha/{level}"]["value"], abs=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_numpy_oracle_matches_exact_reference(seed):
    rows = simulate_rows(seed, 40, 4, [0, 1, 4, 9], missing=0.4)
    item, rater, label = vectorised.long_columns(as_floats(rows))
    for level in ("nominal", "ordinal", "interval"):
        expected = float(exact.krippendorff_alpha(rows, level).value)
        np.testing.assert_allclose(vectorised.alpha(item, label, level), expected, atol=1e-13)
    for name, value in vectorised.kappa_family(item, rater, label).items():
        np.testing.assert_allclose(value, float(getattr(exact, name)(rows).value), atol=1e-13)
