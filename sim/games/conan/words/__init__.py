"""The game in plain words, for someone who has never read its rulebook."""

from sim.games.conan.words.captions import label, name, prompt
from sim.games.conan.words.details import detail
from sim.games.conan.words.things import explain

__all__ = ["detail", "explain", "label", "name", "prompt"]
