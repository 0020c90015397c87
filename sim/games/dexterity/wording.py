"""Plain words for every outcome."""

from sim.games.dreaming_dragon.rules import IDLE_ROUNDS, Attempt, Ending, Seat, State

UNLOADED = "No egg is riding now."


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 egg" or "3 eggs"."""
    return f"{number} {noun}" + "s" * (number != 1)


def _some(number: int, noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}" if number == 1 else counted(number, noun)


def _counts(number: int) -> str:
    return "counts" if number == 1 else "count"


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def missed(tries_left: int) -> str:
    """Return the message for a closing of the jaws that gripped no lizard."""
    return f"The jaws closed on no lizard. {'One try' if tries_left == 1 else f'{tries_left} tries'} left."


def fell(eggs: int, lizards: int) -> str:
    """Return the message that so many eggs and lizards have fallen."""
    what = _listed([_some(number, noun) for number, noun in ((eggs, "egg"), (lizards, "lizard")) if number])
    return f"Oh no! {what.capitalize()} fell, which ends the turn."


def riding(eggs: int, seconds_left: int | None) -> str:
    """Return the warning that eggs are coming up with the pincher. There is a count once they hang clear."""
    subject, it = ("An egg is", "it") if eggs == 1 else (f"{eggs} eggs are", "them")
    if seconds_left is None:
        return f"{subject} riding up! Lower the pincher, or ease the lizard out from under {it}."
    cost = _some(eggs, "point")
    return f"{subject} riding up! Lower {it} onto the pile within {seconds_left} s, or lose {cost}."


def carried_off(eggs: int, lizards: int) -> str:
    """Return the message that so many eggs have been taken away in a load with so many lizards."""
    company = f" with {_some(lizards, 'lizard')}" * bool(lizards)
    return f"{_some(eggs, 'egg').capitalize()} came away{company}, and {_counts(eggs)} as dropped."


def removed(lizards: int, fallen_eggs: int) -> str:
    """Return the message that so many lizards have been lifted clear, after so many eggs have fallen."""
    if fallen_eggs:
        taken = f"{_some(lizards, 'lizard').capitalize()} came away"
        return f"{taken}, but {_some(fallen_eggs, 'egg')} fell and {_counts(fallen_eggs)} against it."
    return "Got it!" if lizards == 1 else f"{lizards} lizards hooked together!"


def outcome(name: str, attempt: Attempt, eggs_near: int = 0) -> str:
    """Return the sentence that sums up a player's turn. A safe lift may name the eggs near it."""
    deeds = []
    if attempt.removed:
        feat = f" from beside {_some(eggs_near, 'egg')}" if eggs_near and not attempt.fallen_eggs else ""
        deeds.append(f"took {_some(len(attempt.removed), 'lizard')}{feat}")
    if attempt.fallen_eggs:
        deeds.append(f"dropped {_some(len(attempt.fallen_eggs), 'egg')}")
    if attempt.fallen_lizards:
        deeds.append(f"knocked {_some(len(attempt.fallen_lizards), 'lizard')} off, into the box")
    if deeds:
        return f"{name} {_listed(deeds)}."
    return {
        Ending.LET_GO: f"{name} let go of the lizard, which ends the turn.",
        Ending.SLIPPED: f"The lizard slipped out of {name}’s pincher.",
    }.get(attempt.ending, f"{name} closed the pincher three times and gripped no lizard.")


def strayed(on_the_table: int, outside: int) -> str:
    """Return why eggs must be laid again: so many fell to the table, and so many lie outside the line."""
    places = ((on_the_table, "on the table"), (outside, "outside the dotted line"))
    what = _listed([f"{_some(eggs, 'egg')} ended up {place}" for eggs, place in places if eggs])
    return f"{what.capitalize()}, and will wait for another go."


def laid(before: State, after: State, strays: str) -> str:
    """Return the message for what came of a try at laying the eggs. `strays` is from `strayed`, or empty."""
    assert before.laying, "eggs were being laid"
    boxed = before.eggs_left + before.lizards_left - after.eggs_left - after.lizards_left
    note = f"{counted(boxed, 'piece')} would not stay on, and went to the box. " * bool(boxed)
    if not after.laying:
        return f"{note}The eggs are laid. {after.seats[after.mover].name} starts."
    if strays:
        return f"{note}{strays} No harm done."
    stays = len(after.laying.waiting) < len(before.laying.waiting)
    return note + ("It stays." if stays else "No egg was set on the dragon. Have another go.")


def arithmetic(seat: Seat) -> str:
    """Return a seat's score as a sum, such as "5 lizards − 1 egg = 4"."""
    sum_ = f"{counted(len(seat.lizards), 'lizard')} − {counted(len(seat.eggs), 'egg')} = {seat.score}"
    return sum_ + (" (never below 0)" if len(seat.eggs) > len(seat.lizards) else "")


def verdict(state: State) -> str:
    """Return the announcement of who has won, or of a lone player's score."""
    names = [seat.name for seat in state.winners]
    if len(state.seats) == 1:
        return f"{names[0]} scored {state.seats[0].score}."
    return f"{names[0]} wins!" if len(names) == 1 else f"{_listed(names)} share the win!"


def why_over(state: State) -> str:
    """Return the sentence that says why the game has ended."""
    if state.stalled:
        return f"Nothing came off for {IDLE_ROUNDS} rounds, so the last lizards went to the box."
    return "The last lizard is off the dragon."
