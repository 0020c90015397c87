"""Draws what lies over the table: roofs, marks, lit areas and the commentary."""
