"""The high quality's shaders: one lights each surface, and one turns that light into the picture's colours.

They take the place of simplepbr's, whose buffers, shadow pass and environment map they use. Its own have hard
shadows and no contact shadows, and its tone curve makes every colour paler.

They must do nothing that GLSL leaves undefined, since a driver that gives NaN there draws the surface black.
"""

import math

from panda3d.core import Shader

from sim.engine.visual_mesh import GAMMA

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_PENUMBRA_TAPS, _CONTACT_TAPS = 4, 12


def _spiral(call: str, taps: int) -> str:
    """Return GLSL for the mean of a call over a spiral that fills the unit disc.

    The call is given each point as `{}`: its direction, and its distance from the middle.
    """
    points = (
        (math.cos(n * _GOLDEN_ANGLE), math.sin(n * _GOLDEN_ANGLE), (n + 0.5) / taps) for n in range(taps)
    )
    terms = (call.format("vec2({:.4f}, {:.4f}), {:.4f}".format(*point)) for point in points)
    return f"({' + '.join(terms)}) / {taps}.0"


_SURFACE_VERTEX = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform mat4 p3d_ModelMatrix;
uniform mat4 p3d_ModelMatrixInverseTranspose;
uniform mat4 p3d_TextureMatrix;
attribute vec4 p3d_Vertex;
attribute vec4 p3d_Color;
attribute vec3 p3d_Normal;
attribute vec2 p3d_MultiTexCoord0;
varying vec3 place, facing;
varying vec4 tint;
varying vec2 texel;

void main() {
    place = (p3d_ModelMatrix * p3d_Vertex).xyz;
    facing = mat3(p3d_ModelMatrixInverseTranspose) * p3d_Normal;
    tint = p3d_Color;
    texel = (p3d_TextureMatrix * vec4(p3d_MultiTexCoord0, 0, 1)).xy;
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
}
"""

# Places and directions are the world's, in metres.
SURFACE_FRAGMENT = f"""#version 120
#extension GL_ARB_shader_texture_lod : require
uniform struct p3d_MaterialParameters {{
    vec4 baseColor;
    float roughness;
    float metallic;
}} p3d_Material;
uniform struct p3d_LightSourceParameters {{
    vec4 diffuse;
    sampler2DShadow shadowMap;
}} p3d_LightSource[1];
uniform vec4 p3d_ColorScale;
uniform vec4 p3d_TexAlphaOnly;
uniform sampler2D p3d_Texture0;
uniform samplerCube filtered_env_map;
uniform float max_reflection_lod;
uniform vec3 sh_coeffs[9];
uniform vec3 camera_world_position;
uniform vec3 to_sun;
uniform mat4 to_shadow_map;
uniform float covered;  // The shadow map reaches this far from the middle of the table.
varying vec3 place, facing;
varying vec4 tint;
varying vec2 texel;

const float PENUMBRA = 0.0016;
const float CONTACT_REACH = 0.024;
const float ROOM_LIGHT = 0.21;
const float MATT = 0.7;  // A surface as rough as this reflects no image of the room.

vec3 unit_or_zero(vec3 v) {{
    return v * inversesqrt(max(dot(v, v), 1e-20));
}}

// The surface's place and axes in the shadow map, and a fraction that differs from each pixel to the next.
vec3 origin, across, along, leaning;
float jitter;

float is_lit(vec2 way, float aside, float lean) {{
    vec3 point = origin + aside * (way.x * across + way.y * along) + lean * leaning;
    return shadow2D(p3d_LightSource[0].shadowMap, point).r;
}}

float penumbra(vec2 way, float share) {{
    return is_lit(way, PENUMBRA * sqrt(share), 0.0);
}}

// Whatever stands close by hides from the sun some of the points round the surface, and hides the room too.
float openness(vec2 way, float share) {{
    float reach = CONTACT_REACH * (share + (jitter - 0.5) / {_CONTACT_TAPS}.0);
    return is_lit(way, reach, reach);
}}

vec3 room_light(vec3 n) {{
    vec3 slope = sh_coeffs[1] * n.x + sh_coeffs[2] * n.z + sh_coeffs[3] * n.y;
    return ROOM_LIGHT * max(0.282095 * sh_coeffs[0] + 0.488603 * slope, 0.0);
}}

void main() {{
    vec4 paint = p3d_Material.baseColor * tint * p3d_ColorScale;
    paint *= texture2D(p3d_Texture0, texel) + p3d_TexAlphaOnly;
    float metallic = p3d_Material.metallic, roughness = clamp(p3d_Material.roughness, 0.15, 1.0);
    vec3 n = unit_or_zero(facing), to_eye = unit_or_zero(camera_world_position - place);

    jitter = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
    float turn = 6.2831853 * jitter;
    vec3 side = unit_or_zero(cross(n, vec3(0.61, 0.79, 0.05)));
    side = cos(turn) * side + sin(turn) * cross(n, side);
    // Starting a little off the surface keeps it from shadowing itself.
    origin = (to_shadow_map * vec4(place + covered * (0.0015 * n + 0.001 * to_sun), 1)).xyz;
    across = mat3(to_shadow_map) * side;
    along = mat3(to_shadow_map) * cross(n, side);
    // Leaning away from the sun finds what stands on the surface's shaded side, as well as on its sunny one.
    leaning = mat3(to_shadow_map) * (0.15 * n - 0.9 * (to_sun - dot(n, to_sun) * n));
    float towards_sun = max(dot(n, to_sun), 0.0);
    float open = {_spiral("openness({})", _CONTACT_TAPS)};
    // A surface that faces away from the sun is hidden from it by its own piece, which tells nothing.
    open = mix(0.8, open, smoothstep(0.0, 0.35, towards_sun));
    float sunlit = towards_sun * mix(0.1, 1.0, open) * {_spiral("penumbra({})", _PENUMBRA_TAPS)};
    open = mix(0.45, 1.0, open);

    // The highlight is GGX with Kelemen's visibility. At the least roughness it still fits a 16-bit float.
    vec3 halfway = unit_or_zero(to_sun + to_eye), gloss = mix(vec3(0.04), paint.rgb, metallic);
    float spread = roughness * roughness, aligned = clamp(dot(n, halfway), 0.0, 1.0);
    float lobe = spread / (aligned * aligned * (spread * spread - 1.0) + 1.0);
    float highlight = lobe * lobe / (4.0 * max(dot(to_sun, halfway) * dot(to_sun, halfway), 0.25));

    vec3 sun = sunlit * p3d_LightSource[0].diffuse.rgb;
    vec3 light = paint.rgb * (1.0 - metallic) * (sun + open * room_light(n));
    light += gloss * highlight * (1.0 - roughness * roughness) * sun;
    if (roughness < MATT) {{
        vec3 seen = textureCubeLod(filtered_env_map, reflect(-to_eye, n), roughness * max_reflection_lod).rgb;
        float grazing = pow(1.0 - min(abs(dot(n, to_eye)), 1.0), 5.0);
        // More contrast stands in for the dark reflections of neighbours, which make metal look like metal.
        vec3 in_metal = 1.7 * gloss * seen * sqrt(max(seen, 0.0));
        light += open * mix(seen * (MATT - roughness) * mix(0.04, 0.6, grazing), in_metal, metallic);
    }}
    // The light gathers on the game as a lamp's does, and is dimmer and redder towards the table's edge.
    light *= mix(vec3(1), vec3(0.36, 0.3, 0.25), smoothstep(0.3, 1.4, length(place.xy) / covered));
    gl_FragColor = vec4(light, paint.a);
}}
"""

_PICTURE_VERTEX = """#version 120
uniform mat4 p3d_ModelViewProjectionMatrix;
attribute vec4 p3d_Vertex;
attribute vec2 p3d_MultiTexCoord0;
varying vec2 texel;

void main() {
    texel = p3d_MultiTexCoord0;
    gl_Position = p3d_ModelViewProjectionMatrix * p3d_Vertex;
}
"""

# Up to the knee, a colour is shown as it is. A brighter one keeps its hue, and only slowly turns white.
_PICTURE_FRAGMENT = f"""#version 120
uniform sampler2D tex;
varying vec2 texel;
const float KNEE = 0.75;

void main() {{
    vec3 light = max(texture2D(tex, texel).rgb, 0.0);
    float peak = max(max(light.r, light.g), max(light.b, KNEE));
    float shown = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    light = mix(vec3(shown), light * shown / peak, 1.0 / (1.0 + 0.15 * (peak - shown)));
    gl_FragColor = vec4(pow(light, vec3({1 / GAMMA})), 1);
}}
"""


def surface() -> Shader:
    """Return the shader of all that takes light. `HighQuality` gives it its inputs."""
    return Shader.make(Shader.SL_GLSL, _SURFACE_VERTEX, SURFACE_FRAGMENT)


def picture() -> Shader:
    """Return the shader that shows the lit scene."""
    return Shader.make(Shader.SL_GLSL, _PICTURE_VERTEX, _PICTURE_FRAGMENT)
