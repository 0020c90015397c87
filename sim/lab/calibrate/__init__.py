"""Fits a scene's sizes, masses and materials to readings taken from a real toy."""
