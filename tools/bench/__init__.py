"""The parts of tools/benchmark.py. Each is a function `measure_PART` that returns figures ready for JSON."""
