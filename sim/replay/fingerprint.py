"""Names the build, so that a difference between builds is not taken for a fault."""

import hashlib
import platform
from functools import cache
from importlib import metadata
from pathlib import Path

from sim.engine.bullet.build import describe_build

_PACKAGE = Path(__file__).parents[1]
_DECIDE_NO_RESULT = {"view", "cli"}


@cache
def build_fingerprint() -> str:
    """Return the version and build as text. Two runs are promised to agree only where this does."""
    return (
        f"dragon-tabletop {metadata.version('dragon-tabletop')} ({source_digest(_PACKAGE)}), "
        f"{describe_build()}, numpy {metadata.version('numpy')}, {platform.system()} {platform.machine()}"
    )


def source_digest(package: Path) -> str:
    """Return a digest of all the code in a package but its views and its command line."""
    sources = sorted(path.relative_to(package).with_suffix("").parts for path in package.rglob("*.py"))
    digest = hashlib.sha256()
    for parts in filter(_DECIDE_NO_RESULT.isdisjoint, sources):
        # As text, so that a checkout's line endings do not count.
        digest.update(package.joinpath(*parts).with_suffix(".py").read_text(encoding="utf-8").encode())
    return digest.hexdigest()[:8]
