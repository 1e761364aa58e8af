"""Write reviews.csv: simulated sentiment labels on 600 product reviews, over eight weeks.

Four of 24 raters label each review. One answers at random, and one gets careless halfway.
Every tenth review is an easy control with a known answer.
"""

import csv
import datetime
import random
import sys
from pathlib import Path

LABELS = ["positive", "neutral", "negative"]
SHARES = [0.5, 0.2, 0.3]
SLIPS = {"positive": [0, 4, 1], "neutral": [1, 0, 1], "negative": [1, 3, 0]}  # by true label
RATERS = [f"rater-{number:02}" for number in range(1, 25)]
CLICKER, TIRING = "rater-17", "rater-04"
N_REVIEWS = 600
START, SPAN = datetime.datetime(2025, 3, 3, 9), datetime.timedelta(days=55)


def rows(rng):
    for review in range(N_REVIEWS):
        (truth,) = rng.choices(LABELS, SHARES)
        is_control = review % 10 == 0
        # Raters with a low number label more, and the one who answers at random less.
        turns = {r: rng.random() * (1 + i / 25 + (r == CLICKER)) for i, r in enumerate(RATERS)}
        for rater in sorted(RATERS, key=turns.get)[:4]:
            slip = 0.01 if is_control else 0.045
            if rater == TIRING and review >= N_REVIEWS / 2:
                slip = 0.5
            label = rng.choices(LABELS, SLIPS[truth])[0] if rng.random() < slip else truth
            if rater == CLICKER:
                label = rng.choice(LABELS)
            time = START + SPAN * review / N_REVIEWS + datetime.timedelta(hours=rng.random())
            gold = truth if is_control else ""
            yield f"review-{review + 1:03}", rater, label, gold, f"{time:%Y-%m-%d %H:%M}"


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("reviews.csv")
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["item", "annotator", "label", "gold", "submitted_at"])
        writer.writerows(rows(random.Random(1)))
