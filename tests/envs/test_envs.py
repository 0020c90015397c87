"""The learning environments, under their libraries' own checks."""

import math

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import sim
from sim.api.episodes import Episodes
from sim.envs import conan_env, dreaming_dragon_env
from sim.replay.verify import verify

TINY = {"lizards.count": 2, "eggs.count": 1}
GYM = ["sim.envs:DreamingDragon-v0", "sim.envs:Pincher-v0"]
ZOO = {"dragon": lambda **more: dreaming_dragon_env(overrides=TINY, piles=1, **more), "conan": conan_env}

# PettingZoo makes these remarks of every environment with masks but its own, and of agents named by role.
pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation (is not a NumPy array|space for each agent probably)",
    "ignore:We recommend agents to be named",
    "ignore:Action mask numpy array is all zeros",
)


def any_legal(env, rng):
    return rng.choice(np.flatnonzero(env.last()[0]["action_mask"]))


@pytest.mark.usefixtures("needs_gl")
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", GYM)
def test_gymnasiums_checks_pass(name):
    with gymnasium.make(name, overrides=TINY, piles=1, render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        env.reset(seed=123)
        assert env.render().std() > 10


@pytest.mark.parametrize("make", ZOO.values(), ids=ZOO)
def test_pettingzoos_checks_pass(make):
    api_test(make(), num_cycles=30)
    seed_test(make, num_cycles=30)


@pytest.mark.parametrize(("name", "mode"), [(GYM[0], "async"), (GYM[1], "sync")])
def test_they_run_in_vectors(name, mode):
    envs = gymnasium.make_vec(name, 2, mode, overrides=TINY, piles=1)
    observations, infos = envs.reset(seed=1)
    assert (observations["pieces"][0] != observations["pieces"][1]).any()
    for _ in range(4):  # past the end of a game of two lizards
        actions = (
            infos["action_mask"].argmax(axis=1) if "action_mask" in infos else np.ones((2, 6), np.float32)
        )
        observations, _, _, _, infos = envs.step(actions)
        assert observations in envs.observation_space
    envs.close()


def test_a_games_rewards_are_its_score_and_its_recording_verifies(tmp_path):
    with gymnasium.make(GYM[0], overrides=TINY | {"eggs.by_hand": True}) as env:
        observation, info = env.reset(seed=1, options={"record": tmp_path / "g.mcap"})
        observation, total, over, _, info = env.step(info["action_mask"].argmax())
        unchanged, reward, over, _, info = env.step(info["action_mask"].argmin())  # the lizard that has gone
        assert (reward, over) == (0, False) and (unchanged["pieces"] == observation["pieces"]).all()
        while not over:
            observation, reward, over, _, info = env.step(info["action_mask"].argmax())
            total += reward
    recording = sim.open_recording(tmp_path / "g.mcap")
    assert recording.scores_by_turn[-1] == (total,) and total > 0
    assert verify(recording).ok


def test_resets_without_a_seed_keep_to_so_many_piles():
    with gymnasium.make(GYM[1], overrides=TINY, piles=2) as env:
        first = env.reset(seed=1)[0]["pieces"]
        assert len({env.reset()[0]["pieces"].tobytes() for _ in range(8)} | {first.tobytes()}) == 2
    with sim.Table(seed=1, overrides=TINY) as table:
        assert first[:, 2:5] == pytest.approx(
            np.array([at.position_mm for at in table.poses.values()]), abs=1e-3
        )


def test_a_controller_lifts_a_lizard_through_the_pincher_environment(tmp_path):
    with sim.Table(seed=1, overrides=TINY) as table:
        grip = next(grip for grip in table.grips() if not grip.tilt_deg and not grip.covered_by)
    x, y, z = grip.at_mm
    route = [
        ((x, y, z + 25), grip.gap_mm, 25),
        (grip.at_mm, grip.gap_mm, 15),
        (grip.at_mm, 0, 10),
        ((x, y, 200), 0, 99),
    ]
    with gymnasium.make(GYM[1], overrides=TINY) as env:
        seen, _ = env.reset(seed=1, options={"record": tmp_path / "p.mcap"})
        with pytest.raises(sim.InputError):
            env.unwrapped.step([math.nan] * 6)
        gripped = 0
        for to, gap_mm in (leg[:2] for leg in route for _ in range(leg[2])):
            shift = np.clip((to - seen["aim"][:3]) / 15, [-1, -1, -0.25], [1, 1, 0.25])
            turn = np.clip(math.remainder(grip.yaw_deg - seen["aim"][3], 180) / 10, -1, 1)
            seen, reward, over, _, info = env.step(np.array([*shift, turn, 0, gap_mm / 22], np.float32))
            gripped += seen["gripped"].sum()
            if over:
                break
    assert (over, reward, info) == (True, 1, {"lizards": 1, "eggs": 0}) and gripped
    assert verify(sim.open_recording(tmp_path / "p.mcap")).ok


@pytest.mark.usefixtures("needs_gl")
@pytest.mark.parametrize("make", ZOO.values(), ids=ZOO)
def test_agents_are_drawn_recorded_and_held_to_their_masks(make, tmp_path):
    env = make(render_mode="rgb_array")
    env.reset(seed=1, options={"record": tmp_path / "g.mcap"})
    assert not env.observe(env.agents[1])["action_mask"].any()
    env.step(0)
    with pytest.raises(sim.MoveError):
        env.step(env.last()[0]["action_mask"].argmin())
    assert env.render().shape == (480, 640, 3)
    env.close()
    recording = sim.open_recording(tmp_path / "g.mcap")
    assert len(recording.history) == 2 and verify(recording).ok


def test_conan_shows_nothing_of_chance_before_it_happens():
    """Whatever the seed, the same actions give the same observations until a die is thrown."""
    envs, steps = [conan_env(), conan_env()], 0
    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    kinds = []
    while "melee" not in kinds and "ranged" not in kinds and "open" not in kinds:
        for agent in envs[0].agents:
            assert (envs[0].observe(agent)["observation"] == envs[1].observe(agent)["observation"]).all()
        offered = [action.kind for action in envs[0].actions()]
        wanted = [kind for kind in ("open", "melee", "ranged", "aggressive", "move") if kind in offered]
        choice = offered.index(wanted[0]) if wanted else len(offered) - 1
        kinds.append(offered[choice])
        for env in envs:
            env.step(choice)
        assert (steps := steps + 1) < 300
    assert steps > 3


def test_conans_winner_is_rewarded_at_the_end():
    env, rng = conan_env(), np.random.default_rng(0)
    env.reset(seed=0)
    while not any(env.terminations.values()):
        assert not any(env.rewards.values())
        env.step(any_legal(env, rng))
    assert sorted(env.rewards.values()) == [-1, 1]


def test_the_wrong_game_is_refused():
    with pytest.raises(sim.InputError, match="refereed conan scene"):
        conan_env("dreaming-dragon")


def test_neighbouring_seeds_share_no_piles():
    def pool(seed):
        episodes, rng = (
            Episodes("dreaming-dragon", "dreaming-dragon", TINY, 1, 16),
            np.random.default_rng(seed),
        )
        return {episodes.next_seed(given, rng) for given in (seed, *[None] * 300)}

    pools = [pool(seed) for seed in range(4)]
    assert len(set().union(*pools)) == 64
    assert [{seed for seed in each if seed < 10**9} for each in pools] == [{0}, {1}, {2}, {3}]
    assert pool(0) == pools[0]


@pytest.mark.parametrize("make", [lambda: gymnasium.make(GYM[0], overrides=TINY), *ZOO.values()])
def test_a_mistyped_reset_option_is_refused(make):
    with pytest.raises(sim.InputError, match="Did you mean record"):
        make().reset(seed=1, options={"recrod": "g.mcap"})
