"""How far raters agree: alpha, the kappa family, Gwet's AC and ICC, with intervals."""

import importlib
from typing import TYPE_CHECKING

from coincide import _config
from coincide._coefficients.alpha import krippendorff_alpha
from coincide._coefficients.compare import compare
from coincide._coefficients.icc import IccEstimate, icc
from coincide._coefficients.indices import KappaIndices, kappa_indices
from coincide._coefficients.kappa import (
    brennan_prediger,
    cohen_kappa,
    conger_kappa,
    fleiss_kappa,
    gwet_ac,
    light_kappa,
    percent_agreement,
    scott_pi,
)
from coincide._coefficients.matrices import LabelledMatrix, coincidence_matrix, contingency_table
from coincide._config import get_num_threads, set_num_threads, show_config
from coincide._core import __version__
from coincide._errors import InputError, UndefinedAgreementWarning
from coincide._estimate import Estimate
from coincide._inference.chance_test import ChanceTest
from coincide._inference.comparison import Comparison
from coincide._inference.intervals import BootstrapResult, ConfidenceInterval
from coincide._ratings import Ratings
from coincide._scales import Scale
from coincide._study import Study
from coincide._summaries.tally import Tally
from coincide._table import Table

if TYPE_CHECKING:
    from coincide._diagnostics import (
        by_group,
        by_question,
        category_stats,
        consensus,
        drift,
        item_stats,
        items_needed,
        overlap_stats,
        pairwise_agreement,
        rater_stats,
    )
    from coincide._files.reading import read, read_study
    from coincide._judging import (
        HeldOutScore,
        NoiseCeiling,
        held_out_score,
        judge_agreement,
        noise_ceiling,
        position_bias,
    )
    from coincide._reporting import Report, report
    from coincide.compat import patch, unpatch


__all__ = [
    "BootstrapResult",
    "ChanceTest",
    "Comparison",
    "ConfidenceInterval",
    "Estimate",
    "HeldOutScore",
    "IccEstimate",
    "InputError",
    "KappaIndices",
    "LabelledMatrix",
    "NoiseCeiling",
    "Ratings",
    "Report",
    "Scale",
    "Study",
    "Table",
    "Tally",
    "UndefinedAgreementWarning",
    "__version__",
    "brennan_prediger",
    "by_group",
    "by_question",
    "category_stats",
    "cohen_kappa",
    "coincidence_matrix",
    "compare",
    "conger_kappa",
    "consensus",
    "contingency_table",
    "drift",
    "fleiss_kappa",
    "get_num_threads",
    "gwet_ac",
    "held_out_score",
    "icc",
    "item_stats",
    "items_needed",
    "judge_agreement",
    "kappa_indices",
    "krippendorff_alpha",
    "light_kappa",
    "noise_ceiling",
    "overlap_stats",
    "pairwise_agreement",
    "patch",
    "percent_agreement",
    "position_bias",
    "rater_stats",
    "read",
    "read_study",
    "report",
    "scott_pi",
    "set_num_threads",
    "show_config",
    "unpatch",
]

# Imported on first use, to keep `import coincide` quick.
_HOMES = {
    "_diagnostics": [
        "by_group",
        "by_question",
        "category_stats",
        "consensus",
        "drift",
        "item_stats",
        "items_needed",
        "overlap_stats",
        "pairwise_agreement",
        "rater_stats",
    ],
    "_judging": [
        "HeldOutScore",
        "NoiseCeiling",
        "held_out_score",
        "judge_agreement",
        "noise_ceiling",
        "position_bias",
    ],
    "_files.reading": ["read", "read_study"],
    "_reporting": ["Report", "report"],
    "compat": ["patch", "unpatch"],
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

    def __getattr__(name: str) -> object:
        if name in ("compat", "dask"):
            return importlib.import_module(f"coincide.{name}")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"coincide.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module 'coincide' has no attribute {name!r}")


_config.apply_environment()
