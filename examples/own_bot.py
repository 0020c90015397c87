"""A bot of one's own plays Dreaming Dragon against `careful`, from both seats in turn."""

import argparse

import sim


def uncovered(table: sim.Table) -> sim.Pull:
    """Take the lizard with the least lying on it, and draw it slowly towards the middle of the back."""
    tried_in_vain: list[str] = table.state["resisted"]

    def risk(grip: sim.Grip) -> float:
        eggs = sum(piece.startswith("egg") for piece in grip.covered_by)
        return 3 * eggs + len(grip.covered_by) + 2 * grip.crowded + 5 * tried_in_vain.count(grip.piece)

    grip = min(table.grips(), key=risk)  # among equals the first, which is the handiest
    x, y, _ = grip.at_mm
    return sim.Pull(grip, speed_mm_s=45, first_mm=(-x / 2, -y / 2, 40))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scene", nargs="?", default="dreaming-dragon")
parser.add_argument("--games", type=int, default=6)
asked = parser.parse_args()

result = sim.autoplay(asked.scene, players=[uncovered, "bot:careful"], games=asked.games, swap_seats=True)
for game in result.to_dict()["games"]:
    tallies = (f"{seat['name']} {seat['lizards']} lizards, {seat['eggs']} eggs" for seat in game["players"])
    print(f"Seed {game['seed']}: {'; '.join(tallies)}. Won by {' and '.join(game['winners'])}.")
