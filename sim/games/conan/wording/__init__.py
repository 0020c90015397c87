"""The game in plain words, for someone who has never read its rulebook."""

from sim.games.conan.wording.captions import label, name, prompt
from sim.games.conan.wording.glossary import explain
from sim.games.conan.wording.options import detail

__all__ = ["detail", "explain", "label", "name", "prompt"]
