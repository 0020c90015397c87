"""Says what the pointer is on."""

from sim.engine.geometry import Array
from sim.games.conan import wording
from sim.games.conan.rules import Rules, State
from sim.games.conan.table import floor_plan
from sim.games.conan.table import pieces as kinds
from sim.games.conan.table.pieces import key_of

_ZONES = {
    "reserve": "Reserve\nGems that can be spent now.",
    "fatigue": "Fatigue\nSpent gems. Some come back to the Reserve at the start of each turn.",
    "wounds": "Lost gems\nEach wound takes a gem for good, and a hero with none left is dead.",
    "recovery": "Recovery\nSo many of the Overlord's gems come back from Fatigue each turn.",
}
_POISON = (
    "Poison\nEach token on the second Dragon tile takes a die from the Dragon's attack. "
    "One wears off whenever the turn token reaches a token on the track."
)
_BOX = "\nGems spent on this lie here until the turn ends, and then go to Fatigue."


def explanation(rules: Rules, state: State, piece: str | None, spot: Array | None) -> str:
    """Return a tooltip's text for a piece, or else for what is printed at a spot on the table."""
    kind, key = (piece.partition(":")[0], key_of(piece)) if piece else ("", "")
    if kind in (kinds.MODEL, kinds.TILE, kinds.ITEM, kinds.CHEST):
        return wording.explain(rules, state, rules.dragon if key == kinds.SECOND_DRAGON else key)
    if key.startswith(kinds.POISON) and kind == kinds.TOKEN:
        return _POISON
    if spot is None:
        return ""
    x, y = spot[:2]
    if floor_plan.TRACK.holds(x, y):
        return (
            f"The turn track\nThe heroes must kill the Dragon by the end of turn {rules.scenario.last_turn}."
        )
    for owner in (*rules.heroes, floor_plan.OVERLORD):
        for name, zone in floor_plan.zones(rules.scene, owner).items():
            if zone.holds(x, y):
                thing = owner if name in ("portrait", "items") else name
                return _ZONES.get(name) or wording.explain(rules, state, thing) or name.capitalize() + _BOX
    area = rules.scene.board.area_at(x, y)
    return wording.explain(rules, state, area) if area else ""
