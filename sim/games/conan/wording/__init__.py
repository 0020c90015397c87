"""The game in plain words, for someone who has never read its rulebook."""

from sim.games.conan.wording.captions import label, name, prompt
from sim.games.conan.wording.details import detail
from sim.games.conan.wording.glossary import explain

__all__ = ["detail", "explain", "label", "name", "prompt"]
