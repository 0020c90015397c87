"""What a side may choose, and what is left to chance."""

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """The kinds of action. Each comment lists the fields of `ConanAction` that matter, besides `gems`."""

    AGGRESSIVE = "aggressive"  # actor
    CAUTIOUS = "cautious"  # actor
    MOVE = "move"  # actor, area, path, mp, wrecks
    TELEPORT = "teleport"  # actor, spell, area, path
    MELEE = "melee"  # actor, target; for a hero, card and second_card are the weapons
    RANGED = "ranged"  # actor, target; for a hero, card
    CAST = "cast"  # actor, spell, target
    OPEN = "open"  # actor, area
    PICK_UP = "pick up"  # actor, card
    GIVE = "give"  # actor, card, target
    TAKE = "take"  # actor, card, target
    DROP = "drop"  # actor, card
    TOSS = "toss"  # actor, card, area: throwing an object, not an attack
    BURN = "burn"  # actor, card, target
    POISON = "poison"  # actor, card: the weapon, second_card: the Elixir
    ACTIVATE = "activate"  # tile
    DREDGE = "dredge"  # tile; its gems are destroyed
    END_TURN = "end turn"
    # The rest answer a question.
    REROLL = "reroll"  # actor, die
    ACCEPT = "accept"  # actor
    GUARD = "guard"  # actor: the defender, card
    KEEP = "keep"  # actor, card
    CATCH = "catch"  # actor, card
    STRIKE = "strike"  # actor, target: Circular Strike or Attack from Beyond
    REINFORCE = "reinforce"  # actor: the model that returns, tile, area
    DECLINE = "decline"  # no Guard, leave the card, let it fall, or no more reinforcements


class ConanAction(NamedTuple):
    """One choice that a side can make. Its kind says which of the other fields matter."""

    kind: Kind
    actor: str | None = None
    target: str | None = None
    area: int | None = None
    card: str | None = None
    second_card: str | None = None
    spell: str | None = None
    tile: str | None = None
    die: int | None = None  # an index into the roll's dice
    gems: int = 0  # the whole cost
    mp: int = 0
    path: tuple[int, ...] = ()  # the areas entered, ending with `area`
    wrecks: tuple[tuple[int, int], ...] = ()  # the walls broken on the way

    @property
    def cards(self) -> tuple[str, ...]:
        """The cards that the action uses: none, one or two."""
        return tuple(card for card in (self.card, self.second_card) if card)


class PendingRoll(NamedTuple):
    """A chance event: these dice of `state.roll` must be thrown."""

    dice: tuple[int, ...]


class PendingDraw(NamedTuple):
    """A chance event: one of these cards comes out of a chest, each as likely as the others."""

    cards: tuple[str, ...]
