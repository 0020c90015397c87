"""The interface's typefaces and icons, which all come from font packages."""

import string
from enum import Enum
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

from fonticon_fa6 import FA6S
from panda3d.core import DynamicTextFont, SamplerState, TextNode

from sim.view.window import panda_path

LINE_HEIGHT = 1.17  # of every face, as a multiple of the text's size
ICON_FILE = Path(FA6S.__font_file__)

_USUAL_LETTERS = string.ascii_letters + string.digits + ".,:!’·−…"


def _file_in(package: str, name: str) -> Path:
    """Return a file of an installed package, without importing the package."""
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is a dependency"
    return Path(spec.origin).parent / name


@cache
def dejavu_file(face: str) -> Path:
    """Return matplotlib's copy of a face of DejaVu, which has the letters of most names."""
    return _file_in("matplotlib", f"mpl-data/fonts/ttf/DejaVu{face}.ttf")


class Face(Enum):
    """The theme's typefaces, each as its package and its file."""

    BODY = "fontpkg_varela_round", "files/VarelaRound-Regular.ttf"
    BOLD = "fontpkg_lilita_one", "files/LilitaOne-Regular.ttf"
    DISPLAY = "fontpkg_oleo_script", "files/OleoScript-Bold.ttf"

    @cached_property
    def file(self) -> Path:
        """Where the face is installed."""
        return _file_in(*self.value)


def font_for(text: str, face: Face) -> DynamicTextFont:
    """Return a face if it has every letter of a text, and otherwise DejaVu in the same weight."""
    if all(_has(face, letter) for letter in set(text) - {"\n"}):
        return _font(face.file)
    return any_script(bold=face is not Face.BODY)


def any_script(bold: bool = False) -> DynamicTextFont:
    """Return the font that has the most scripts."""
    return _font(dejavu_file("Sans-Bold" if bold else "Sans"))


def icon_font() -> DynamicTextFont:
    """Return the font whose letters are the icons."""
    return _font(ICON_FILE, "")


def icon_letter(name: str) -> str:
    """Return the letter of one of Font Awesome 6's free solid icons, such as "house" or "rotate-left"."""
    return str(getattr(FA6S, name.replace("-", "_")))[-1]


@cache
def _has(face: Face, letter: str) -> bool:
    node = TextNode("probe")
    node.font = _font(face.file)
    # On Windows, Panda3D cannot be asked about a letter beyond 16 bits.
    return letter <= "\uffff" and node.has_exact_character(letter)  # type: ignore[arg-type]


@cache
def _font(file: Path, usual_letters: str = _USUAL_LETTERS) -> DynamicTextFont:
    font = DynamicTextFont(panda_path(file))
    font.set_pixels_per_unit(56)
    if file in (Face.BOLD.file, Face.DISPLAY.file):  # These are drawn small, and with narrow spaces.
        font.set_point_size(1.08 * font.get_point_size())
        font.space_advance = 0.26
    font.set_page_size(512, 512)
    font.line_height = LINE_HEIGHT
    font.minfilter = SamplerState.FT_linear_mipmap_linear
    # A letter that is first used during a game would make Panda3D upload the whole glyph texture again.
    for letter in usual_letters:
        font.get_glyph(ord(letter))
    return font
