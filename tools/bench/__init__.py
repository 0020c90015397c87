"""The parts of tools/benchmark.py. Each has a `measure` function that returns figures ready for JSON."""
