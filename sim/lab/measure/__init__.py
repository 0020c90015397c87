"""Measures piles, and estimates their metrics."""
