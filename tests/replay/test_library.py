"""The list of recordings, what can be done to them, and the players' records."""

import os
import shutil

import pytest
from helpers import SAMPLES, rewritten, tabletop, tabletop_json

from sim.errors import InputError
from sim.games.dexterity.view.final_page import best_lift, turns_of
from sim.replay import storage
from sim.replay.container import packed
from sim.replay.library.catalogue import Catalogue, index_path, load_index
from sim.replay.library.summary import SeatSummary, Summary, player_records, summarise
from sim.replay.recording import open_checkpoints, open_recording

SANDBOX = SAMPLES / "recordings/recording-2.mcap"


def add(name, source=SANDBOX, played=1000):
    """Put a copy of a recording in the folder, or for None an empty file."""
    storage.recordings_folder().mkdir(parents=True, exist_ok=True)
    path = storage.recordings_folder() / f"{name}.mcap"
    shutil.copy(source, path) if source else path.touch()
    os.utime(path, (played, played))
    return path


def played_by(source, target, *names):
    def seat_people(start):
        for seat, name in zip(start["checkpoint"]["state"]["seats"], names, strict=False):
            seat.update(name=name, bot=None)

    return rewritten(source, target, "/turns", seat_people)


def test_replay_list_gives_every_recording_and_each_persons_record(small_game, tmp_path):
    path, result = small_game
    game = add("game", played_by(path, tmp_path / "g.mcap", "Ann"), 3000)
    add("broken", None, 2000)
    add("sandbox")
    listed = tabletop_json("replay", "list")
    first, broken, sandbox = listed["recordings"]
    wanted = {"path": str(game), "game": "dreaming-dragon", "turns": result["turns"], "game_over": True}
    assert first.items() >= {**wanted, "started": open_recording(path).setup.started}.items()
    assert broken["damaged"] and "empty" in broken["problem"] and broken.keys() == first.keys()
    assert (sandbox["game"], sandbox["can_continue"], sandbox["damaged"]) == ("sandbox", True, False)

    recording, ann = open_recording(path), result["players"][0]
    lift = best_lift(
        recording.game.book, [turn for turn in turns_of(recording.game, recording.history) if turn.seat == 0]
    )
    assert listed["players"] == [
        {
            "name": "Ann",
            "games": 1,
            "wins": int(ann["name"] in result["winners"]),
            "eggs_a_game": ann["eggs"],
            "best_lift": recording.game.book.worth(lift.attempt),
        }
    ]
    assert all(word in tabletop("replay", "list").stdout for word in ("3 recordings", "Damaged", "Best lift"))


def test_records_join_a_persons_games_and_count_no_bot_practice_win_or_unfinished_game(small_game):
    def game(*seats, over=True):
        seated = [
            SeatSummary(name=name, bot=bot, score=score, figures={"eggs_a_game": eggs, "best_lift": score})
            for name, bot, score, eggs in seats
        ]
        return summarise(small_game[0]).replace(seats=tuple(seated), game_over=over)

    games = [
        game(("Ann", None, 3, 1), ("Bo", None, 3, 0)),
        game(("ANN", None, 1, 6), ("Careful bot", "careful", 2, 0)),
        game(("Ann", None, 2, 2)),
        game(("Cy", None, 9, 0), ("Bo", None, 0, 9), over=False),
    ]
    assert [each.result for each in games[:3]] == ["Ann and Bo tied", "Careful bot won", "Finished"]
    assert player_records(games) == [
        ("Ann", 3, 1, {"eggs_a_game": 3, "best_lift": 3}),
        ("Bo", 1, 1, {"eggs_a_game": 0, "best_lift": 3}),
    ]


def test_a_score_is_set_apart_from_a_name_that_ends_in_a_digit(small_game, tmp_path):
    summary = summarise(played_by(small_game[0], tmp_path / "g.mcap", "Player 1"))
    assert summary.score_lines[0] == f"Player 1: {summary.seats[0].score}"


def test_a_sandbox_is_continued_from_behind_empty_files_finished_games_and_lab_tests(small_game):
    sandbox = add("sandbox")
    add("finished", small_game[0], 2000)
    add("tilt", SAMPLES / "recordings/recording-2-tilt.mcap", 2000)
    for number in range(25):
        add(f"empty-{number}", None, 3000)
    assert Catalogue().to_continue(reading_s=0) is None
    assert Catalogue().to_continue().path == sandbox


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("recordings/*")), ids=lambda path: path.stem)
def test_a_summary_is_that_of_the_whole_recording(sample):
    assert summarise(sample) == Summary.of(open_recording(sample))


def test_recordings_of_one_scene_share_its_layout_and_nothing_else(tmp_path):
    setup, *entries = open_recording(SAMPLES / "recordings/recording-3-hosted.mcap").entries
    own = {"seed": 77, "started": "2020-01-02T03:04:05+00:00", "hosted_as": None, "contest": {"aids": False}}
    for name, keys in {"first": {}, "second": own, "wrong": {"seed": -1}, "newer": {"format": 99}}.items():
        (tmp_path / f"{name}.mcap").write_bytes(packed([setup.with_keys(**keys), *entries]))
    first, second = (open_checkpoints(tmp_path / f"{name}.mcap").setup for name in ("first", "second"))
    assert second.layout.shapes is first.layout.shapes
    assert first != second == open_recording(tmp_path / "second.mcap").setup
    assert "damaged" in summarise(tmp_path / "wrong.mcap")
    assert "newer version" in summarise(tmp_path / "newer.mcap")


@pytest.mark.parametrize("take", [0, 1, -1])
def test_a_summary_notices_a_turn_with_no_valid_state(small_game, tmp_path, take):
    recording = open_recording(small_game[0])
    entries, at = recording.entries, recording.takes[take].first_entry
    checkpoint = recording.history[take].model_dump(mode="json") | {"state": {"seats": 3}}
    entries[at] = entries[at].with_keys(checkpoint=checkpoint)
    (tmp_path / "g.mcap").write_bytes(packed(entries))
    assert "damaged" in summarise(tmp_path / "g.mcap")


def test_a_summary_notices_damage_in_the_midst_of_play(tmp_path):
    data = bytearray((SAMPLES / "recordings/recording-1.mcap").read_bytes())
    data[len(data) // 2] ^= 0xFF
    (tmp_path / "g.mcap").write_bytes(data)
    assert "damaged" in summarise(tmp_path / "g.mcap")


def test_a_summary_is_cached_until_its_file_changes():
    path, catalogue = add("game"), Catalogue()
    summary = catalogue.to_continue().summary
    catalogue.rename(catalogue.items[0], "renamed")
    catalogue.save()
    assert Catalogue().items[0].summary == summary
    assert not catalogue.refresh()
    path.with_stem("renamed").write_bytes(b"something else")
    assert catalogue.refresh() and catalogue.items[0].unread and Catalogue().items[0].unread


def test_the_sample_index_loads_and_a_damaged_or_newer_one_is_ignored():
    sample = (SAMPLES / "library-1.json").read_text(encoding="utf-8")
    index_path().parent.mkdir(parents=True)
    for text, count in (sample, 1), (sample[:-9], 0), (sample.replace('"format":1', '"format":2'), 0):
        index_path().write_text(text, encoding="utf-8")
        assert len(load_index()) == count


def test_a_cache_that_cannot_be_written_costs_nothing_but_time(tmp_path):
    add("game")
    (tmp_path / "cache").write_text("a file where the folder should be")
    catalogue = Catalogue()
    assert catalogue.to_continue()
    catalogue.save()
    assert Catalogue().items[0].unread


@pytest.mark.parametrize(
    "name", ["", " ", "../up", "a\\b", "a:b", ".hidden", "NUL", "x" * 61, "a\0", "taken"]
)
def test_an_unfit_or_taken_name_is_refused_and_nothing_moves(name):
    paths = {add("game", played=2000), add("taken", None)}
    catalogue = Catalogue()
    with pytest.raises(InputError):
        catalogue.rename(catalogue.items[0], name)
    assert set(storage.recordings_folder().iterdir()) == paths


def test_a_renamed_recording_takes_its_name_for_a_title():
    add("2026-01-02_030405_sandbox")
    catalogue = Catalogue()
    item = catalogue.to_continue()
    assert item.title == item.summary.scene
    catalogue.rename(item, " Zoë’s v1.2 tower.mcap ")
    assert (item.title, item.path.read_bytes()) == ("Zoë’s v1.2 tower", SANDBOX.read_bytes())


def test_a_deleted_recording_comes_back_later_without_overwriting_its_namesake():
    path, catalogue = add("game"), Catalogue()
    catalogue.delete(catalogue.items[0])
    assert not path.exists() and not Catalogue().kept and Catalogue().to_continue() is None
    add("game", None)
    catalogue = Catalogue()
    catalogue.restore(item := next(item for item in catalogue.items if item.deleted))
    assert (path.read_bytes(), item.path.read_bytes()) == (b"", SANDBOX.read_bytes())
    assert len(Catalogue().kept) == 2


def test_a_file_that_has_gone_gives_a_message():
    path, catalogue = add("game"), Catalogue()
    path.unlink()
    with pytest.raises(InputError, match="Cannot move game"):
        catalogue.delete(catalogue.items[0])
