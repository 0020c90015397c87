"""Shows a print in the high quality just as it was drawn."""

from functools import cache

from panda3d.core import NodePath, Shader, Texture

from sim.view.render.lighting import EXPOSURE

_VERTEX = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
attribute vec4 p3d_Vertex;
attribute vec2 p3d_MultiTexCoord0;
varying vec2 place;
void main() {
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
    place = p3d_MultiTexCoord0;
}
"""
# simplepbr's tone mapping is c (6.2 c + 0.5) / (c (6.2 c + 1.7) + 0.06). This solves it for c.
_FRAGMENT = f"""#version 120
uniform sampler2D p3d_Texture0;
varying vec2 place;
void main() {{
    vec4 texel = texture2D(p3d_Texture0, place);
    vec3 seen = 0.92 * texel.rgb;
    vec3 a = 6.2 * (1.0 - seen), b = 0.5 - 1.7 * seen;
    vec3 light = (sqrt(b * b + 0.24 * a * seen) - b) / (2.0 * a) + 0.004;
    gl_FragColor = vec4(light / {2**EXPOSURE}, texel.a);
}}
"""


@cache
def _shader() -> Shader:
    return Shader.make(Shader.SL_GLSL, _VERTEX, _FRAGMENT)


def show_true_colours(card: NodePath) -> None:
    """Take a textured card out of the lighting and the tone mapping, which would grey its paper.

    Its texture is filtered as it is stored, since in linear light pale paper swamps thin lettering.
    """
    texture = card.get_texture()
    texture.format = Texture.F_rgba if texture.num_components == 4 else Texture.F_rgb
    card.set_shader(_shader(), 2)
