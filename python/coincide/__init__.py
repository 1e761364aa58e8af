"""How far raters agree: alpha, the kappa family, Gwet's AC and ICC, with intervals."""

import importlib
from typing import Any

from coincide import _config
from coincide._coefficients.alpha import krippendorff_alpha
from coincide._coefficients.kappa import (
    brennan_prediger,
    cohen_kappa,
    conger_kappa,
    fleiss_kappa,
    gwet_ac,
    percent_agreement,
    scott_pi,
)
from coincide._coefficients.matrices import coincidence_matrix, contingency_table
from coincide._config import get_num_threads, set_num_threads, show_config
from coincide._core import __version__
from coincide._errors import InputError, UndefinedAgreementWarning
from coincide._estimate import Estimate
from coincide._ratings import Ratings
from coincide._table import Table

__all__ = [
    "Estimate",
    "InputError",
    "Ratings",
    "Table",
    "UndefinedAgreementWarning",
    "__version__",
    "brennan_prediger",
    "cohen_kappa",
    "coincidence_matrix",
    "conger_kappa",
    "contingency_table",
    "fleiss_kappa",
    "get_num_threads",
    "gwet_ac",
    "krippendorff_alpha",
    "percent_agreement",
    "scott_pi",
    "set_num_threads",
    "show_config",
]

# Imported on first use, to keep `import coincide` quick.
_HOMES = {
    "_coefficients.icc": ["icc"],
    "_coefficients.light": ["light_kappa"],
    "_coefficients.indices": ["kappa_indices"],
    "_inference.comparison": ["compare"],
    "_scales": ["Scale"],
    "_diagnostics": [
        "by_group",
        "category_stats",
        "consensus",
        "drift",
        "item_stats",
        "items_needed",
        "overlap_stats",
        "pairwise_agreement",
        "rater_stats",
    ],
    "_judging": ["held_out_score", "judge_agreement", "noise_ceiling", "position_bias"],
    "_tally": ["Tally"],
    "_files": ["read"],
    "_reporting": ["Report", "report"],
    "compat": ["patch", "unpatch"],
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"coincide.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'coincide' has no attribute {name!r}")


_config.apply_environment()
