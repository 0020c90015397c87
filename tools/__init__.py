"""Scripts for developers: running, benchmarks, soak tests, and making the art and sounds."""
