"""What is replaced where, and the way back to the originals."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_R = TypeVar("_R")

_INTER_RATER = ("cohens_kappa", "fleiss_kappa", "aggregate_raters", "to_table")

# A peer's module -> the adapter module, and the names that it replaces there. A library's first
# row is where its originals are looked up. scikit-learn's private defining module is left alone,
# so that a scorer made before patching still pickles.
TARGETS: dict[str, tuple[str, tuple[str, ...]]] = {
    "sklearn.metrics": ("sklearn", ("cohen_kappa_score",)),
    "statsmodels.stats.inter_rater": ("statsmodels", _INTER_RATER),
    "statsmodels.stats.api": ("statsmodels", _INTER_RATER),
    "krippendorff": ("krippendorff", ("alpha",)),
    "krippendorff.krippendorff": ("krippendorff", ("alpha",)),
    "nltk.metrics.agreement": ("nltk", ("AnnotationTask",)),
    "nltk.metrics": ("nltk", ("AnnotationTask",)),
    "nltk": ("nltk", ("AnnotationTask",)),
    "pingouin": ("pingouin", ("intraclass_corr",)),
    "pingouin.reliability": ("pingouin", ("intraclass_corr",)),
    "crowdkit.metrics.data": ("crowdkit", ("alpha_krippendorff",)),
    "crowdkit.metrics.data._classification": ("crowdkit", ("alpha_krippendorff",)),
}
# crowd-kit binds NLTK's class when it is imported, and its own function calls it by that name.
BORROWED = {"crowdkit.metrics.data._classification": ("nltk", ("AnnotationTask",))}

# The first and the last release that an adapter matches, for each package behind its original. The
# last stands for all that begin with it.
_NLTK = {"nltk": ("3.10.4", "3.10")}
MATCHED: dict[str, dict[str, tuple[str, str]]] = {
    "sklearn": {"scikit-learn": ("1.9", "1.9")},
    "statsmodels": {"statsmodels": ("0.14", "0.15")},
    "krippendorff": {"krippendorff": ("0.7", "0.9")},
    "nltk": _NLTK,
    "pingouin": {"pingouin": ("0.6.1", "0.7")},
    "crowdkit": {"crowd-kit": ("1.2", "1.4"), **_NLTK},
}

# (library, name) -> what a patch displaced.
displaced: dict[tuple[str, str], Any] = {}


class Declined(Exception):
    """The original should answer this call. Where it is not installed, `error` is raised."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def original(library: str, name: str, error: Exception) -> Any:
    """The peer's own function or class, patched or not; raises `error` if there is none."""
    home = next(module for module, (adapter, _) in TARGETS.items() if adapter == library)
    try:
        found = getattr(importlib.import_module(home), name)
    except ImportError:
        raise error from None
    ours = getattr(sys.modules[f"coincide.compat.{library}"], name)
    if found is ours and (found := displaced.get((library, name))) is None:
        raise error
    return found


def drop_in(adapter: Callable[_P, _R]) -> Callable[_P, _R]:
    """Hand the original each call that the adapter declines, or has no parameters for."""
    library, code = adapter.__module__.rpartition(".")[2], adapter.__code__
    known = frozenset(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])

    @functools.wraps(adapter)
    def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return adapter(*args, **kwargs)
        except Declined as declined:
            error = declined.error
        except TypeError as mismatch:
            if len(args) <= code.co_argcount and known.issuperset(kwargs):
                raise
            error = mismatch
        result: _R = original(library, adapter.__name__, error)(*args, **kwargs)
        return result

    return call
