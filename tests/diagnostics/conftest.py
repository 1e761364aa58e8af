import numpy as np
import pytest

from reference.diagnostics import random_job

SETS = [frozenset(letters) for letters in ("a", "b", "ab", "abc", "c", "bc")]

# Short and long scales take different paths through the core.
SCALES = {
    "nominal": ("nominal", list("abcd")),
    "many names": ("nominal", [f"n{k}" for k in range(60)]),
    "ordinal": ("ordinal", [1, 2, 3, 5, 9]),
    "long ordinal": ("ordinal", list(range(70))),
    "interval": ("interval", [1, 2, 3, 5, 9]),
    "continuous": ("interval", (1e6 + np.random.default_rng(0).normal(size=80)).tolist()),
    "long ratio": ("ratio", list(range(50))),
    "sets": ("masi", SETS),
}


@pytest.fixture(params=SCALES)
def level_and_job(request):
    level, labels = SCALES[request.param]
    return level, random_job(labels)
