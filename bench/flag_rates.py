"""How often rater_stats and drift flag the raters they should, and those they should not.

Usage: python bench/flag_rates.py
"""

import sys
from pathlib import Path

import numpy as np

import coincide as co
from harness import markdown_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from reference.crowds import clustered_crowd, crowd

TWO, FIVE, SKEWED = (0.5, 0.5), (0.2,) * 5, (0.95, 0.05)
EQUAL, UNEQUAL = np.full(2000, 0.7), np.linspace(0.5, 0.95, 2000)

# Name: (honest skills, clickers, whether all items have gold, options of crowd)
JOBS = {
    "5 labels, 5 an item": (EQUAL, 100, False, {}),
    "2 labels, 3 an item": (EQUAL, 100, False, {"shares": TWO, "per_item": 3}),
    "2 labels, 2 an item": (EQUAL, 100, False, {"shares": TWO, "per_item": 2}),
    "2 labels, all gold": (EQUAL, 100, True, {"shares": TWO, "per_item": 3}),
    "skills 0.5 to 0.95": (UNEQUAL, 100, False, {}),
    "the same, 2 labels, 3 an item": (UNEQUAL, 100, False, {"shares": TWO, "per_item": 3}),
    "labels 80:20": (EQUAL, 100, False, {"shares": (0.8, 0.2)}),
    "labels 95:5": (EQUAL, 100, False, {"shares": SKEWED}),
    "95:5, always the usual label": (EQUAL, 100, False, {"shares": SKEWED, "clicks": (1, 0)}),
    "20 labels each": (EQUAL, 100, False, {"each": 20}),
    "4 honest, 1 clicker": (EQUAL[:4], 1, False, {}),
    "2 honest, 1 clicker": (EQUAL[:2], 1, False, {"per_item": 3}),
    "half are clickers": (EQUAL[:200], 200, False, {}),
}

# Name: (steady raters, falling raters, whether all items have gold, options of crowd)
FALLS = {
    "gold, 2 labels": (900, 100, True, {"shares": TWO, "per_item": 1}),
    "gold, 5 labels": (900, 100, True, {"per_item": 1}),
    "gold, 2 labels, 1 of 20 falls": (19, 1, True, {"shares": TWO, "per_item": 1}),
    "gold, labels 80:20": (900, 100, True, {"shares": (0.8, 0.2), "per_item": 1}),
    "gold, labels 95:5": (900, 100, True, {"shares": SKEWED, "per_item": 1}),
    "no gold, 5 labels, 5 an item": (900, 100, False, {}),
    "no gold, 2 labels, 3 an item": (900, 100, False, {"shares": TWO, "per_item": 3}),
    "no gold, 1 of 3 falls": (2, 1, False, {"per_item": 3}),
    "no gold, half fall": (100, 100, False, {}),
}


# Name: (whether all items have gold, options of clustered_crowd)
PROMPTS = {
    "5 prompts of 20, gold": (True, {"each": 5, "size": 20}),
    "5 prompts of 20": (False, {"each": 5, "size": 20}),
    "20 prompts of 5, gold": (True, {"each": 20, "size": 5}),
    "20 prompts of 5": (False, {"each": 20, "size": 5}),
}


def weekly_drift(ratings):
    return co.drift(ratings, window=1)


def rates(skills, n_sound, gold, options, diagnose, simulate=crowd, cluster=None):
    """The shares flagged of the raters after the first `n_sound`, and of those."""
    flagged = []
    for seed in range(max(3, 300 // (len(skills) - n_sound))):
        columns = simulate(skills, seed=seed, **options)
        roles = {"time": "time", "gold": "truth" if gold else None, "cluster": cluster}
        table = diagnose(co.Ratings.from_long(columns, **roles))
        flagged.append(np.isin(np.arange(len(skills)), table["rater"][table["flagged"]]))
    shares = np.mean(flagged, axis=0)
    return f"{shares[n_sound:].mean():.1%}", f"{shares[:n_sound].mean():.2%}"


def main():
    rows = []
    for name, (honest, n_clickers, gold, options) in JOBS.items():
        skills = np.append(honest, np.zeros(n_clickers))
        rows.append([name, *rates(skills, len(honest), gold, options, co.rater_stats)])
    print(markdown_table(["rater_stats", "clickers flagged", "honest flagged"], rows), end="\n\n")

    rows = []
    for name, (n_steady, n_falling, gold, options) in FALLS.items():
        skills = np.full((n_steady + n_falling, 8), 0.85)
        skills[n_steady:, 4:] = 0.6
        weekly = {"each": 100, **options}
        rows.append([name, *rates(skills, n_steady, gold, weekly, weekly_drift)])
    print(markdown_table(["drift", "falling flagged", "steady flagged"], rows), end="\n\n")

    rows, falling = [], np.full((1000, 8), 0.85)
    falling[900:, 4:] = 0.6
    for diagnose, skills, n_sound in [
        (co.rater_stats, np.append(EQUAL, np.zeros(100)), 2000),
        (weekly_drift, falling, 900),
    ]:
        for name, (gold, options) in PROMPTS.items():
            named, ignored = (
                rates(skills, n_sound, gold, options, diagnose, clustered_crowd, cluster)
                for cluster in ("prompt", None)
            )
            cells = (f"{a} ({b})" for a, b in zip(named, ignored, strict=True))
            rows.append([diagnose.__name__.removeprefix("weekly_"), name, *cells])
    print(markdown_table(["function", "job", "poor flagged", "sound flagged"], rows))


if __name__ == "__main__":
    main()
