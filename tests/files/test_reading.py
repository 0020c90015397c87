"""Text as people save it."""

import pytest

from sim.files.locations import SCENES
from sim.files.reading import decode_text
from sim.scene.load import load_scene

UTF = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
WESTERN = ["Dragon", "Bêlit’s", "é", "Zoë & José – 5 €", "Größe ½"]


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
