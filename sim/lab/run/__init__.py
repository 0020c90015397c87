"""Runs a command's tasks on workers, and keeps their results in a study."""
