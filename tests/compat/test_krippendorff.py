import krippendorff
import numpy as np
import pandas as pd
import pytest

from coincide.compat import krippendorff as adapter

LEVELS = ["nominal", "ordinal", "interval", "ratio"]
K = [[1, 2, 5, 5, 1, 2], [2, 5, 5, 2, 1, 1]]
TEXT = [["lo", "mid", np.nan, "hi", "lo"], ["mid", "mid", "hi", "hi", "lo"]]


@pytest.fixture
def check(same):
    def run(*args, raises=None, handed_back=False, **options):
        def call(library):
            return library.alpha(*args, **options)

        same(call, adapter, krippendorff, raises=raises, handed_back=handed_back)

    return run


def by_frequency(v1, v2, i1, i2, n_v, dtype):
    """Asymmetric, and it uses every argument."""
    return (np.abs(v1 - v2) * (1 + n_v[i1]) + (i1 > i2)).astype(dtype)


@pytest.mark.parametrize("level", [*LEVELS, by_frequency])
@pytest.mark.parametrize("seed", range(8))
def test_levels(check, simulate, seed, level):
    data = simulate(seed, n_items=3000 if seed == 0 else None, missing=0.25).T
    domain = np.random.default_rng(seed).permutation(31)
    counts = (data.T[:, :, None] == domain).sum(1)
    for form in (
        data,
        data.tolist(),
        pd.DataFrame(data),
        data / 8,
        np.nan_to_num(data).astype(int),
    ):
        check(form, level_of_measurement=level)
    check(data, value_domain=domain, level_of_measurement=level)
    check(value_counts=counts, level_of_measurement=level)
    check(value_counts=counts * 1.0, value_domain=domain, level_of_measurement=level)


def test_default_level_and_dtypes(check):
    for dtype in (np.float64, np.float32, "float32", float, None):
        check(K, dtype=dtype)


@pytest.mark.parametrize("form", [list, np.array])
def test_text(check, form):
    check(form(TEXT), level_of_measurement="nominal")
    check(form(TEXT), value_domain=["lo", "mid", "hi"], level_of_measurement="ordinal")
    spelt = np.array(TEXT).tolist()
    for domain in (["lo", "mid", "hi"], ["lo", "mid", "hi", "nan"]):
        check(form(spelt), value_domain=domain, level_of_measurement="nominal")


def test_none_and_frames_of_text():
    expected = krippendorff.alpha(TEXT, level_of_measurement="nominal")
    with_none = [[label if label == label else None for label in row] for row in TEXT]
    for data in (with_none, pd.DataFrame(TEXT), pd.DataFrame(TEXT, dtype="string")):
        assert adapter.alpha(data, level_of_measurement="nominal") == pytest.approx(expected)
    numbers = [[1, 2, None, 4], [1, 3, 3, 4]]
    for data in (numbers, pd.DataFrame(numbers, dtype="Int64")):
        assert adapter.alpha(data) == pytest.approx(krippendorff.alpha(np.array(numbers, float)))


def test_undefined(check):
    check([[1, 1], [1, 1]], value_domain=[1, 2])
    check([[1, 1, 2], [1, 1, np.nan]])


def test_what_goes_to_the_original(check):
    check(value_counts=[[1.5, 1], [0, 2]], handed_back=True)
    check(K, level_of_measurement=lambda a, b, **_: (a - b) ** 2 + 1, handed_back=True)
    check([[-1, 1, 2], [1, 1, 3]], level_of_measurement="ratio", handed_back=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"reliability_data": K, "value_counts": K},
        {"reliability_data": K, "dtype": int},
        {"reliability_data": K, "value_domain": [1, 2]},
        {"reliability_data": K, "level_of_measurement": "nomnal"},
        {"reliability_data": [[]]},
        {"reliability_data": [[1, 2], [1]]},
        {"reliability_data": [[1, 1], [1, 1]]},
        {"reliability_data": [[1, np.nan], [np.nan, 2]]},
        {"reliability_data": TEXT, "level_of_measurement": "ordinal"},
        {"value_counts": K, "value_domain": [1, 2]},
    ],
)
def test_errors(check, options):
    check(raises=(ValueError, TypeError), **options)


@pytest.mark.parametrize("level", [*LEVELS, by_frequency])
def test_narrow_integers_do_not_wrap(level):
    def alpha(library, dtype):
        labels, counts = np.array(K, dtype) * 25, np.array([[20, 0], [0, 20], [15, 5]], dtype)
        options = {"level_of_measurement": level}
        return [
            library.alpha(labels, **options),
            library.alpha(labels, value_domain=np.unique(labels), **options),
            library.alpha(value_counts=counts, **options),
        ]

    for dtype in (np.uint8, np.int8, np.uint64):
        assert alpha(adapter, dtype) == pytest.approx(alpha(krippendorff, float), abs=1e-12)


def test_masks_are_gaps():
    masked = np.ma.masked_equal([[1, 2, 9], [1, 2, 2]], 9)
    assert adapter.alpha(masked) == adapter.alpha(list(masked)) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reliability_data": [["eng", "nan"], ["eng", "eng"]]}, "a label or a gap"),
        ({"reliability_data": [1, 2, 3]}, "2-D"),
        ({"reliability_data": [[1, np.inf], [1, 2]]}, "infinite"),
        ({"reliability_data": K, "value_domain": [1, 2, 2, 5]}, "each value once"),
        ({"value_counts": [[-1, 3], [0, 2]]}, "negative"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        adapter.alpha(level_of_measurement="nominal", **options)
