"""Rebuild the named assets, or all of them: python -m tools.art [names...]"""

from pathlib import Path

from tools.art import dragon, egg, jaw, lizard

ASSETS = Path(__file__).resolve().parents[2] / "assets"
MODELS = {"dragon": dragon.build, "lizard": lizard.build, "egg": egg.build, "jaw": jaw.build}

for name in __import__("sys").argv[1:] or MODELS:
    m = MODELS[name]()
    m.write(ASSETS, name)
    print(name, len(m.high.faces), len(m.light.faces), m.figures)
