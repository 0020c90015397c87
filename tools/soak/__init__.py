"""Feeds real windows random mouse and key input for a long time, and reports what went wrong."""
