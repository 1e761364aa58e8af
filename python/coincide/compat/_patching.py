"""Putting the adapters in the peers' modules, now or when those are imported."""

import importlib
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from coincide.compat._peers import BORROWED, MATCHED, TARGETS, displaced


def _names_in(module: ModuleType, name: str) -> Iterator[tuple[str, str]]:
    """The (library, name) pairs of the table that this release of the module has."""
    for library, names in (table[name] for table in (TARGETS, BORROWED) if name in table):
        yield from ((library, attribute) for attribute in names if attribute in vars(module))


def _release(version: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", version)[:3]))


@cache
def _is_matched(library: str) -> bool:
    """Warns of a library that is not, once."""
    from importlib import metadata  # slow to import

    for package, (first, last) in MATCHED[library].items():
        try:
            version = metadata.version(package)
        except metadata.PackageNotFoundError:
            version = "of an unknown release"
        found, end = _release(version), _release(last)
        if found < _release(first) or found[: len(end)] > end:
            warnings.warn(
                f"coincide leaves {library} unpatched, with its own results and speed: {package} "
                f"is {version}, and the replacement matches {first} to {last}.x",
                stacklevel=1,  # the caller may be an import
            )
            return False
    return True


def _replace(module: ModuleType, module_name: str) -> None:
    for library, name in _names_in(module, module_name):
        if not _is_matched(library):
            continue
        adapter = getattr(importlib.import_module(f"coincide.compat.{library}"), name)
        found = getattr(module, name)
        if found is adapter:
            continue
        displaced.setdefault((library, name), found)
        _replaced[module_name, name] = found
        if isinstance(adapter, FunctionType) and isinstance(found, FunctionType):
            # Attributes that the library reads, such as scikit-learn's parameter constraints.
            vars(adapter).update(vars(found) | vars(adapter))
        setattr(module, name, adapter)


def _restore(module: ModuleType, module_name: str) -> None:
    for library, name in _names_in(module, module_name):
        adapter = getattr(sys.modules.get(f"coincide.compat.{library}"), name, None)
        # A module imported under the patch got the adapter from the one that defines the name.
        before = _replaced.pop((module_name, name), displaced.get((library, name)))
        if before is not None and getattr(module, name) is adapter:
            setattr(module, name, before)


def _loaded_targets() -> list[tuple[ModuleType, str]]:
    return [(module, name) for name in TARGETS if (module := sys.modules.get(name)) is not None]


class _PatchingLoader:
    """Stands in for a module's loader until the module runs, and patches it afterwards."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        if _FINDER in sys.meta_path:
            _replace(module, self._spec.name)


class _PatchingFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in TARGETS:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if spec.loader is not None:
                    spec.loader = _PatchingLoader(spec)  # type: ignore[assignment]
                return spec
        return None


_FINDER = _PatchingFinder()
_replaced: dict[tuple[str, str], Any] = {}  # (module, name) -> what was there


class Patch:
    """What `patch` returns. Leaving a ``with`` block restores the state before that call."""

    def __init__(self, was_patched: bool) -> None:
        self._was_patched = was_patched

    def __enter__(self) -> None:
        patch()

    def __exit__(self, *exception: object) -> None:
        if not self._was_patched:
            unpatch()

    def _ipython_display_(self) -> None:
        """Show nothing when `patch()` ends a notebook cell."""


def patch() -> Patch:
    """Make scikit-learn, statsmodels, krippendorff, NLTK, pingouin and crowd-kit use coincide.

    Libraries that are loaded are patched now, and the others if they are ever imported. A name
    that was already bound by ``from library import name`` keeps the original, so patch first.
    A release that the replacement does not match is left as it is, with a warning.

    Returns
    -------
    context manager
        It may be ignored; the patch then lasts until `unpatch`.

    Examples
    --------
    >>> import coincide as co
    >>> with co.patch():
    ...     from sklearn.metrics import cohen_kappa_score
    >>> cohen_kappa_score.__module__
    'coincide.compat.sklearn'
    """
    was_patched = _FINDER in sys.meta_path
    if not was_patched:
        sys.meta_path.insert(0, _FINDER)
    for module, name in _loaded_targets():
        _replace(module, name)
    return Patch(was_patched)


def unpatch() -> None:
    """Give the libraries their own functions back. It does nothing if nothing is patched.

    Examples
    --------
    >>> import coincide as co
    >>> _ = co.patch()
    >>> co.unpatch()
    """
    if _FINDER in sys.meta_path:
        sys.meta_path.remove(_FINDER)
    for module, name in _loaded_targets():
        _restore(module, name)
    displaced.clear()
