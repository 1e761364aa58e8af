import copy
import pickle

import numpy as np
import pytest
from nltk.metrics import agreement
from nltk.metrics.distance import binary_distance, interval_distance, masi_distance

from coincide.compat import nltk as adapter

WHOLE_TASK = ["avg_Ao", "S", "pi", "kappa", "multi_kappa", "alpha", "weighted_kappa", "Do_Kw"]
PAIRWISE = ["Ao", "Ae_kappa", "kappa_pairwise", "Do_Kw_pairwise", "weighted_kappa_pairwise"]
B = [[1, 1], [2, 2], [1, 2], [2, 2]]


def as_set(label):
    return frozenset(bit for bit in range(6) if (int(label) + 1) >> bit & 1)


DISTANCES = {
    "binary": (binary_distance, str),
    "interval": (interval_distance, lambda label: label / 32),
    "masi": (masi_distance, as_set),
    "custom": (lambda a, b: abs(a[0] - b[0]) / 30, lambda label: (label, "x")),
}


def triples(wide, convert=lambda label: label, seed=0):
    rows = [
        (f"c{coder}", f"i{item}", convert(label))
        for item, labels in enumerate(np.asarray(wide, object))
        for coder, label in enumerate(labels)
    ]
    return [rows[i] for i in np.random.default_rng(seed).permutation(len(rows))]


@pytest.fixture
def check(same):
    def run(task, method, *args, **expectations):
        def call(library):
            return getattr(library.AnnotationTask(*task), method)(*args)

        same(call, adapter, agreement, **expectations)

    return run


@pytest.mark.parametrize("name", DISTANCES)
@pytest.mark.parametrize("seed", range(4))
def test_every_method(check, simulate, seed, name):
    distance, convert = DISTANCES[name]
    rows = triples(simulate(seed, 2 + seed), convert, seed)
    task, (coder, item, label) = (rows, distance), rows[0]
    for method in WHOLE_TASK:
        check(task, method)
    for method in PAIRWISE:
        check(task, method, "c1", "c0")
    check(task, "Do_Kw", 4.0)
    check(task, "agr", "c0", "c1", item)
    check(task, "agr", "c0", "c1", item, agreement.AnnotationTask(rows).data)
    check(task, "Disagreement", {row[2]: n + 1 for n, row in enumerate(rows[:9])})
    for method, *args in [("Nk", label), ("Nk", "?"), ("Nik", item, label), ("Nck", coder, label)]:
        check(task, method, *args)
    for args in [(label,), (label, item), (label, None, coder)]:
        check(task, "N", *args)


@pytest.mark.parametrize("name", DISTANCES)
@pytest.mark.parametrize("seed", range(4))
def test_alpha_with_gaps(check, simulate, seed, name):
    distance, convert = DISTANCES[name]
    rows = triples(simulate(seed, missing=0.3), lambda k: convert(k) if k == k else None)
    check((rows, distance, [None]), "alpha")


def test_labels_are_told_apart_as_python_does(check):
    check((triples([[1, "1"], [1.0, True], [None, None], ["a", "a"], [None, 1]]),), "alpha")
    check((np.array(triples(B)),), "kappa")


def test_attributes_and_loading_in_steps():
    rows = triples([["a", "a"], ["b", ""], ["b", "a"], ["b", "b"]])
    ours, theirs = (m.AnnotationTask(missing_values=[""]) for m in (adapter, agreement))
    for task in (ours, theirs):
        task.load_array(iter(rows[:3]))
        task.load_array(rows[3:5])
        assert task.data
        assert task.K
        task.load_array(rows[5:])
    for name in ("C", "I", "K", "data", "missing_values", "distance"):
        assert getattr(ours, name) == getattr(theirs, name)
    assert str(ours) == str(theirs)
    assert ours.alpha() == pytest.approx(theirs.alpha(), abs=1e-12)


def test_changed_attributes_count(same):
    def changed(library):
        task = library.AnnotationTask(triples([*B, [3, 1]]))
        before = task.alpha()
        task.distance = interval_distance
        task.data[0]["labels"] = 3
        task.K.add(9)
        return before, task.alpha(), task.S()

    same(changed, adapter, agreement)


def test_a_subclass_may_override_a_step(same):
    def lenient_kappa(library):
        class Lenient(library.AnnotationTask):
            def agr(self, cA, cB, i, data=None):
                return max(0.5, super().agr(cA, cB, i, data))

        return Lenient(triples(B)).kappa()

    same(lenient_kappa, adapter, agreement, handed_back=True)


def test_small_distances_on_a_wide_scale(check):
    check((triples([[0, 1], [10**7, 10**7], [1, 1]]), interval_distance), "Do_Kw")


def test_copies():
    task = adapter.AnnotationTask(triples(B))
    assert task.kappa() == 0.5
    assert pickle.loads(pickle.dumps(task)).kappa() == copy.deepcopy(task).kappa() == 0.5


def test_a_failed_load_leaves_nothing_behind():
    task = adapter.AnnotationTask(triples(B))
    with pytest.raises(TypeError):
        task.load_array([("new", "i0", 7), ("new", "i1", [1])])
    assert (task.kappa(), task.K) == (0.5, {1, 2})


def test_one_label(check):
    for method in ("alpha", "kappa", "pi", "S", "multi_kappa"):
        check((triples([[1, 1], [1, 1]]),), method)
    check(([*triples([[1, 1]]), ("c0", "lone", 2)],), "alpha")


def test_odd_distances_go_to_the_original(check, simulate):
    rows = triples(simulate(0, 2))
    check((rows, lambda a, b: max(a - b, 0) / 30), "alpha")
    check((rows, lambda a, b: max(a - b, 0) / 30), "avg_Ao", handed_back=True)
    check((rows, lambda a, b: abs(a - b) + 1), "alpha", handed_back=True)


@pytest.mark.parametrize(
    ("rows", "method"),
    [
        *[([], method) for method in WHOLE_TASK],
        *[(triples(B)[1:], method) for method in ("avg_Ao", "S", "pi", "kappa", "multi_kappa")],
        ([("a", 1, 1), ("b", 2, 2)], "alpha"),
        ([("a", 1, 1), ("a", 2, 2)], "kappa"),
        (triples([[1, 1], [1, 1]]), "weighted_kappa"),
        (triples(B), "N"),
        ([("a", 1)], "alpha"),
        ([1], "alpha"),
        ([("a", 1, [1])], "alpha"),
        ([("a", k, k) for k in range(10_001)], "alpha"),
    ],
)
def test_errors(check, rows, method):
    check((rows,), method, raises=Exception)


@pytest.mark.parametrize("gap", [float("nan"), np.float32("nan")])
def test_nan_is_a_gap(gap):
    rows = triples([[1, 1, gap], [2, gap, 2], [gap, 1, 1], [2, 2, gap]])
    assert adapter.AnnotationTask(rows).alpha() == 1


def test_repeated_rows():
    twice, once = adapter.AnnotationTask(triples(B) * 2), agreement.AnnotationTask(triples(B))
    for method in WHOLE_TASK:
        assert getattr(twice, method)() == pytest.approx(getattr(once, method)(), abs=1e-12)
    twice.load_array([("c0", "i0", 2)])
    with pytest.raises(ValueError, match="'c0' gave item 'i0' both 1 and 2"):
        twice.alpha()


def test_max_distance_cancels_out():
    rows = triples([[1, 2], [2, 5], [5, 5], [5, 2], [1, 1], [2, 1]])
    expected = agreement.AnnotationTask(rows, interval_distance).weighted_kappa()
    found = adapter.AnnotationTask(rows, interval_distance).weighted_kappa(max_distance=16)
    assert found == pytest.approx(expected, abs=1e-12)


def test_a_pair_is_judged_on_its_own_items():
    rows = [*triples([[1, 1], [2, 2]]), ("other", "i2", 1), ("other", "i3", 2)]
    assert adapter.AnnotationTask(rows).kappa_pairwise("c0", "c1") == 1
