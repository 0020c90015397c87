"""What each model, tile, card, spell and area is."""

from sim.games.conan.rules import Kind, Rules, State, attacking, conditions, moving, river
from sim.games.conan.rules.roster import plural
from sim.games.conan.schema import EVENT
from sim.games.conan.wording.captions import dice_words, name

SKILLS = {
    "ambidextrous": ("Ambidextrous", "attacks with two light weapons at once"),
    "attack-from-beyond": ("Attack from Beyond", "strikes once more on dying"),
    "blocking": ("Blocking", "enemies cannot leave its area unless Evasive"),
    "circular-strike": ("Circular Strike", "a kill with a heavy weapon sweeps on into the next enemy"),
    "climb": ("Climb", "crosses the boulders"),
    "concentration": ("Concentration", "a crowd of enemies takes nothing off rolls"),
    "evasive": ("Evasive", "enemies neither slow nor block it"),
    "jinx": ("Jinx", "enemies in the same area get no rerolls"),
    "spell-caster": ("Spell Caster", "may cast spells"),
    "untouchable": ("Untouchable", "+1 defence against ranged attacks"),
    "wall-wrecker": ("Wall Wrecker", "breaks through the walls of wooden huts"),
}
_SPECIALS = {
    "javelin": "Thrown at the Dragon, it ignores the armour and is used up.",
    "fetish": "Burn it in the Dragon's area for 1 gem, and the Dragon's tile goes to the end of the River.",
    "elixir": "Smear it on a weapon for 1 gem: that weapon's next wound on the Dragon adds a poison token.",
}
_SPELLS = {
    "teleportation": "The caster jumps from area to area, through hut walls and past enemies.",
    "withering": "An enemy in sight takes the roll of {dice} as damage. Neither armour nor guarding helps.",
    "eel-skin": "Until this turn ends, enemies neither slow nor block a friend in sight.",
    "sets-bite": "Attacks an enemy in sight with {dice}, and tires 1 of its gems, hit or miss.",
    "magical-dizziness": "An enemy caster in sight pays 1 more gem for each spell in their next turn.",
}


def explain(rules: Rules, state: State, thing: str | int) -> str:
    """Describe a model, tile, card or spell by its id, or an area by its number, in a few lines.

    The text is empty for anything else.
    """
    if isinstance(thing, int) or thing.isdecimal():
        thing = int(thing)
        lines = _area(rules, state, thing) if thing in rules.areas else []
    elif rules.is_hero(thing):
        lines = _hero(rules, state, thing)
    elif thing in rules.profiles:
        lines = _unit(rules, state, thing)
    elif thing in rules.units or thing == EVENT:
        lines = _tile(rules, state, thing)
    elif thing in rules.cards:
        lines = [about_card(rules, thing), "It is poisoned." * (thing in state.poisoned)]
    else:
        lines = [about_spell(rules, thing)] if thing in rules.spells else []
    title = name(rules, thing)
    return "\n".join(filter(None, [title[:1].upper() + title[1:], *lines])) if lines else ""


def about_card(rules: Rules, key: str) -> str:
    """Describe an equipment card's dice, special use and load."""
    card = rules.cards[key]
    uses = [
        (card.melee, "Adds {} in melee."),
        (card.ranged, "Adds {} when thrown." if card.thrown else "Adds {} to a ranged attack."),
        (card.guard, "Adds {} to a guard." if card.shield else "Adds {} to a guard in melee."),
        (card.armour, "Rolls {} against each attack, for free."),
    ]
    lines = [text.format(dice_words(dice)) for dice, text in uses if dice]
    return " ".join(
        filter(None, [*lines, _SPECIALS.get(card.special or ""), f"Its load is {card.encumbrance}."])
    )


def about_spell(rules: Rules, key: str) -> str:
    """Describe a spell's effect, cost and limit."""
    spell = rules.spells[key]
    cost = plural(spell.cost, "gem") + " a step" * (key == "teleportation")
    limit = "" if spell.limit is None else f", and takes at most {spell.limit} in a turn"
    return f"{_SPELLS[key].format(dice=dice_words(spell.dice))} Costs {cost}{limit}."


def _traits(rules: Rules, state: State, model: str) -> list[str]:
    now, profile, lines = state.model(model), rules.profiles[model], []
    for skill in filter(SKILLS.__contains__, profile.skills):
        off = "" if conditions.has_skill(rules, state, model, skill) else " (off: too much load)"
        lines.append(f"{SKILLS[skill][0]}{off}: {SKILLS[skill][1]}.")
    if profile.spells:
        lines.append(f"Spells: {', '.join(name(rules, spell) for spell in profile.spells)}.")
    return [
        *lines,
        "Eel Skin: enemies neither slow nor block it this turn." * now.eel_skin,
        "Dizzy: each spell costs 1 more gem." * bool(now.dizzied_by),
    ]


def _hero(rules: Rules, state: State, key: str) -> list[str]:
    sheet, hero = rules.scene.heroes[key], state.hero(key)
    if not state.model(key).life:
        return ["Dead."]
    boxes = {"melee": sheet.melee, "ranged": sheet.ranged, "manipulation": sheet.manipulation}
    used = hero.gems.exerted
    carried = ", ".join(name(rules, card) for card in state.held_by(key)) or "nothing"
    return [
        f"Life {hero.gems.alive} of {sheet.gems} gems: {hero.gems.reserve} to spend, "
        f"{hero.gems.fatigue} in Fatigue." + (f" {hero.stance.title()}." if hero.stance else ""),
        *(
            f"{title.title()}: {dice_words(box.die)} a gem; {used.get(title, 0)} of {box.limit} used."
            for title, box in boxes.items()
        ),
        f"Guard: {dice_words(sheet.guard)} a gem.",
        f"Move: {moving.base_mp(rules, state, key)} free MP, then 1 a gem, up to {sheet.move_limit}.",
        f"Carries {carried} (load {conditions.load(rules, state, key)} of {sheet.max_load}).",
        *_traits(rules, state, key),
    ]


def _stats(rules: Rules, state: State, unit: str) -> list[str]:
    tile = rules.tile_of(unit)
    lines = [f"Armour {tile.armour}, {tile.movement} MP."]
    for kind, printed in ((Kind.MELEE, tile.melee), (Kind.RANGED, tile.ranged)):
        if printed:
            lines.append(
                f"{kind.title()} attack: {dice_words(attacking.unit_dice(rules, state, unit, kind))}."
            )
    if unit == rules.dragon:
        turns = ", ".join(map(str, rules.scenario.poison_shed_on))
        sheds = f"; one wears off in rounds {turns}" if turns else ""
        lines.append(f"{plural(state.poison, 'poison token')}, each taking a red die from its attack{sheds}.")
        lines.append(f"The heroes must kill it by the end of round {rules.scenario.last_turn}.")
    return lines + _traits(rules, state, unit)


def _unit(rules: Rules, state: State, unit: str) -> list[str]:
    life, profile = state.model(unit).life, rules.profiles[unit]
    condition = f"Life {life} of {profile.life}." if life else "Dead."
    return [condition, *_stats(rules, state, unit), _place(state, profile.tile or "")]


def _place(state: State, tile: str) -> str:
    if tile not in state.river:
        return "Its tile has been dredged, and cannot return."
    down = ", face down" * (tile in state.face_down)
    return f"Its tile is in the River{down}, and costs {plural(river.cost(state, tile), 'gem')} to activate."


def _tile(rules: Rules, state: State, tile: str) -> list[str]:
    if tile == EVENT:
        points = plural(rules.scene.overlord.reinforcement_points, "point")
        areas = " or ".join(name(rules, area) for area in rules.scene.setup.reinforcements) or "no area"
        return [f"Brings back dead Picts worth {points}, in {areas}.", _place(state, tile)]
    units, price = rules.units[tile], rules.scene.tiles[tile].reinforcement_cost
    return [
        f"{sum(state.model(unit).life > 0 for unit in units)} of {len(units)} alive.",
        *_stats(rules, state, units[0]),
        f"Each returns for {plural(price, 'reinforcement point')}." if price else "",
        _place(state, tile),
    ]


def _area(rules: Rules, state: State, number: int) -> list[str]:
    area, scenario = rules.areas[number], rules.scenario
    lying = ", ".join(name(rules, card) for card in state.held_by(number))
    seen = ", ".join(str(other) for other in conditions.in_sight(rules, state, number) if other != number)
    return [
        f"{conditions.places_free(rules, state, number)} of {area.capacity} places free."
        + " The Dragon cannot stop here." * (not area.dragon_spot),
        f"Sees areas {seen}." if seen else "Sees no other area.",
        f"Its flap takes {scenario.flap_mp} more MP, in or out." * area.is_hut,
        f"The boulders take Climb and {scenario.boulder_mp} more MP." * bool(area.boulders),
        f"A chest: opening it takes {plural(scenario.chest_difficulty, 'success')}."
        * (number in state.chests),
        f"On the ground: {lying}." * bool(lying),
        "Reinforcements arrive here." * (number in rules.scene.setup.reinforcements),
    ]
