"""Measures and tunes piles over many seeds, with no screen, locally or on a cluster."""
