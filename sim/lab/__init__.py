"""Measures and tunes piles over many seeds, with no screen, on this machine or a cluster."""
