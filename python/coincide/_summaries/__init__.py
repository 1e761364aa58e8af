"""Tallies: ratings reduced to what adds up across shards."""

from coincide._summaries.tally import Tally, tally_of

__all__ = ["Tally", "tally_of"]
