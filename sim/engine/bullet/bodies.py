"""Makes Bullet's bodies from pieces and their materials."""

import math
from typing import Any

from sim.engine.bullet.client import UNITS_PER_GRAM, UNITS_PER_MM, Client, pybullet, units
from sim.engine.bullet.colliders import ColliderFactory
from sim.engine.geometry import Pose
from sim.engine.layout import TABLE, Arrangement, Layout, Material, Piece
from sim.engine.stepping.forms import Form, outline_of

# Collision groups. Group 1 is Bullet's own for rays, which it tests against every mask.
FIXED_GROUP = 2
ASLEEP = pybullet.ACTIVATION_STATE_ENABLE_SLEEPING | pybullet.ACTIVATION_STATE_SLEEP

# Stacks are scaled to this total mass, since Bullet caps rolling friction once an impulse reaches one unit.
_TOTAL_MASS = 0.01


def contact_properties(material: Material) -> dict[str, float]:
    """Return a material's friction and restitution as keywords for `changeDynamics`.

    Bullet multiplies the two bodies' figures, so roots make them meet at the geometric mean.
    """
    return {"lateralFriction": math.sqrt(material.friction), "restitution": math.sqrt(material.restitution)}


def rolling_properties(roll_mm: float, spin_mm: float, against: Material) -> dict[str, float]:
    """Return the keywords that resist rolling and spinning on another material, with these coefficients.

    Bullet multiplies a body's coefficients by the other body's friction, so they are divided by it here.
    """
    per_mm = UNITS_PER_MM / math.sqrt(max(against.friction, 1e-6))
    return {"rollingFriction": roll_mm * per_mm, "spinningFriction": spin_mm * per_mm}


class BodyFactory:
    """Makes the bodies of one world."""

    def __init__(self, client: Client, layout: Layout) -> None:
        self._client = client
        self._layout = layout
        self._is_heap = layout.arrangement is Arrangement.HEAP
        self.colliders = ColliderFactory(client, layout, exact=not self._is_heap)
        self.units_per_gram = UNITS_PER_GRAM
        if layout.moving and not self._is_heap:
            self.units_per_gram = _TOTAL_MASS / sum(map(layout.mass_g, layout.moving))

    def fixed(self, piece: Piece, at: Pose) -> list[int]:
        """Create the bodies of a fixed piece, and return their ids.

        Among stacks each hull gets its own body, so that a piece can glide over some and strike others. A
        heap's world is built at every move, and one body for them all is made in less than half the time.
        """
        key = piece.shape
        colliders = [self.colliders.whole(key)] if self._is_heap else self.colliders.separate(key)
        bodies = [self._body(0, collider, at) for collider in colliders]
        surface = self._surface(piece)
        for body in bodies:
            # Awake, even a fixed body has its bounds worked out at every substep.
            self._client.changeDynamics(body, -1, activationState=ASLEEP, **surface)
        return bodies

    def moving(self, piece: Piece, at: Pose, alternative: bool = False) -> int:
        """Create the body of a moving piece, and return its id."""
        layout, shape = self._layout, self._layout.shapes[piece.shape]
        inertia = self.inertia(piece)
        body = self._body(inertia["mass"], self.colliders.whole(piece.shape, alternative), at)
        self._client.changeDynamics(
            body,
            -1,
            **inertia,
            linearDamping=0,
            angularDamping=1 - math.exp(-layout.materials[piece.material].spin_damping_per_s),
            # Without anchors a heap creeps by millimetres a second, however long the solver runs.
            # But an anchored contact lags behind a rolling piece, and drives it on for ever.
            frictionAnchor=not (self._is_heap and shape.rolls),
            **self._surface(piece),
        )
        if not self._is_heap and outline_of(shape).form is Form.BALL:
            # Bullet slows a body for a contact that is yet to come, which would eat into the bounce.
            self._client.changeDynamics(body, -1, contactProcessingThreshold=0)
        return body

    def inertia(self, piece: Piece) -> dict[str, Any]:
        """Return a moving piece's mass and moments as keywords for `changeDynamics`."""
        mass = self._layout.mass_g(piece) * self.units_per_gram
        moments = self._layout.shapes[piece.shape].inertia_mm2
        return {"mass": mass, "localInertiaDiagonal": [mass * each * UNITS_PER_MM**2 for each in moments]}

    def _surface(self, piece: Piece) -> dict[str, float]:
        layout, material = self._layout, self._layout.materials[piece.material]
        shape, table = layout.shapes[piece.shape], layout.materials[layout.by_name[TABLE].material]
        is_simple = (
            shape.rolls if self._is_heap else outline_of(shape).form in (Form.BOX, Form.BALL, Form.CYLINDER)
        )
        if piece.fixed_at or is_simple:
            return contact_properties(material)  # `RollingResistance` acts on those that roll.
        # Bullet solves three more rows for each contact with rolling resistance, which a heap cannot afford.
        resistance_mm = max(material.rolling_friction_mm, 0 if self._is_heap else table.rolling_friction_mm)
        return contact_properties(material) | rolling_properties(resistance_mm, resistance_mm, table)

    def _body(self, mass: float, collider: int, at: Pose) -> int:
        # Maximal coordinates make a plain rigid body, over twice as fast as a multibody.
        body: int = self._client.createMultiBody(
            mass,
            collider,
            self.colliders.placeholder_visual,
            units(at[:3]),
            at[3:],
            useMaximalCoordinates=True,
        )
        return body
