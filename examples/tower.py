"""Towers of more and more cubes are tilted until they fall, and plotted beside what statics predicts."""

import argparse
import math

from matplotlib.figure import Figure

import sim

SIDE_MM = 20


def tower(cubes: int) -> sim.Scene:
    """Return a sandbox with one tower, on a table that grips well enough for it to tip before it slides."""
    pieces = [
        {
            "name": f"cube {level + 1}",
            "box_mm": [SIDE_MM] * 3,
            "position_mm": [0, 0, SIDE_MM * (level + 0.5)],
            "material": "table",
        }
        for level in range(cubes)
    ]
    return sim.load_scene("toy-blocks", overrides={"pieces": pieces, "materials.table.friction": 1.0})


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--tallest", type=int, default=8)
parser.add_argument("--out", default="tower.png")
asked = parser.parse_args()

heights = range(2, asked.tallest + 1)
predicted = [math.degrees(math.atan(1 / cubes)) for cubes in heights]
measured = []
for cubes, by_statics in zip(heights, predicted, strict=True):
    piles = sim.stability(tower(cubes), piles=3, bearings=4, metrics=["tilt_deg"], workers=1).rows
    measured.append(sum(pile["tilt_deg"] for pile in piles) / len(piles))
    with sim.Table(tower(cubes)) as table:
        load_n = sum(contact.force_n[2] for contact in table.contacts() if contact.b == "table")
    held = f"{measured[-1]:.1f} degrees; statics says {by_statics:.1f}"
    print(f"{cubes} cubes weigh {load_n:.3f} N and hold {held}")

figure = Figure(layout="constrained")
axes = figure.subplots()
axes.plot(heights, predicted, label="Statics")
axes.plot(heights, measured, "o", label="Measured")
axes.set(xlabel="Cubes", ylabel="Tilt held (degrees)", xticks=heights, ylim=0)
axes.legend()
figure.savefig(asked.out)
print(f"Wrote {asked.out}")
