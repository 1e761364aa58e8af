"""Whether a model can stand in for the raters, and how good any model can get."""

from coincide._judging.ceiling import HeldOutScore, NoiseCeiling, held_out_score, noise_ceiling
from coincide._judging.judges import judge_agreement
from coincide._judging.position import position_bias

__all__ = [
    "HeldOutScore",
    "NoiseCeiling",
    "held_out_score",
    "judge_agreement",
    "noise_ceiling",
    "position_bias",
]
