import numpy as np
import pytest

import coincide as co
from reference.samples import simulate_codes

POOLED = (
    co.krippendorff_alpha,
    co.fleiss_kappa,
    co.gwet_ac,
    co.brennan_prediger,
    co.percent_agreement,
)


@pytest.fixture
def assert_same():
    """A function that asserts that a tally gives what the whole ratings give."""

    def check(tally, whole, resamples=True):
        assert (tally.n_items, tally.n_labels) == (whole.n_items, whole.n_labels)
        assert tally.categories == whole.categories
        for coefficient in POOLED:
            options = {"level": "nominal"} if coefficient is co.krippendorff_alpha else {}
            ours, theirs = coefficient(tally, **options), coefficient(whole, **options)
            assert ours.value == pytest.approx(theirs.value, abs=1e-12)
            assert ours.standard_error == pytest.approx(theirs.standard_error, abs=1e-12)
            if not resamples:
                continue
            assert ours.confidence_interval() == theirs.confidence_interval()
            np.testing.assert_array_equal(
                ours.bootstrap(50, rng=1).distribution, theirs.bootstrap(50, rng=1).distribution
            )

    return check


@pytest.fixture
def long_frame():
    """A function that simulates shuffled long rows, some without a label; 7 items to a prompt."""
    import pandas as pd

    def simulate(n_items, seed=0):
        codes = simulate_codes(seed, n_items, 4, 4, missing=0.15)
        item, rater = np.divmod(np.random.default_rng(seed).permutation(codes.size), 4)
        label = codes[item, rater]
        return pd.DataFrame({"item": item, "rater": rater, "label": label, "prompt": item // 7})

    return simulate
