"""The result of statsmodels' ``cohens_kappa``."""

import sys
from functools import cache
from typing import Any

import numpy as np

_TAIL = 0.025


class KappaResults(dict[str, Any]):
    """A dict whose keys are attributes too, and which prints as statsmodels' report does."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __str__(self) -> str:
        def row(title: str, key: str, indent: int = 14) -> str:
            return f"{' ' * indent + title:<40}{self[key]:6.4f}"

        lines = [
            f"{'':18}{self.kind} Kappa Coefficient",
            f"{'':14}{'-' * 32}",
            row("Kappa", "kappa"),
            row("ASE", "std_kappa"),
            row(f"{self.alpha_ci}% Lower Conf Limit", "kappa_low", 12),
            row(f"{self.alpha_ci}% Upper Conf Limit", "kappa_upp", 12),
            "",
            f"{'':17}Test of H0: {self.kind} Kappa = 0",
            "",
            row("ASE under H0", "std_kappa0"),
            row("Z", "z_value"),
            row("One-sided Pr >  Z", "pvalue_one_sided"),
            row("Two-sided Pr > |Z|", "pvalue_two_sided"),
        ]
        return "\n".join(lines) + "\n"


def kappa_results(**estimates: Any) -> Any:
    """Add the normal interval and test. The class is statsmodels' own if that is loaded."""
    from scipy import special

    kappa = estimates["kappa"]
    error, null_error = np.sqrt(estimates["var_kappa"]), np.sqrt(estimates["var_kappa0"])
    # With no variance under the null, kappa is 0 but for rounding, and numpy warns of 0 / 0.
    z = (0.0 if null_error == 0 else kappa) / null_error
    margin = -special.ndtri(_TAIL) * error
    peer = sys.modules.get("statsmodels.stats.inter_rater")
    kind: Any = getattr(peer, "KappaResults", KappaResults)
    results = kind.__new__(kind)
    results.__dict__ = results
    results.update(
        kind="Simple" if estimates["weights"] is None else "Weighted",
        **estimates,
        alpha=_TAIL,
        alpha_ci="  95",
        std_kappa=error,
        std_kappa0=null_error,
        z_value=z,
        pvalue_one_sided=special.ndtr(-z),
        pvalue_two_sided=2 * special.ndtr(-abs(z)),
        kappa_low=kappa - margin,
        kappa_upp=kappa + margin,
        distribution_kappa=_normal(kappa, error),
        distribution_zero_null=_normal(0, null_error),
    )
    return results


def _normal(loc: float, scale: float) -> Any:
    """``scipy.stats.norm(loc=, scale=)``, without its slow writing of docstrings."""
    frozen = _twin(_standard_normal())
    frozen.dist, frozen.kwds = _twin(frozen.dist), {"loc": loc, "scale": scale}
    return frozen


@cache
def _standard_normal() -> Any:
    from scipy import stats

    return stats.norm()


def _twin(original: Any) -> Any:
    twin = object.__new__(type(original))
    vars(twin).update(vars(original))
    return twin
