"""Builds the pile, and reads what lies where in it."""
