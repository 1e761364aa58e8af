"""How often the 95% intervals hold the true value, on simulated ratings.

    python bench/coverage.py [items tails clusters raters compare bootstrap] [--samples N] [--cells]

Prints the tables of docs/intervals.md. Samples with an undefined estimate are not counted.
"""

import argparse
import math
import warnings
import zlib
from itertools import product
from typing import NamedTuple

import numpy as np

import coincide as co
from coverage_models import (
    Copying,
    Erring,
    LongTailed,
    Pool,
    Prompts,
    Scoring,
    expected_rare_events,
    long_columns,
    true_value,
    with_agreement,
    with_gaps,
)
from harness import markdown_table

ALPHA = "krippendorff_alpha"


class Family(NamedTuple):
    """A coefficient on a kind of data, to be tried at many sizes and levels of agreement."""

    name: str
    option: str | None
    labels: str | None
    kind: type = Copying
    gaps: float = 0.0

    def __str__(self):
        labels = f"{self.labels or 'continuous'}, {self.kind.__name__.lower()}"
        gaps = f", {self.gaps:.0%} gaps" if self.gaps else ""
        return (
            f"{self.name.removeprefix('krippendorff_')} {self.option or ''}".strip()
            + f"; {labels}{gaps}"
        )

    def model(self, agreement):
        return with_agreement(self.kind, self.labels, agreement)

    def estimate(self, rng, model, n_items, n_raters):
        wide = model.draw(rng, n_items, n_raters)
        wide = with_gaps(rng, wide, self.gaps) if self.gaps else wide
        scale = None if self.labels is None else range(5 if "5 " in self.labels else 2)
        ratings = co.Ratings.from_wide(wide, rows="items", categories=scale)
        return getattr(co, self.name)(
            ratings, **{"level" if self.name == ALPHA else "weights": self.option}
        )


SIZES, AGREEMENTS = (20, 50, 200, 5000), (0.2, 0.6, 0.8, 0.95)
FAMILIES = {  # and the numbers of raters to try
    Family(ALPHA, "nominal", "50/50"): (2, 3, 10),
    Family(ALPHA, "nominal", "80/20"): (2, 5),
    Family(ALPHA, "nominal", "95/5"): (2, 3, 10),
    Family(ALPHA, "nominal", "95/5", Erring): (2, 5, 10),
    Family(ALPHA, "nominal", "5 skewed", gaps=0.3): (3, 10),
    Family(ALPHA, "ordinal", "5 skewed", Scoring): (3,),
    Family(ALPHA, "interval", "5 even"): (2, 5),
    Family(ALPHA, "interval", None, Scoring): (2, 5),
    Family("cohen_kappa", None, "80/20"): (2,),
    Family("cohen_kappa", "quadratic", "5 even", Scoring): (2,),
    Family("fleiss_kappa", None, "5 even", gaps=0.3): (3,),
    Family("conger_kappa", "linear", "5 skewed", Scoring): (3,),
    Family("gwet_ac", None, "80/20", gaps=0.3): (3,),
    Family("percent_agreement", None, "50/50"): (2,),
}


def rates(design, n_samples, trial):
    """The percentage of samples in which each of `trial(rng)`'s checks holds."""
    rng = np.random.default_rng(zlib.crc32(repr(design).encode()))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", co.UndefinedAgreementWarning)
        outcomes = [outcome for _ in range(n_samples) if (outcome := trial(rng)) is not None]
    return 100 * np.mean(outcomes, axis=0)


def holds(truth, estimate, *intervals):
    return None if math.isnan(estimate.value) else [i.low <= truth <= i.high for i in intervals]


def over_items(family, agreement, n_items, n_raters, n_samples):
    """The coverage of the default and of the t interval."""
    model = family.model(agreement)
    truth = true_value(family.name, family.option, model)

    def trial(rng):
        e = family.estimate(rng, model, n_items, n_raters)
        return holds(truth, e, e.confidence_interval(), e.confidence_interval(method="t"))

    return rates((str(family), agreement, n_items, n_raters), n_samples, trial)


def with_long_tails(model, n_items, n_raters, n_samples):
    """The coverage of interval alpha's default and t intervals."""

    def trial(rng):
        ratings = co.Ratings.from_wide(model.draw(rng, n_items, n_raters), rows="items")
        e = co.krippendorff_alpha(ratings, "interval")
        return holds(
            model.correlation, e, e.confidence_interval(), e.confidence_interval(method="t")
        )

    return rates((model, n_items, n_raters), n_samples, trial)


def by_bootstrap(family, agreement, n_items, n_raters, n_samples):
    """The coverage of the default and of the BCa bootstrap, and how often they are the same."""
    model = family.model(agreement)
    truth = true_value(family.name, family.option, model)

    def trial(rng):
        e = family.estimate(rng, model, n_items, n_raters)
        auto = e.bootstrap(999, rng=rng)
        bca = auto if auto.method == "bca" else e.bootstrap(999, method="bca", rng=rng)
        return (held := holds(truth, e, auto, bca)) and [*held, auto is bca]

    return rates((str(family), agreement, n_items, n_raters), n_samples, trial)


def clustered_alpha(rng, model, clusters, shared, named=True):
    columns = long_columns(model.draw(rng, len(clusters), 3, **shared), clusters=clusters)
    ratings = co.Ratings.from_long(columns, cluster="cluster" if named else None)
    return co.krippendorff_alpha(ratings, "nominal")


def over_clusters(prompts, model, n_samples):
    """The coverage with `cluster=` and without."""

    def trial(rng):
        drawn = prompts.draw(rng, model)
        named, ignored = (clustered_alpha(rng, model, *drawn, named) for named in (True, False))
        return holds(
            model.agreement, named, named.confidence_interval(), ignored.confidence_interval()
        )

    return rates((prompts, model), n_samples, trial)


def over_raters(pool, n_items, n_samples):
    """The coverage of over="both" and "items" on new items, and of "raters" on the same ones."""

    def trial(rng):
        new, same = (
            co.krippendorff_alpha(
                co.Ratings.from_long(pool.draw(rng, n_items, same_items=same_items)),
                "interval" if pool.skills == "offsets" else "nominal",
            )
            for same_items in (False, True)
        )
        intervals = new.confidence_interval(over="both"), new.confidence_interval()
        return holds(pool.AGREEMENT, new, *intervals, same.confidence_interval(over="raters"))

    return rates((pool, n_items), n_samples, trial)


def false_positives(design, model, n_items, n_samples):
    """How often `compare` finds a difference, at p < 0.05, where there is none."""

    def alpha(wide):
        return co.krippendorff_alpha(
            co.Ratings.from_wide(wide, rows="items"), "nominal" if model.labels else "interval"
        )

    def trial(rng):
        if design == "paired, clusters of 5":
            drawn = Prompts(n_items // 5, 5, "label too").draw(rng, model)
            a, b = (clustered_alpha(rng, model, *drawn) for _ in range(2))
        elif design == "independent":
            a, b = alpha(model.draw(rng, n_items, 3)), alpha(model.draw(rng, 2 * n_items, 2))
        else:
            wide = model.draw(rng, n_items, 6)
            a, b = alpha(wide[:, :3]), alpha(wide[:, 3:] if design == "paired" else wide[:, 1:4])
        pvalue = co.compare(a, b, paired=design != "independent").pvalue
        return None if math.isnan(pvalue) else [pvalue < 0.05]

    return rates((design, model, n_items), n_samples, trial)[0]


def span(values):
    return f"{min(values):.1f} to {max(values):.1f}" if len(values) else ""


def items_table(n_samples, show_cells):
    rows = []
    for family, rater_counts in FAMILIES.items():
        cells = []
        for agreement, n_items, n_raters in product(AGREEMENTS, SIZES, rater_counts):
            default, t = over_items(family, agreement, n_items, n_raters, n_samples)
            per_item = max(2, round(n_raters * (1 - family.gaps)))
            capped = expected_rare_events(family.model(agreement), n_items, per_item) >= 5
            cells.append((default, t, capped))
            if show_cells:
                design = (
                    f"{family}; {agreement}, {n_items} x {n_raters}{'' if capped else ', sparse'}"
                )
                print(f"{design}: {default:.1f}, t {t:.1f}", flush=True)
        default, t, capped = map(np.array, zip(*cells, strict=True))
        outside = f"{np.sum(default < 93)}, {np.sum(default[capped] > 98)}"
        raters = ", ".join(map(str, rater_counts))
        rows.append(
            [
                family,
                raters,
                len(cells),
                span(default[capped]),
                span(default[~capped]),
                outside,
                span(t),
            ]
        )
    header = ["coefficient; labels", "raters", "cells", "default", "default, sparse cells"]
    return markdown_table([*header, "under 93, over 98", "t"], rows)


def tails_table(n_samples, _):
    kinds = [
        ("lognormal", 0.6),
        ("lognormal", 1.1),
        ("lognormal parts", 1.1),
        ("lognormal truth", 1.1),
    ]
    sizes, rows = (20, 50, 200, 2000), []
    for kind in kinds:
        found = np.array(
            [
                [with_long_tails(LongTailed(*kind, a), n, m, n_samples) for n in sizes]
                for a, m in product((0.2, 0.6, 0.9), (2, 5))
            ]
        )
        rows.append([*kind, *map(span, found[..., 0].T), span(found[..., 1].ravel())])
    return markdown_table(["scores", "spread", *(f"{n:,} items" for n in sizes), "t"], rows)


def clusters_table(n_samples, _):
    shapes = [(5, 20, False), (10, 10, False), (30, 5, False), (30, 10, True), (200, 5, False)]
    rows = []
    for sharing, model in product(
        ("nothing", "difficulty", "label too"), (Copying("50/50", 0.5), Copying("80/20", 0.8))
    ):
        found = [
            over_clusters(Prompts(n, size, sharing, uneven), model, n_samples)
            for n, size, uneven in shapes
        ]
        rows.append(
            [sharing, *model, *(f"{named:.1f} ({ignored:.0f})" for named, ignored in found)]
        )
    columns = [f"{n} x {size}{', uneven' * uneven}" for n, size, uneven in shapes]
    return markdown_table(["items share", "labels", "alpha", *columns], rows)


def raters_table(n_samples, _):
    shapes = [
        (40, 2, 5000),
        (40, 3, 5000),
        (40, 5, 5000),
        (40, 3, 200),
        (15, 3, 1000),
        (10, 2, 1000),
        (10, 10, 200),
        (200, 3, 2000),
    ]
    rows = []
    for n_raters, per_item, n_items in shapes:
        pools = [
            Pool(skills, n_raters, per_item, n_raters == 200)
            for skills in ("equal", "unequal", "spammers", "offsets")
        ]
        found = [over_raters(pool, n_items, n_samples) for pool in pools]
        cells = [f"{both:.1f}, {raters:.1f} ({items:.0f})" for both, items, raters in found]
        rows.append([f"{n_raters}{', uneven' * pools[0].uneven}", per_item, f"{n_items:,}", *cells])
    return markdown_table(["raters", "labels an item", "items", *(p.skills for p in pools)], rows)


def compare_table(n_samples, _):
    models = [Copying("50/50", 0.5), Copying("80/20", 0.8), Scoring(None, 0.7)]
    designs = ["independent", "paired", "paired, 2 of 3 raters shared", "paired, clusters of 5"]
    sizes, rows = (30, 100, 1000), []
    for design, model in product(designs, models):
        if model.labels or "clusters" not in design:
            found = [f"{false_positives(design, model, n, n_samples):.1f}" for n in sizes]
            rows.append([design, model.labels or "continuous", model[1], *found])
    lognormal = LongTailed("lognormal", 1.1, 0.7)
    for design in designs[:2]:
        found = [f"{false_positives(design, lognormal, n, n_samples):.1f}" for n in sizes]
        rows.append([design, "lognormal", lognormal.correlation, *found])
    return markdown_table(["design", "labels", "alpha", *(f"{n:,} items" for n in sizes)], rows)


def bootstrap_table(n_samples, _):
    designs = [
        (Family(ALPHA, "nominal", "50/50"), 0.9, 2),
        (Family(ALPHA, "nominal", "50/50"), 0.5, 3),
        (Family(ALPHA, "nominal", "95/5"), 0.2, 2),
        (Family(ALPHA, "nominal", "95/5"), 0.6, 5),
        (Family(ALPHA, "interval", None, Scoring), 0.8, 3),
    ]
    sizes, rows = (30, 100, 300, 1000), []
    for family, agreement, n_raters in designs:
        found = [by_bootstrap(family, agreement, n, n_raters, n_samples) for n in sizes]
        cells = [f"{auto:.1f} ({bca:.1f}), {share:.0f}%" for auto, bca, share in found]
        rows.append([family, agreement, n_raters, *cells])
    return markdown_table(
        ["coefficient; labels", "alpha", "raters", *(f"{n:,} items" for n in sizes)], rows
    )


TABLES = {
    "items": items_table,
    "tails": tails_table,
    "clusters": clusters_table,
    "raters": raters_table,
    "compare": compare_table,
    "bootstrap": bootstrap_table,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    parser.add_argument("--samples", type=int, default=2000, help="for each cell")
    parser.add_argument("--cells", action="store_true", help="list the cells behind `items` too")
    options = parser.parse_args()
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"unknown tables: {', '.join(sorted(unknown))}")
    co.set_num_threads(1)
    for name in options.tables or TABLES:
        print(f"{name}\n\n{TABLES[name](options.samples, options.cells)}\n", flush=True)


if __name__ == "__main__":
    main()
