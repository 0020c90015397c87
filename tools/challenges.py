"""Remakes the challenges' proofs, or measures how hard the challenges are.

    python -m tools.challenges [KEY ...]             remake the proofs, of all challenges or of these
    python -m tools.challenges --games 8 [KEY ...]   print each bot's scores in 8 games that prove nothing

A proof keeps its pile for as long as its scene and seed are unchanged and the pile is firm, so that
players' best scores keep their meaning. A proof is replaced only by a game that reaches par.
"""

import argparse
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from sim.core.definition import start_game
from sim.core.players import seat_players
from sim.engine.layout import Snapshot
from sim.errors import RecordingError
from sim.files.writing import written_atomically
from sim.games.dexterity.definition import SEATING, dexterity
from sim.games.dexterity.pile import Rebuilder
from sim.replay.recording import open_checkpoints
from sim.scene.load import vary
from sim.session.headless import ONLOOKER, play_out
from sim.session.ladder import Challenge, ladder

_TRIES = 24
_MEASURED = ("careless", "careful")
_FRICTION_MARGIN = 0.9


def tremor_seeds(challenge: Challenge) -> range:
    """Return the seeds for the bots' games on a challenge's pile. They show which seed dealt the pile."""
    return range(1000 * challenge.seed, 1000 * (challenge.seed + 1))


def is_firm(challenge: Challenge, pile: Snapshot) -> bool:
    """Say whether a pile stands, even with less friction, and so will stand on any processor."""
    scene = challenge.scene()
    less = {
        f"materials.{name}.friction": _FRICTION_MARGIN * material.friction
        for name, material in scene.materials.items()
    }
    arenas = (dexterity(start_game(each, challenge.seed)).arena for each in (scene, vary(scene, less)))
    return all(Rebuilder(arena).stands(pile) for arena in arenas)


def pile_of(challenge: Challenge) -> Snapshot:
    """Return a challenge's pile: its proof's if that still serves, or else the one that its seed deals."""
    scene = challenge.scene()
    with suppress(RecordingError):
        proof = open_checkpoints(challenge.proof)
        pile = proof.history[0].pieces
        if proof.scene == scene and proof.seed in tremor_seeds(challenge) and is_firm(challenge, pile):
            return pile
    return start_game(scene, challenge.seed).set_up(ONLOOKER).pieces


def score_of(challenge: Challenge, pile: Snapshot, bot: str, seed: int, record: Path | None = None) -> int:
    """Return a bot's score on a pile. The seed decides the tremor of its hand, and its close choices."""
    scene, players = challenge.scene(), seat_players([f"bot:{bot}"], SEATING)
    first = dexterity(start_game(scene, seed)).first_checkpoint(players, pile)
    score: int = play_out(scene, players, seed=seed, record=record, first=first)["players"][0]["score"]
    return score


def prove(challenge: Challenge) -> bool:
    """Record the careful bot's first game that reaches par as the proof, and say whether there was one."""
    pile = pile_of(challenge)
    if not is_firm(challenge, pile):
        print(f"{challenge.key}: the pile is too near to slipping", flush=True)
        return False
    scores = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in tremor_seeds(challenge)[:_TRIES]:
            scores.append(score_of(challenge, pile, "careful", seed, game := Path(folder, f"{seed}.mcap")))
            if scores[-1] >= challenge.par:
                with written_atomically(challenge.proof) as draft:
                    shutil.copyfile(game, draft)
                break
    print(f"{challenge.key}: par {challenge.par}, scores {scores}", flush=True)
    return scores[-1] >= challenge.par


def measure(challenge: Challenge, games: int) -> None:
    """Print each kind of bot's scores on a challenge's pile, with seeds that no proof uses."""
    pile, seeds = pile_of(challenge), tremor_seeds(challenge)[_TRIES:][:games]
    scores = {bot: sorted(score_of(challenge, pile, bot, seed) for seed in seeds) for bot in _MEASURED}
    print(f"{challenge.key}: par {challenge.par}, {scores}", flush=True)


def main() -> None:
    """Run the tool, and exit with 1 if a par is not proved."""
    known = {each.key: each for each in (ladder().lesson, *ladder().challenges)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY")
    parser.add_argument("--games", type=int, default=0)
    given = parser.parse_args()
    if unknown := set(given.keys) - known.keys():
        parser.error(f"there is no challenge {min(unknown)}; use one of {', '.join(known)}")
    chosen = [known[key] for key in given.keys or known]
    if given.games:
        for challenge in chosen:
            measure(challenge, given.games)
    elif failed := [each.key for each in chosen if not prove(each)]:
        raise SystemExit(f"There is no new proof for {', '.join(failed)}. Change the seed or the par.")


if __name__ == "__main__":
    main()
