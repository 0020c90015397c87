"""Writes a lab command's result as one HTML page that needs no other file and no network."""
