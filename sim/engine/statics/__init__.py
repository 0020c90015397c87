"""Limit analysis: whether any contact forces can hold a stack, and up to what tilt. It takes no time step."""
