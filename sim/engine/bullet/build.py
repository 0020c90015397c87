"""Names the build of PyBullet that is installed."""

from pathlib import Path

from sim.engine.bullet.client import pybullet


def describe_build() -> str:
    """Return the version and size of this build of PyBullet."""
    return f"Bullet API {pybullet.getAPIVersion()} ({Path(pybullet.__file__).stat().st_size} bytes)"
