"""Letters the product's name for the first page: gilded script, beside a dragon on a medallion."""

from functools import cache

from panda3d.core import NodePath, Texture, TransparencyAttrib
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageOps

from sim.view.render.lighting import texture_of
from sim.view.ui import fonts, outlines
from sim.view.ui.fonts import Face
from sim.view.ui.layout import Drawing, Widget
from sim.view.ui.outlines import Rect
from sim.view.ui.widgets import BUTTON, DARK
from sim.view.window import TITLE

_SIZE = (768, 272)  # in pixels, as are the measures below
_MEDALLION = (18, 26, 226, 234)
_LINES = ((232, 128, 158), (290, 226, 104))  # each word's left, its baseline and its size


def title(width: float) -> Widget:
    """Return the title, so many half window heights wide."""

    def paint(parent: NodePath, box: Rect) -> None:
        shape = outlines.filled(box, 0)
        shape.set_texture(_lettering())
        shape.set_transparency(TransparencyAttrib.M_alpha)
        shape.reparent_to(parent)

    return Drawing(paint, width, width * _SIZE[1] / _SIZE[0])


@cache
def _lettering() -> Texture:
    picture = Image.new("RGBA", _SIZE, DARK + "00")
    left, top, right, bottom = _MEDALLION
    # Circles are drawn large and reduced, since Pillow does not smooth their edges.
    disc, ring = (Image.new("L", (3 * _SIZE[0], 3 * _SIZE[1])) for _ in range(2))
    ImageDraw.Draw(disc).ellipse([3 * each for each in _MEDALLION], 255)
    ImageDraw.Draw(ring).ellipse([3 * each for each in _MEDALLION], outline=255, width=27)
    picture.paste(BUTTON, mask=disc.reduce(3))
    _gild(picture, ring.reduce(3))
    middle = (left + right) // 2, (top + bottom) // 2
    dragon = ImageFont.truetype(fonts.ICON_FILE, 108)
    _gild(picture, _written(fonts.icon_letter("dragon"), (middle[0] - 3, middle[1] - 6), dragon, "mm"))
    for word, (x, y, size) in reversed(list(zip(TITLE.split(), _LINES, strict=True))):
        _gild(picture, _written(word, (x, y), ImageFont.truetype(Face.DISPLAY.file, size), "ls"))
    return texture_of(picture)


def _written(text: str, at: tuple[int, int], font: ImageFont.FreeTypeFont, anchor: str) -> Image.Image:
    mask = Image.new("L", _SIZE)
    ImageDraw.Draw(mask).text(at, text, 255, font, anchor)
    return mask


def _gild(picture: Image.Image, mask: Image.Image) -> None:
    """Lay a shape on the picture in gold, with a bright upper edge and a dark outline that drops below it."""
    outline = mask.filter(ImageFilter.GaussianBlur(3)).point(lambda value: min(8 * value, 255))
    picture.paste(DARK, mask=ImageChops.lighter(outline, ImageChops.offset(outline, 1, 5)))
    box = mask.getbbox()
    assert box, "the shape is on the picture"
    ramp = Image.linear_gradient("L").resize((box[2] - box[0], box[3] - box[1]))
    picture.paste(ImageOps.colorize(ramp, "#fff3c0", "#e07f1e", "#ffcb4f"), box, mask.crop(box))
    picture.paste("#fffbe8", mask=ImageChops.subtract(mask, ImageChops.offset(mask, 1, 2)))
