"""Where the camera starts in Dreaming Dragon."""

from sim.view.render.orbit import Orbit

DRAGON_VIEW = Orbit(target=(0, -12, 60), distance_mm=580)
