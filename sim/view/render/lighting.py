"""Surface finishes, and the two qualities: physically based with shadows, and a light one for software GL."""

from typing import NamedTuple, Protocol

import numpy as np
from panda3d.core import (
    AmbientLight,
    BitMask32,
    CardMaker,
    ColorBlendAttrib,
    DirectionalLight,
    Mat4,
    Material,
    NodePath,
    SamplerState,
    ShaderAttrib,
    TexGenAttrib,
    Texture,
    TexturePool,
    TextureStage,
    Vec3,
)
from PIL import Image

from sim.engine.visual_mesh import GAMMA
from sim.files.locations import ASSETS
from sim.view.render import meshes, shaders
from sim.view.render.meshes import Mesh
from sim.view.ui.outlines import Rgba
from sim.view.ui.widgets import rgba
from sim.view.window import Window, panda_path

SHADOW_CAMERA = BitMask32.bit(1)  # A node that is hidden from this mask casts no shadow.

_TO_SUN = (-0.45, -0.35, 0.82)
_BACKGROUND = (0.05, 0.035, 0.03)
_SOFTWARE_GL = ("llvmpipe", "softpipe", "swiftshader", "software", "gdi generic", "tinypanda")
_SHADOW_MAP_PIXELS = 2048
_USUALLY_COVERED_M = 0.5
_Rgb = tuple[float, float, float]


class Finish(NamedTuple):
    """How a surface takes the light, in each quality. The defaults are shiny plastic."""

    # In the high quality:
    roughness: float = 0.32  # from 0, the most polished, to 1
    metallic: bool = False
    # In the low quality:
    specular: float = 0.5  # the brightness of highlights, from 0 to 1
    lit: bool = True  # otherwise it shows its own colours from every side
    sphere_map: str | None = None  # a built-in picture of all that it reflects, in place of its colour
    darkens: bool = False  # it multiplies whatever is behind it, as a painted shadow does


PLASTIC = Finish()
SATIN = Finish(roughness=0.55, specular=0.12)
TABLE_TOP = Finish(roughness=0.75, lit=False)
PAINTED_SHADOW = Finish(darkens=True)


class Lighting(Protocol):
    """One quality of drawing: its lights, and the models, textures and materials that suit them."""

    quality: str

    def model(self, name: str) -> Mesh:
        """Return a built-in model, in as much detail as this quality draws."""

    def node(self, mesh: Mesh) -> NodePath:
        """Return a new node that draws a mesh, with its colours encoded for this quality."""

    def texture(self, picture: str | Image.Image) -> Texture:
        """Return a texture made from the name of a built-in file, or from a picture."""

    def paint(self, node: NodePath, finish: Finish, colour: str, glow: float = 0) -> None:
        """Give a node a finish and a colour, lightened towards white by the fraction `glow`."""

    def flat(self, colour: str, opacity: float = 1) -> Rgba:
        """Return the colour scale that makes a white, unlit node appear in this colour."""

    def cover(self, radius_m: float) -> None:
        """Make shadows reach this far from the middle of the table."""


def light_up(window: Window, quality: str) -> Lighting:
    """Light the window in a quality, and return the lighting that is in force.

    `auto` is high on a GPU. High falls back to low where its shaders do not work.
    """
    gsg = window.win.gsg
    software = any(name in gsg.driver_renderer.lower() for name in _SOFTWARE_GL)
    window.cam.node().set_camera_mask(BitMask32.bit(0))
    wants_high = quality == "high" or (quality == "auto" and not software)
    return (_high_quality(window) if wants_high and gsg.supports_glsl else None) or LowQuality(window)


def _high_quality(window: Window) -> "HighQuality | None":
    """Start the high quality and return it, or if it does not work, leave no trace of it."""
    import simplepbr  # It takes a tenth of a second to import, which the low quality can save.

    room = simplepbr.EnvMap.from_file_path(panda_path(ASSETS / "textures" / "room.env"))
    try:
        # More than one light crashes Mesa's shader compiler.
        pipeline = simplepbr.init(
            max_lights=1,
            msaa_samples=4,
            env_map=room,
            use_hardware_skinning=False,  # It would read joints and weights, which no mesh has.
        )
    except RuntimeError:  # no floating-point buffer
        window.render.clear_material()
        window.render.clear_attrib(ShaderAttrib)
        return None
    surface, picture, lighting = shaders.surface(), shaders.picture(), HighQuality(window)
    window.render.set_shader(surface)
    pipeline._post_process_quad.set_shader(picture)
    # A shader is compiled only when something is drawn with it, so its errors show only then.
    probe = window.camera.attach_new_node(CardMaker("probe").generate())
    probe.set_pos(-0.5, 5, -0.5)
    window.task_mgr.step()
    probe.remove_node()
    if not (surface.get_error_flag() or picture.get_error_flag()):
        return lighting
    lighting.switch_off()
    # simplepbr has no way to stop, so this undoes what it set up.
    window.task_mgr.remove("simplepbr update")
    pipeline._filtermgr.cleanup()
    window.render.clear_material()
    window.render.clear_attrib(ShaderAttrib)
    return None


def _sun(window: Window, colour: _Rgb) -> "NodePath[DirectionalLight]":
    light = DirectionalLight("sun")
    light.set_color((*colour, 1))
    sun = window.render.attach_new_node(light)
    sun.set_pos(*_TO_SUN)
    sun.look_at(0, 0, 0)
    window.render.set_light(sun)
    return sun


def _rgb(colour: str, glow: float) -> _Rgb:
    red, green, blue = (value + (1 - value) * glow for value in rgba(colour)[:3])
    return red, green, blue


def _linear(colour: _Rgb) -> _Rgb:
    red, green, blue = colour
    return red**GAMMA, green**GAMMA, blue**GAMMA


def texture_of(picture: str | Image.Image) -> Texture:
    """Return a mipmapped texture made from the name of a built-in file, or from a picture."""
    if isinstance(picture, str):
        texture = TexturePool.load_texture(panda_path(ASSETS / "textures" / picture))
    else:
        texture = Texture("picture")
        layout = Texture.F_rgba if picture.mode == "RGBA" else Texture.F_rgb
        texture.setup_2d_texture(*picture.size, Texture.T_unsigned_byte, layout)
        texture.set_ram_image(picture.tobytes("raw", "BGRA" if picture.mode == "RGBA" else "BGR", 0, -1))
        texture.wrap_u = texture.wrap_v = SamplerState.WM_clamp
    texture.minfilter = SamplerState.FT_linear_mipmap_linear
    return texture


class HighQuality:
    """Physically based lighting, with warm light, soft shadows, contact shadows and a room's reflections."""

    quality = "high"

    def __init__(self, window: Window) -> None:
        self._sun = _sun(window, (1.3, 1.14, 0.84))
        self._sun.node().set_shadow_caster(True, _SHADOW_MAP_PIXELS, _SHADOW_MAP_PIXELS)
        self._sun.node().set_camera_mask(SHADOW_CAMERA)
        self._window = window
        window.render.set_shader_input("to_sun", Vec3(*_TO_SUN).normalized())
        window.set_background_color(*_linear(_BACKGROUND), 1)
        self.cover(_USUALLY_COVERED_M)

    def switch_off(self) -> None:
        """Remove the sun and its shadows."""
        self._sun.node().set_shadow_caster(False)
        self._window.render.clear_light(self._sun)
        self._sun.remove_node()

    def model(self, name: str) -> Mesh:
        """Return a built-in model in full detail."""
        return meshes.built_in(name)

    def node(self, mesh: Mesh) -> NodePath:
        """Return a new node that draws a mesh in linear colours."""
        if mesh.uvs is None:  # The shader reads them even where there is no texture.
            mesh = mesh._replace(uvs=np.zeros((len(mesh.points), 2)))
        return meshes.node_of(mesh)

    def texture(self, picture: str | Image.Image) -> Texture:
        """Return an sRGB texture that stays sharp at a slant."""
        texture = texture_of(picture)
        texture.format = Texture.F_srgb_alpha if texture.num_components == 4 else Texture.F_srgb
        texture.anisotropic_degree = 8
        return texture

    def paint(self, node: NodePath, finish: Finish, colour: str, glow: float = 0) -> None:
        """Give a node a physically based material."""
        material = Material()
        material.set_base_color((*_linear(_rgb(colour, glow)), 1))
        material.roughness = finish.roughness
        material.metallic = finish.metallic
        node.set_material(material, 1)

    def flat(self, colour: str, opacity: float = 1) -> Rgba:
        """Return a colour as linear light. Its opacity is lowered, since it shows more when mixed so."""
        return (*_linear(_rgb(colour, 0)), opacity**1.3)

    def cover(self, radius_m: float) -> None:
        """Fit the sun's shadow map, and the pool of light, to a radius round the middle of the table."""
        self._sun.set_pos(*(2 * radius_m * axis for axis in _TO_SUN))
        lens = self._sun.node().get_lens()
        lens.set_film_size(2 * radius_m, 2 * radius_m)
        lens.set_near_far(radius_m, 3 * radius_m)
        render, into_unit_cube = self._window.render, Mat4.scale_mat(0.5) * Mat4.translate_mat(0.5, 0.5, 0.5)
        to_shadow_map = render.get_mat(self._sun) * lens.get_projection_mat() * into_unit_cube
        render.set_shader_inputs(to_shadow_map=to_shadow_map, covered=radius_m)


class LowQuality:
    """Fixed-function lighting with no shadows, quick enough for software GL.

    It has no tone mapping, so colours are gamma-encoded beforehand.
    """

    quality = "low"

    def __init__(self, window: Window) -> None:
        window.set_background_color(*_BACKGROUND, 1)
        _sun(window, (0.62, 0.58, 0.52))
        ambient = AmbientLight("room")
        ambient.set_color((0.56, 0.56, 0.58, 1))
        window.render.set_light(window.render.attach_new_node(ambient))
        self._has_sphere_maps = window.win.gsg.max_lights > 0  # a core profile has no fixed functions

    def model(self, name: str) -> Mesh:
        """Return the version of a built-in model that has fewer triangles."""
        return meshes.built_in(f"{name}-light")

    def node(self, mesh: Mesh) -> NodePath:
        """Return a new node that draws a mesh in gamma-encoded colours."""
        return meshes.node_of(mesh, 1 / GAMMA)

    def texture(self, picture: str | Image.Image) -> Texture:
        """Return a texture that is cheap to filter."""
        texture = texture_of(picture)
        texture.minfilter = SamplerState.FT_linear_mipmap_nearest
        return texture

    def paint(self, node: NodePath, finish: Finish, colour: str, glow: float = 0) -> None:
        """Give a node the fixed-function state that comes nearest to a finish."""
        if finish.sphere_map and self._has_sphere_maps:
            node.set_texture(self.texture(finish.sphere_map))
            node.set_tex_gen(TextureStage.get_default(), TexGenAttrib.M_eye_sphere_map)
            node.set_light_off()
        elif not finish.lit:
            node.set_light_off()
            node.set_color_scale((*_rgb(colour, glow), 1))
        elif finish.darkens:
            blend = ColorBlendAttrib
            node.set_attrib(blend.make(blend.M_add, blend.O_zero, blend.O_incoming_color))
            node.set_light_off()
            node.set_depth_write(False)
            node.set_bin("transparent", 0)
        else:
            shine = Material()
            shine.set_specular((finish.specular, finish.specular, finish.specular, 1))
            shine.shininess = 24
            node.set_material(shine, 1)
            node.set_color_scale((*_rgb(colour, glow), 1))

    def flat(self, colour: str, opacity: float = 1) -> Rgba:
        """Return a colour as it is written."""
        return (*_rgb(colour, 0), opacity)

    def cover(self, radius_m: float) -> None:
        """Do nothing, since this quality casts no shadows."""
