"""The limits and defaults of the lab's counts. It imports nothing slow, since `--help` shows them."""

from sim.errors import InputError

MOST_JOBS = 100_000
DEFAULT_BEARINGS, MOST_BEARINGS = 8, 360


def require_count(flag: str, count: int, least: int = 1, most: int = MOST_JOBS) -> None:
    """Raise InputError unless a count is within its limits."""
    if not least <= count <= most:
        raise InputError(f"{flag} must be from {least} to {most:,}, not {count:,}.")
