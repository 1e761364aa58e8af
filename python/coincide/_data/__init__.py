"""Encoded columns -> the labels of one question, on their scale."""
