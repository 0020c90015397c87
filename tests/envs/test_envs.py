"""The learning environments, under their libraries' own checks."""

import copy
import math
import pickle
from functools import partial
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from pettingzoo.test import api_test, seed_test

import sim
from sim.api.episodes import Episodes
from sim.engine.backend import installed_engines
from sim.envs import conan_env, dreaming_dragon_env
from sim.games.dexterity.shaping import risk_of_falls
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


@pytest.mark.parametrize(
    "options", [{}, {"velocities": True, "shaped_reward": True}], ids=["plain", "shaped"]
)
def test_a_controller_lifts_a_lizard_through_the_pincher_environment(options, tmp_path):
    with sim.Table(seed=1, overrides=TINY) as table:
        grip = next(grip for grip in table.grips() if not grip.tilt_deg and not grip.covered_by)
    x, y, z = grip.at_mm
    route = [
        ((x, y, z + 25), grip.gap_mm, 25),
        (grip.at_mm, grip.gap_mm, 15),
        (grip.at_mm, 0, 10),
        ((x, y, 200), 0, 99),
    ]
    with gymnasium.make(GYM[1], overrides=TINY, **options) as env:
        seen, _ = env.reset(seed=1, options={"record": tmp_path / "p.mcap"})
        with pytest.raises(sim.InputError):
            env.unwrapped.step([math.nan] * 6)
        gripped, rewards, rises_mm_s = 0, [], [0]
        for to, gap_mm in (leg[:2] for leg in route for _ in range(leg[2])):
            shift = np.clip((to - seen["aim"][:3]) / 15, [-1, -1, -0.25], [1, 1, 0.25])
            turn = np.clip(math.remainder(grip.yaw_deg - seen["aim"][3], 180) / 10, -1, 1)
            seen, reward, over, _, info = env.step(np.array([*shift, turn, 0, gap_mm / 22], np.float32))
            gripped += seen["gripped"].sum()
            rewards.append(reward)
            assert seen in env.observation_space and ("velocities" in seen) == bool(options)
            if options:
                rises_mm_s += seen["velocities"][seen["gripped"] == 1, 2].tolist()
            if over:
                break
    assert (over, sum(rewards), info) == (True, pytest.approx(1), {"lizards": 1, "eggs": 0}) and gripped
    if options:  # Most of the reward comes on the way, and the aim rises by 75 mm a second.
        assert sum(rewards[:-1]) > 0.6 and np.median(rises_mm_s[-5:]) == pytest.approx(75, abs=20)
    else:
        assert not any(rewards[:-1])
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
            Episodes("dreaming-dragon", "dreaming-dragon", TINY, None, 1, 16),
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


def copies_of(env):
    return [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]


@pytest.mark.parametrize("engine", installed_engines())
@pytest.mark.parametrize("name", GYM)
def test_a_copy_of_a_gymnasium_environment_goes_on_alike_through_a_reset(name, engine):
    def act(env, steps):
        if name == GYM[0]:
            return env.step(env.unwrapped.action_masks().argmax())
        return [env.step(np.array([0.5, 0.1, -0.3, 1, 0, 0.5], np.float32)) for _ in range(steps)][-1]

    made = gymnasium.make(name, overrides=TINY, piles=1, engine=engine, shaped_reward=True)
    env = pickle.loads(pickle.dumps(made))
    env.reset(seed=1)
    act(env, 14)
    first, *others = [(act(each, 4), each.reset()) for each in (*copies_of(env), env)]
    assert all(data_equivalence(first, other, exact=True) for other in others)


@pytest.mark.parametrize("make", ZOO.values(), ids=ZOO)
def test_a_copy_of_a_pettingzoo_environment_goes_on_alike(make):
    def played(env, steps):
        rng = np.random.default_rng(0)
        for _ in range(steps):
            if not any(env.terminations.values()):
                assert (env.action_masks() == env.last()[0]["action_mask"]).all()
                env.step(any_legal(env, rng))
        return env.last()

    env, steps = copies_of(make())[1], 60 if make is conan_env else 1
    env.reset(seed=1)
    played(env, steps)
    first, *others = [played(each, steps) for each in (*copies_of(env), env)]
    assert all(data_equivalence(first, other, exact=True) for other in others)


def test_a_shaped_turn_pays_for_an_egg_that_nears_the_edge_and_a_game_totals_its_score():
    with gymnasium.make(GYM[0], overrides=TINY, shaped_reward=True) as env:
        env.reset(seed=1)
        session = env.unwrapped._episodes.session
        arena, world = session.game.arena, session.move.world
        start, edge = world.poses.copy(), arena.oval.centre + np.array([arena.oval.half_axes[0] * 1.05, 0])
        moved = SimpleNamespace(layout=world.layout, poses=start.copy())
        moved.poses[world.layout.rows["egg-01"], :2] = edge
        assert [risk_of_falls(arena, each, start) for each in (world, moved)] == pytest.approx([0, -0.5])
        total, over = 0, False
        while not over:
            _, reward, over, _, _ = env.step(env.unwrapped.action_masks().argmax())
            total += reward
        assert total == pytest.approx(*session.game.scores(session.checkpoint))


def test_wrong_calls_raise_input_errors():
    turns, pincher = (gymnasium.make(name, overrides=TINY).unwrapped for name in GYM)
    seated = [make() for make in ZOO.values()]

    def refuse(*calls):
        for call, *arguments in calls:
            with pytest.raises(sim.InputError):
                call(*arguments)

    refuse((turns.action_masks,), (turns.step, 0), (seated[1].actions,))
    for env in (turns, pincher, *seated):
        refuse(*[(partial(env.reset, seed=seed),) for seed in (-1, "one", 1.5)])
    for env in seated:
        refuse((env.observe, env.possible_agents[0]), (env.last,), (env.action_masks,), (env.step, 0))
    for env in (turns, pincher, *seated):
        env.reset(seed=np.int64(1))
        refuse(*[(env.step, wrong) for wrong in (True, np.True_, None, "0", 0.5, -1, 2**70, [0, [1]])])
    for env in seated:
        refuse((env.observe, "nobody"), (env.action_space, "nobody"))
