"""Round steps, for axes, bins and windows."""

import math


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, in either direction, that reaches `least`."""
    exponent = math.floor(math.log10(least))
    steps = (float(f"{multiple}e{exponent}") for multiple in (1, 2, 5, 10))
    return next(step for step in steps if step >= least)
