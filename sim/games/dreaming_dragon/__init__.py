"""Dreaming Dragon: lift lizards off the sleeping dragon without dropping its eggs."""
