import importlib
import inspect
import pickle
from importlib import metadata

import pytest

import coincide as co
from coincide.compat import _patching
from coincide.compat._peers import BORROWED, TARGETS

PLACES = [
    (module, library, name)
    for table in (TARGETS, BORROWED)
    for module, (library, names) in table.items()
    for name in names
    if (module, name)
    not in [("statsmodels.stats.api", n) for n in ("aggregate_raters", "to_table")]
]


def adapter_for(library, name):
    return getattr(importlib.import_module(f"coincide.compat.{library}"), name)


def parameters(function):
    return [
        (p.name, p.kind, repr(p.default)) for p in inspect.signature(function).parameters.values()
    ]


@pytest.mark.parametrize(("module", "library", "name"), PLACES)
def test_patch_is_idempotent_silent_and_reversible(module, library, name, capfd, recwarn):
    peer = pytest.importorskip(module)
    before = getattr(peer, name)
    recwarn.clear()
    for _ in range(2):
        co.patch()
        assert getattr(peer, name) is adapter_for(library, name)
    for _ in range(2):
        co.unpatch()
        assert getattr(peer, name) is before
    assert not before.__module__.startswith("coincide")
    assert (*capfd.readouterr(), len(recwarn)) == ("", "", 0)


@pytest.mark.parametrize(("module", "library", "name"), PLACES)
def test_signatures(module, library, name):
    theirs, ours = getattr(pytest.importorskip(module), name), adapter_for(library, name)
    pairs = [(ours, theirs)]
    if inspect.isclass(theirs):
        public = [method for method in vars(theirs) if not method.startswith("_")]
        public.remove("N")  # NLTK's decorator hides its signature
        pairs += [(getattr(ours, method), getattr(theirs, method)) for method in public]
    for pair in pairs:
        assert parameters(pair[0]) == parameters(pair[1])
    assert pickle.loads(pickle.dumps(ours)) is ours


@pytest.mark.parametrize(
    ("package", "version", "left"),
    [
        ("pingouin", "0.5.5", {"pingouin"}),
        ("pingouin", "0.6.0", {"pingouin"}),
        ("pingouin", "0.6.1", set()),
        ("pingouin", "0.7.12.dev0", set()),
        ("pingouin", "0.10.0", {"pingouin"}),
        ("pingouin", None, {"pingouin"}),
        ("scikit-learn", "1.8.0", {"sklearn"}),
        ("statsmodels", "0.13.5", {"statsmodels"}),
        ("krippendorff", "0.5.2", {"krippendorff"}),
        ("crowd-kit", "1.1.0", {"crowdkit"}),
        ("nltk", "3.9.1", {"nltk", "crowdkit"}),
    ],
)
def test_only_matched_releases_are_patched(monkeypatch, request, recwarn, package, version, left):
    def installed(name, real=metadata.version):
        if name == package and version is None:
            raise metadata.PackageNotFoundError(name)
        return version if name == package else real(name)

    places = [(pytest.importorskip(module), library, name) for module, library, name in PLACES]
    monkeypatch.setattr(metadata, "version", installed)
    _patching._is_matched.cache_clear()
    request.addfinalizer(_patching._is_matched.cache_clear)
    recwarn.clear()
    co.patch()
    co.patch()
    for peer, library, name in places:
        assert (getattr(peer, name) is adapter_for(library, name)) == (library not in left)
    assert len(recwarn) == len(left)
    for warning in recwarn:
        assert f"{package} is {version or 'of an unknown release'}, and" in str(warning.message)


def test_with_blocks_nest_and_survive_errors():
    import krippendorff

    before, ours = krippendorff.alpha, adapter_for("krippendorff", "alpha")
    with co.patch():
        with co.patch():
            assert krippendorff.alpha is ours
        assert krippendorff.alpha is ours
    with pytest.raises(ValueError, match="not both"), co.patch():
        krippendorff.alpha()
    assert krippendorff.alpha is before


def test_an_argument_from_a_newer_release_goes_to_the_original(monkeypatch):
    import krippendorff
    from nltk.metrics import agreement

    monkeypatch.setattr(krippendorff, "alpha", lambda data, new=None: ("newer", new))
    monkeypatch.setattr(agreement, "AnnotationTask", lambda data, new=None: ("newer", new))
    with co.patch():
        assert krippendorff.alpha([[1, 2], [1, 2]]) == 1
        assert krippendorff.alpha([[1, 2], [1, 2]], new=3) == ("newer", 3)
        assert agreement.AnnotationTask([], new=3) == ("newer", 3)


def test_libraries_are_patched_when_imported_and_not_before(python):
    pytest.importorskip("crowdkit.metrics.data")
    script = f"""
import importlib, sys
import coincide as co
places = {PLACES!r}
co.patch()
assert not {{"pandas", "scipy", *(library for _, library, _ in places)}} & set(sys.modules)
def homes():
    modules = [importlib.import_module(module) for module, _, _ in places]
    assert not any("coincide" in repr((m.__loader__, m.__spec__.loader)) for m in modules)
    return {{getattr(m, p[2]).__module__.split(".")[0] for m, p in zip(modules, places)}}
assert homes() == {{"coincide"}}, homes()
co.unpatch()
assert "coincide" not in homes()
"""
    assert python("-c", script).stdout == ""


def test_adapters_work_without_their_peers(python):
    script = """
import sys, warnings
for peer in "sklearn statsmodels krippendorff nltk pingouin crowdkit".split():
    sys.modules[peer] = None
import pandas as pd
from coincide.compat import crowdkit, krippendorff, nltk, pingouin, sklearn, statsmodels
a, b = [1, 2, 1, 2], [1, 2, 2, 2]
frame = pd.DataFrame({"worker": [0] * 4 + [1] * 4, "task": [0, 1, 2, 3] * 2, "label": a + b})
values = [
    sklearn.cohen_kappa_score(a, b),
    statsmodels.cohens_kappa([[1, 1], [0, 2]]).kappa,
    krippendorff.alpha([a, b]),
    nltk.AnnotationTask(frame.to_numpy()).alpha(),
    crowdkit.alpha_krippendorff(frame),
    pingouin.intraclass_corr(frame, "task", "worker", "label").ICC[2],
]
print(*(f"{value:.4f}" for value in values))
try:
    sklearn.cohen_kappa_score([0.5, 1], [1, 1])
except ValueError as error:
    print(error)
"""
    assert python("-c", script).stdout.splitlines() == [
        "0.5000 0.5000 0.5333 0.5333 0.5333 0.5714",
        "the labels must be all whole numbers or all text",
    ]


def test_running_a_script(python, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/sibling.py").write_text("from krippendorff import alpha")
    (tmp_path / "job/script.py").write_text(
        "import sys, sibling\nprint(__name__, sibling.alpha.__module__, sys.argv)\nsys.exit(3)"
    )
    printed = python("-m", "coincide.compat", "job/script.py", "-m", "x", status=3).stdout
    assert printed == "__main__ coincide.compat.krippendorff ['job/script.py', '-m', 'x']\n"
    assert "no file 'absent.py'" in python("-m", "coincide.compat", "absent.py", status=2).stderr
