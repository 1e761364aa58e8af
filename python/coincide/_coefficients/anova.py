"""The forms of the ICC, and the F tests and limits that follow from an analysis of variance."""

import math
import re
from typing import NamedTuple

import numpy as np

from coincide._errors import InputError


class Form(NamedTuple):
    model: str  # "1" (one-way), "A" (absolute agreement) or "C" (consistency)
    average: bool

    def __str__(self) -> str:
        return f"{self.model},{'k' if self.average else 1}"


def parse_form(form: object) -> Form:
    """McGraw and Wong's "A,1", Shrout and Fleiss's "2,1", or as software prints them: "ICC2k"."""
    text = re.sub(r"[\s()]", "", form).upper() if isinstance(form, str) else ""
    match = re.fullmatch(r"(?:ICC[_-]?)?([123AC])[,_-]?([1K])|ICC([123])", text)
    if not match:
        raise InputError(
            f"unknown form {form!r}; use '1,1' (other raters for each item), 'A,1' (absolute "
            "agreement) or 'C,1' (consistency), or '1,k', 'A,k' or 'C,k' for the mean of an "
            "item's scores"
        )
    model = match[1] or match[3]
    return Form({"2": "A", "3": "C"}.get(model, model), match[2] == "K")


class AnovaTable(NamedTuple):
    """As in cpp/coefficients/anova.hpp. Its values and limits are raw: they ignore the pole."""

    item: float
    within: float
    residual: float
    k: float
    k0: float
    n0: float
    df_items: float
    df_raters: float
    df_residual: float

    @property
    def mean_square_items(self) -> float:
        square = self.residual + self.k0 * self.item
        return 0.0 if square < 1e-14 * self.residual else square

    @property
    def f(self) -> float:
        return _divide(self.mean_square_items, self.residual)

    @property
    def pvalue(self) -> float:
        from scipy.special import fdtrc

        return float(fdtrc(self.df_items, self.df_residual, self.f))

    def value(self, form: Form, f_factor: float = 1.0) -> float:
        """The form's value, had the items' mean square been `f_factor` times as large."""
        item = _divide(f_factor * self.mean_square_items - self.residual, self.k0)
        error = self.residual if form.model == "C" else self.within
        return _divide(item, item + error / (self.k if form.average else 1))

    def limits(self, form: Form, level: float) -> tuple[float, float]:
        """McGraw and Wong (1996, table 7), with k0 and n0 for their k and n."""
        from scipy.special import fdtri

        df = self._agreement_df() if form.model == "A" else self.df_residual
        tail = (1 + level) / 2
        low = self.value(form, 1 / float(fdtri(self.df_items, df, tail)))
        return low, self.value(form, float(fdtri(df, self.df_items, tail)))

    def _agreement_df(self) -> float:
        """Satterthwaite's, from the single-score form for both forms, as in psych."""
        rho = self.value(Form("A", False))
        share = self.k0 * rho / self.n0
        raters = share * (self.residual + self.n0 * (self.within - self.residual))
        residual = (1 - rho + share * (self.n0 - 1)) * self.residual
        spread = _divide(raters**2, self.df_raters) + _divide(residual**2, self.df_residual)
        return (raters + residual) ** 2 / spread if 0 < spread < math.inf else self.df_residual


def _divide(a: float, b: float) -> float:
    with np.errstate(all="ignore"):
        return float(np.float64(a) / b)
