"""Text as people save it."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from sim.errors import SceneError
from sim.files.locations import SCENES
from sim.files.reading import decode_text
from sim.scene.load import load_scene

UTF = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
WESTERN = ["Dragon", "Bêlit’s", "é", "Zoë & José – 5 €", "Größe ½", "Tower™"]


@pytest.mark.parametrize("padding", ["", " "])  # an even number of bytes could be UTF-16
@pytest.mark.parametrize(
    ("name", "encodings"), [*((name, [*UTF, "cp1252"]) for name in WESTERN), ("Дракон", UTF), ("眠る竜", UTF)]
)
def test_every_encoding_gives_the_same_text(name, encodings, padding):
    text = f'extends = "easy"{padding}\nname = "{name}"\n'
    for encoding in encodings:
        assert decode_text(text.replace("\n", "\r\n").encode(encoding)) == text, encoding


@pytest.mark.parametrize(("comment", "encoding"), [("“竜”の卵", "shift_jis"), ("Ђаво и дракон", "cp1251")])
def test_a_comment_in_another_code_page_does_no_harm(tmp_path, comment, encoding):
    (tmp_path / "s.toml").write_bytes(f"# {comment}\n".encode(encoding) + (SCENES / "easy.toml").read_bytes())
    assert load_scene(tmp_path / "s.toml") == load_scene("easy")


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]), max_size=12))
@example("Tower™")
@example("Ã©")
def test_valid_utf_8_is_always_read_as_utf_8(name):
    for head in ("", "# coding: cp1252\n"):
        assert decode_text((text := f'{head}name = "{name}"\n').encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_at_the_end_of_a_long_file_decides_its_encoding(encoding):
    text = "# plain\n" * 100_000 + 'name = "Tower™"\n'
    assert decode_text(text.encode(encoding)).endswith('"Tower™"\n')


def test_a_scene_that_is_not_text_is_refused(tmp_path):
    (tmp_path / "s.toml").write_bytes(b"PK\x03\x04" + bytes(range(256)))
    with pytest.raises(SceneError, match=r"s\.toml: it is not plain text"):
        load_scene(tmp_path / "s.toml")
