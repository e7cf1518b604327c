"""Scores for anything that has `encode(texts)`."""
