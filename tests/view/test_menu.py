"""The menu's choices, its list of recordings and its worker, with no window."""

import os
import shutil
from functools import partial

import pytest
from helpers import SAMPLES

from sim import registry
from sim.core.definition import lay_out
from sim.errors import InputError
from sim.replay import storage
from sim.replay.library.summary import summarise
from sim.scene.load import load_scene
from sim.view.folders import scenes_folder
from sim.view.screens.menu.loader import Worker
from sim.view.screens.menu.state import ROWS, MenuState
from tools.desktop import wait_for


def with_recordings(*samples):
    """A menu whose library lists copies of these samples in this order, all of them read."""
    storage.recordings_folder().mkdir(parents=True)
    for number, sample in enumerate(samples):
        copy = shutil.copy(next(SAMPLES.rglob(sample)), storage.recordings_folder() / f"{number}.mcap")
        os.utime(copy, (9000 - number,) * 2)
    state = MenuState()
    for item in state.catalogue.items:
        item.learn(summarise(item.path))
    state.library.update()
    return state


def test_each_featured_scene_has_its_picture_and_starts_at_the_difficulty_that_it_is():
    state = MenuState()
    for offer, featured in zip(state.offers, registry.FEATURED, strict=False):
        set_up = state.set_up(offer)
        assert offer.picture.is_file() and set_up.scene.game == featured.game
        if offer.difficulties:
            assert lay_out(load_scene(offer.difficulties[set_up.difficulty].scene)) == lay_out(set_up.scene)


def test_a_change_of_difficulty_keeps_the_options_and_the_players():
    state = MenuState()
    set_up = state.set_up(state.offers[0])
    set_up.set_option("eggs.count", 9)
    set_up.set_kind(2, 0)
    set_up.rename(2, "Cy")
    set_up.set_first(2)
    set_up.set_difficulty(2)
    match = set_up.match(1)
    assert (match.scene.name, match.scene.eggs.count) == ("Hard", 9)
    assert [player.name for player in match.players] == ["Cy", "Player 1", "Careful bot"]
    set_up.rename(0, "cy")
    with pytest.raises(InputError, match="Two players"):
        set_up.match(1)


def test_the_names_of_the_last_game_are_offered_again():
    state = with_recordings("recording-1.mcap")
    (item,) = state.catalogue.items
    item.learn(item.summary.replace(seats=(item.summary.seats[0].replace(name="Zoë", bot=None),)))
    assert state.set_up(state.offers[0]).players()[0].name == "Zoë"


def test_the_users_scene_files_are_offered_and_a_fault_is_told_until_it_is_mended():
    state = MenuState()
    scenes_folder().mkdir(parents=True)
    (path := scenes_folder() / "mine.toml").write_text('extends = "hard"\nnmae = "Mine"')
    (scenes_folder() / "notes.txt").touch()
    assert state.refresh() and not state.refresh()
    with pytest.raises(InputError, match=r"^mine\.toml: .*name"):
        state.set_up(state.offers[-1])
    path.write_text('extends = "hard"\nname = "Mine"')
    os.utime(path, (5, 5))
    assert state.refresh()
    assert state.offers[-1].title == state.set_up(state.offers[-1]).match(1).scene.name == "Mine"


def test_the_library_scrolls_to_every_recording_and_filters_by_game():
    library = with_recordings(*["recording-2.mcap"] * 8, "scene-1-dragon.toml", "recording-1.mcap").library
    assert library.filters == ["All", "Dreaming Dragon", "Sandbox", "Damaged"]
    library.select(99)
    assert (library.selected.path.stem, library.top) == ("9", 10 - ROWS)
    for number, stems in (1, "9"), (2, "01234567"), (3, "8"):
        library.set_filter(number)
        assert ("".join(item.path.stem for item in library.items), library.top) == (stems, 0)


def test_deleting_selects_the_next_recording_and_restoring_selects_that_one_again():
    library = with_recordings(*["recording-2.mcap"] * 3).library
    library.select(1)
    library.delete(deleted := library.selected)
    assert (library.selected.path.stem, library.filters[-1]) == ("2", "Deleted")
    library.set_filter(len(library.filters) - 1)
    assert library.items == [deleted]
    library.restore(deleted)
    assert (library.filter, library.selected, len(library.items)) == ("All", deleted, 3)


def test_the_worker_outlives_a_refused_job_and_a_crash():
    worker, results = Worker(), []
    for job in partial(storage.refuse_existing, SAMPLES), partial(os._exit, 1), partial(pow, 2, 5):
        worker.start(job, results.append)
        wait_for(worker.poll, "the job", 60)
    worker.close()
    assert results == [None, None, 32]
