"""Runs many seeds with no screen, spread over processes."""
