"""Simulated crowd jobs, as columns for `Ratings.from_long`."""

import numpy as np


def crowd(skills, *, each=200, per_item=5, shares=(0.2,) * 5, clicks=None, seed=0):
    """Raters give the true label with their skill's chance, and otherwise draw from the shares.

    Those of skill 0 draw from `clicks`, by default uniformly. `skills` has a row a rater and may
    have a column a period; `time` is the period, and `truth` the true label.
    """
    rng = np.random.default_rng(seed)
    skills = np.asarray(skills, float).reshape(len(skills), -1)
    n_raters, n_periods = skills.shape
    seats = n_raters - n_raters % per_item  # in each round, a shuffle of the raters fills the items
    rater = np.concatenate([rng.permutation(n_raters)[:seats] for _ in range(each * n_periods)])
    item, time = np.arange(len(rater)) // per_item, np.arange(len(rater)) // (seats * each)
    truth = rng.choice(len(shares), item[-1] + 1, p=shares)[item]
    skill = skills[rater, time]
    guesses = rng.choice(len(shares), len(item), p=shares)
    guesses = np.where(skill == 0, rng.choice(len(shares), len(item), p=clicks), guesses)
    label = np.where(rng.random(len(item)) < skill, truth, guesses)
    return {"item": item, "rater": rater, "label": label, "truth": truth, "time": time}


def clustered_crowd(skills, *, each=10, size=10, per_item=3, seed=0):
    """As `crowd`, with two labels and `each` prompts of `size` items a period.

    The skill is the chance to understand a prompt. A rater who does gets all its items right, and
    one who does not guesses at them all.
    """
    prompts = crowd(skills, each=each, per_item=per_item, seed=seed)
    rng = np.random.default_rng([seed, 1])
    skill = np.reshape(skills, (len(skills), -1))[prompts["rater"], prompts["time"]]
    understood = np.repeat(rng.random(len(skill)) < skill, size)
    prompt, rater, time = (np.repeat(prompts[name], size) for name in ("item", "rater", "time"))
    item = prompt * size + np.arange(len(prompt)) % size
    truth = rng.integers(2, size=item.max() + 1)[item]
    label = np.where(understood, truth, rng.integers(2, size=len(item)))
    columns = {"item": item, "rater": rater, "label": label, "truth": truth, "time": time}
    return columns | {"prompt": prompt}
