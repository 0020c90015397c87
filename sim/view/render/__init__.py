"""Draws the table and its pieces."""
