"""The pincher's mechanism in Bullet: three slides, a swivel, a tilt and two geared jaws, all motorised."""

from operator import mul

from sim.engine.backend import NEWTON, Joints
from sim.engine.bullet.bodies import contact_properties, rolling_properties
from sim.engine.bullet.client import UNITS_PER_MM, Client, pybullet
from sim.engine.geometry import IDENTITY, ORIGIN
from sim.engine.layout import Material

JAW_LINKS = (5, 6)

_JOINTS = range(7)
_JOINT_UNITS = [UNITS_PER_MM] * 3 + [1.0] * 4
_SWIVEL_LEVER_MM = 30.0
# A link weighs about as much as a piece, since the solver converges slowly across a large ratio.
_LINK_GRAMS = 2.0
_LIGHT_GRIP_N = 0.5
# Bullet does not warm-start a multibody's contacts, so a squeeze is never fully solved and the jaws sink in.
# Only the ratio of stiffness to damping matters. It pushes a jaw out of a piece at a rate of 150 a second.
_STIFF_CONTACT = {"contactStiffness": 150e5, "contactDamping": 1e5}


class Gantry:
    """Implements `Mechanism` as a multibody with velocity motors."""

    def __init__(
        self,
        client: Client,
        jaw_collider: int,
        jaw_length_mm: float,
        material: Material,
        units_per_gram: float,
        grip_force_n: float,
    ) -> None:
        self._client = client
        # A motor's squeeze builds up by its link's momentum at each iteration, so a firm grip needs mass.
        self._link_mass = _LINK_GRAMS * max(grip_force_n / _LIGHT_GRIP_N, 1) * units_per_gram
        self._units_per_newton = NEWTON * units_per_gram * UNITS_PER_MM
        self._jaw_length_mm = jaw_length_mm
        self._unplaced: tuple[Joints, Joints] | None = None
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

    def joints(self) -> Joints:
        """Return where the latest substep left the joints."""
        states = self._client.getJointStates(self.body, _JOINTS)
        return [state[0] / scale for state, scale in zip(states, _JOINT_UNITS, strict=True)]

    def set_joints(self, joints: Joints, velocities: Joints) -> None:
        """Put the joints in a state directly. The body follows only when it is needed."""
        self._unplaced = joints, velocities

    def place(self) -> None:
        """Move the body to where the joints were last set."""
        if self._unplaced:
            for joint, scale, at, speed in zip(_JOINTS, _JOINT_UNITS, *self._unplaced, strict=True):
                self._client.resetJointState(self.body, joint, at * scale, speed * scale)
            self._unplaced = None

    def set_motors(self, velocities: Joints, push_force_n: float, grip_force_n: float) -> None:
        """Make the motors aim for these joint velocities, with no more than these forces."""
        self.place()
        push = push_force_n * self._units_per_newton
        swivel = push * _SWIVEL_LEVER_MM * UNITS_PER_MM
        length = self._jaw_length_mm * UNITS_PER_MM
        grip = grip_force_n * self._units_per_newton * length
        self._client.setJointMotorControlArray(
            self.body,
            _JOINTS,
            pybullet.VELOCITY_CONTROL,
            targetVelocities=list(map(mul, velocities, _JOINT_UNITS)),
            forces=[push, push, push, swivel, push * length, grip, grip],
        )

    def _assemble(self, jaw: int) -> int:
        client = self._client
        length = self._jaw_length_mm * UNITS_PER_MM
        hinge = (0, 0, length)
        body: int = client.createMultiBody(
            0,
            linkMasses=[self._link_mass] * 7,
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
            mass = self._link_mass
            swing = mass * (length**2 if link in JAW_LINKS else 1)
            client.changeDynamics(body, link, localInertiaDiagonal=[swing, mass, mass])
        # A gear makes the jaws close on the middle. Without it the pair would flop to one side.
        first, second = JAW_LINKS
        gear = client.createConstraint(
            body, first, body, second, pybullet.JOINT_GEAR, (1, 0, 0), ORIGIN, ORIGIN
        )
        client.changeConstraint(gear, gearRatio=-1, maxForce=1e9, erp=0.2)
        return body
