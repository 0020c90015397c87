"""Conan's physical table: its pieces, where they belong, and the moves that are played on it."""
