"""Each third-party file gives its expected values through the command."""

import shlex

import pytest

from reference.datasets import FUNCTION_NAMES
from reference.files import expected_views

PANDALM_JUDGES = "--judges gpt-3.5-turbo,pandalm-7b"
HUMANS = "--where rater_type=human"
COMMANDS = {
    ("snow_rte", "all"): "",
    ("snow_affect", "block<=6"): "--where block=1,2,3,4,5,6",
    ("snow_affect", "block==7"): "--where block=7",
    ("pandalm", "humans"): PANDALM_JUDGES,
    ("pandalm", "all raters, Tie->0, garbage dropped"): "--recode Tie=0 --missing garbage",
    ("mtbench", "humans"): HUMANS,
    ("mtbench", "all raters"): "",
    **{
        ("summeval", f"humans, aspect=={aspect}"): f"{HUMANS} --where aspect={aspect}"
        for aspect in ("coherence", "consistency", "fluency", "relevance")
    },
    ("summeval", "all raters, aspect==coherence"): "--where aspect=coherence",
    ("summeval", "humans, aspects pooled (item = item+aspect)"): f"{HUMANS} --by aspect --pool",
    ("convabuse", "first row per item+rater"): "--duplicates first",
    ("convabuse", "last row per item+rater"): "--duplicates last",
    ("convabuse", "types, first row per item+rater, empty types dropped"): (
        "--label types --separator '|' --duplicates first"
    ),
    ("mera_rcb", "all"): "--keep-controls",
    ("mera_rcb", "gold empty"): "",
    ("crowdtruth_person_video", "all"): "--separator '|'",
    ("cifar10h_counts", "all"): "--layout counts",
    ("mturk_batch_results.csv", "all"): "",
    ("labelstudio_export.json", "taxonomy Category as a set of paths"): "",
    ("labelstudio_csv", "rater = file, item = image name after the hash"): "",
    ("toloka_assignments.tsv", "all"): "--keep-controls",
    ("toloka_assignments.tsv", "GOLDEN empty"): "",
    ("prodigy_textcat.jsonl", "last row per item+rater, then ignore dropped"): "--duplicates last",
    ("prodigy_textcat.jsonl", "last row per item+rater, ignore as a label"): (
        "--duplicates last --keep-excluded"
    ),
}


@pytest.fixture(scope="module")
def expected(shared_data):
    return expected_views(shared_data)


def asking_for(key):
    """The flags that give a value of expected.json, and the coefficient that then holds it."""
    match key.split("/"):
        case ["alpha", level]:
            return f"--level {level}" * (level != "nominal"), "krippendorff_alpha"
        case [_, "krippendorff", weights]:
            return "--level interval" * (weights == "quadratic"), "krippendorff_alpha"
        case ["cac_raw" | "cac_counts", name, weights]:
            flags = f"--weights {weights}" * (weights != "identity")
            return flags, FUNCTION_NAMES[name]
        case ["cohen_pair", first, second]:
            return f"--where rater={first},{second}", "cohen_kappa"
        case ["icc", form]:
            return f"--icc-form {form}", "icc"
        case [name]:
            return "", f"{name}_kappa"


def test_every_view_with_values_has_a_command(expected):
    assert {key for key, (_, facts) in expected.items() if facts["values"]} == set(COMMANDS)


@pytest.mark.parametrize("view", COMMANDS, ids=":".join)
def test_view(run, expected, view):
    path, facts = expected[view]
    wanted = {}
    for key, entry in facts["values"].items():
        flags, name = asking_for(key)
        wanted.setdefault(flags, []).append((name, entry["value"]))
    for flags, values in wanted.items():
        also = ",".join(name for name, _ in values)
        given = shlex.split(f"{COMMANDS[view]} {flags} --also {also}")
        report = run("report", path, "--json", *given).json
        for name, value in values:
            found = report["coefficients"][name]
            assert found["value"] == pytest.approx(value, abs=1e-9), (flags, name)
            assert found["low"] < found["value"] < found["high"]
        if "rater=" not in flags:
            counts = [report[key] for key in ("n_labels", "n_items", "n_raters")]
            assert counts == [facts["shape"].get(key) for key in ("ratings", "items", "raters")]


@pytest.mark.parametrize(
    "view",
    [
        ("snow_rte", "all"),
        ("mturk_batch_results.csv", "all"),
        ("toloka_assignments.tsv", "GOLDEN empty"),
    ],
    ids=":".join,
)
def test_no_flags(run, expected, view):
    path, facts = expected[view]
    status, out, err = run("report", path)
    assert (status, err) == (0, "")
    (line,) = (line for line in out.splitlines() if line.startswith("  Krippendorff's alpha  "))
    assert line.split()[2] == f"{facts['values']['alpha/nominal']['value']:.3f}"
    assert len(out.splitlines()) < 45
    assert max(map(len, out.splitlines())) <= 100


def alpha_of(expected, *view, level="nominal"):
    return pytest.approx(expected[view][1]["values"][f"alpha/{level}"]["value"], abs=1e-9)


def test_pooled_figures_stand_beside_the_headline(run, expected):
    toloka = run("report", expected["toloka_assignments.tsv", "all"][0], "--json").json
    assert toloka["controls"]["pooled"]["value"] == alpha_of(
        expected, "toloka_assignments.tsv", "all"
    )
    assert (toloka["input"]["n_labels"], toloka["controls"]["n_labels"]) == (750, 250)

    view = "pandalm", "all raters, Tie->0, garbage dropped"
    flags = shlex.split(f"{COMMANDS[view]} {PANDALM_JUDGES}")
    pandalm = run("report", expected[view][0], "--json", *flags).json
    assert pandalm["judges"]["pooled"]["value"] == alpha_of(expected, *view)
    assert [row["judge"] for row in pandalm["judges"]["rows"]] == ["gpt-3.5-turbo", "pandalm-7b"]


def test_groups_and_their_gate(run, expected, shared_data):
    flags = shlex.split(f"{HUMANS} --by aspect --level interval --json --fail-under 0.667")
    outcome = run("report", shared_data / "real/summeval.csv.gz", *flags)
    report = outcome.json
    assert len(report["groups"]["rows"]) == 4
    for row in report["groups"]["rows"]:
        view = "summeval", f"humans, aspect=={row['group']}"
        assert row["value"] == alpha_of(expected, *view, level="interval")
    assert report["gate"]["low"] < 0.667  # where the pooled 0.719 would pass
    assert (outcome.status, report["gate"]["failed_groups"]) == (1, ["coherence", "relevance"])


def test_skewed_labels_are_explained(run, shared_data):
    flags = shlex.split(f"{HUMANS} --where aspect=consistency")
    out = run("report", shared_data / "real/summeval.csv.gz", *flags).out
    assert " ".join(out.split()).lower().count("skewed") == 1
