"""Environments for PettingZoo, and for Gymnasium, which this registers. They need the `learn` extra."""

from collections.abc import Callable
from typing import Any

from sim import registry

try:
    import gymnasium  # noqa: F401
    import pettingzoo  # noqa: F401
except ImportError as error:
    raise ImportError(
        'sim.envs needs the learn extra. In the project\'s folder, run: pip install ".[learn]"'
    ) from error

# Importing a game's `envs` module also registers its Gymnasium environments.
_FACTORIES: dict[str, Callable[..., Any]] = dict(registry.gathered("envs", "PETTINGZOO"))

__all__ = sorted(_FACTORIES)


def __getattr__(name: str) -> Callable[..., Any]:
    """Return the function of this name that makes a game's PettingZoo environment."""
    if name not in _FACTORIES:
        raise AttributeError(f"module 'sim.envs' has no attribute {name!r}")
    return _FACTORIES[name]


def __dir__() -> list[str]:
    return __all__
