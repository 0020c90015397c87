"""Measures piles, and estimates and compares their metrics."""
