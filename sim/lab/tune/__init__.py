"""Searches for the scene settings that meet some targets."""
