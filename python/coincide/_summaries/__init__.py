"""Ratings reduced to what adds up across shards."""
