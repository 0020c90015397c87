"""The pincher's mechanism in Bullet: three slides, a swivel, a tilt and two geared jaws, all motorised."""

import numpy as np

from sim.engine.bullet.bodies import contact_properties, rolling_properties
from sim.engine.bullet.client import UNITS_PER_GRAM, UNITS_PER_MM, UNITS_PER_NEWTON, Client, pybullet
from sim.engine.geometry import IDENTITY, ORIGIN, Array
from sim.engine.layout import Material

JAW_LINKS = (5, 6)

_JOINTS = range(7)
_JOINT_UNITS = np.array([UNITS_PER_MM] * 3 + [1.0] * 4)
_SWIVEL_LEVER_MM = 30.0
# A link weighs about as much as a piece, since the solver converges slowly across a large ratio.
_LINK_MASS = 2.0 * UNITS_PER_GRAM
# Bullet does not warm-start a multibody's contacts, so a squeeze is never fully solved and the jaws sink in.
# Only the ratio of stiffness to damping matters. It pushes a jaw out of a piece at a rate of 150 a second.
_STIFF_CONTACT = {"contactStiffness": 150e5, "contactDamping": 1e5}


class Gantry:
    """Implements `Mechanism` as a multibody with velocity motors."""

    def __init__(self, client: Client, jaw_collider: int, jaw_length_mm: float, material: Material) -> None:
        self._client = client
        self._jaw_length_mm = jaw_length_mm
        self.body = self._assemble(jaw_collider)
        rolling = rolling_properties(material.rolling_friction_mm, material.rolling_friction_mm, material)
        for link in JAW_LINKS:
            client.changeDynamics(
                self.body,
                link,
                frictionAnchor=True,
                **_STIFF_CONTACT,
                **contact_properties(material),
                **rolling,
            )

    def joints(self) -> Array:
        """Return where the latest substep left the joints."""
        states = self._client.getJointStates(self.body, _JOINTS)
        joints: Array = np.array([state[0] for state in states]) / _JOINT_UNITS
        return joints

    def set_joints(self, joints: Array, velocities: Array) -> None:
        """Put the joints in a state directly, with no collision on the way."""
        places, speeds = joints * _JOINT_UNITS, velocities * _JOINT_UNITS
        for joint in _JOINTS:
            self._client.resetJointState(self.body, joint, places[joint], speeds[joint])

    def set_motors(self, velocities: Array, push_force_n: float, grip_force_n: float) -> None:
        """Make the motors aim for these joint velocities, with no more than these forces."""
        push = push_force_n * UNITS_PER_NEWTON
        swivel = push * _SWIVEL_LEVER_MM * UNITS_PER_MM
        length = self._jaw_length_mm * UNITS_PER_MM
        grip = grip_force_n * UNITS_PER_NEWTON * length
        self._client.setJointMotorControlArray(
            self.body,
            _JOINTS,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=(velocities * _JOINT_UNITS).tolist(),
            forces=[push, push, push, swivel, push * length, grip, grip],
        )

    def _assemble(self, jaw: int) -> int:
        client = self._client
        length = self._jaw_length_mm * UNITS_PER_MM
        hinge = (0, 0, length)
        body: int = client.createMultiBody(
            0,
            linkMasses=[_LINK_MASS] * 7,
            linkCollisionShapeIndices=[-1] * 5 + [jaw] * 2,
            linkVisualShapeIndices=[-1] * 7,
            linkPositions=[ORIGIN] * 5 + [hinge] * 2,
            linkOrientations=[IDENTITY] * 6 + [(0, 0, 1, 0)],
            linkInertialFramePositions=[ORIGIN] * 7,
            linkInertialFrameOrientations=[IDENTITY] * 7,
            linkParentIndices=[0, 1, 2, 3, 4, 5, 5],
            linkJointTypes=[pybullet.JOINT_PRISMATIC] * 3 + [pybullet.JOINT_REVOLUTE] * 4,
            linkJointAxis=[(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 0, 0)],
        )
        for link in _JOINTS:
            swing = _LINK_MASS * (length**2 if link in JAW_LINKS else 1)
            client.changeDynamics(body, link, localInertiaDiagonal=[swing, _LINK_MASS, _LINK_MASS])
        # A gear makes the jaws close on the middle. Without it the pair would flop to one side.
        first, second = JAW_LINKS
        gear = client.createConstraint(
            body, first, body, second, pybullet.JOINT_GEAR, (1, 0, 0), ORIGIN, ORIGIN
        )
        client.changeConstraint(gear, gearRatio=-1, maxForce=1e9, erp=0.2)
        return body
