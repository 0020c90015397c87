"""The pincher's mechanism in Rapier: a motorised hand, and two jaws that hinge on it."""

import math

import rapier3d as rapier

from sim.engine.backend import NEWTON, Joints
from sim.engine.geometry import ORIGIN, clamped, from_degrees
from sim.engine.layout import JAWS, TICKS_PER_SECOND, Layout, PincherBuild
from sim.engine.rapier.shapes import CM_PER_MM, isometry
from sim.engine.rapier.solver import Solver

# The hand and the jaws weigh about as much as Bullet's links, so that the pincher answers alike on both.
_HAND_GRAMS, _JAW_GRAMS = 8.0, 3.0
_LEVEL_GRAMS = 60.0, 20.0  # Light jaws would sink into a block's end, and let it roll out of them.
_SWIVEL_LEVER_MM = 30.0
# Rapier has no gears, so springs draw both jaws to one angle. At the full grip, each tip lags by this much.
_GIVE_MM = 0.25
_ACROSS, _ALONG = rapier.Vec3(0, 1, 0), rapier.Vec3(0, 0, 1)  # These go across the gap, and up to the hinge.
_AXES = rapier.JointAxis
_MOTORS = (_AXES.LIN_X, _AXES.LIN_Y, _AXES.LIN_Z, _AXES.ANG_Z, _AXES.ANG_Y)
# A motor's force is its gain times the speed that it lacks. The upright one yields a little, as a hand does,
# or tips that are sent a millimetre too deep would press so hard on the ground that they could not close.
_GAINS = (1e6, 1e6, 4e3, 1e8, 1e8)


class Gantry:
    """Implements `Mechanism` with impulse joints.

    A chain of a joint for each axis would stretch by millimetres under load. So the hand hangs from one
    joint, whose frames are turned to the pincher's heading and tilt at each tick.
    """

    def __init__(self, solver: Solver, layout: Layout, build: PincherBuild) -> None:
        world, shape = solver.world, layout.shapes[build.shape]
        self._length_mm = shape.below()
        self._solver = solver
        self._joints: Joints = (0.0,) * 7
        self._velocities: Joints = (0.0,) * 7
        self._jaw_aim = 0.0
        self._is_placed = True
        self._forces_n = (0.0, 0.0)
        swing = (self._length_mm * CM_PER_MM) ** 2
        hand_grams, jaw_grams = _LEVEL_GRAMS if build.level else (_HAND_GRAMS, _JAW_GRAMS)
        hand = world.add_body(_link(hand_grams, 1.5 * hand_grams * swing))
        self._links = [world.rigid_bodies[hand]]
        masks, joints = rapier.JointAxesMask, world.impulse_joints
        unrolling = rapier.GenericJoint.builder(masks.ANG_X).build()
        handles = [joints.insert(world.add_body(rapier.RigidBody.fixed()), hand, unrolling)]
        for jaw, yaw_deg in zip(JAWS, (0, 180), strict=True):
            link = _link(jaw_grams, 2 * swing)
            self._links.append(solver.add_body(jaw, link, shape, layout.materials[build.material]))
            frame = isometry((0, 0, self._length_mm, *from_degrees(0, 0, yaw_deg)))
            hinge = rapier.GenericJoint.builder(masks.LOCKED_REVOLUTE_AXES).local_frame1(frame).build()
            handles.append(joints.insert(hand, solver.handles[jaw], hinge))
        self._arm, *self._hinges = (joints[handle].data for handle in handles)
        for axis in _MOTORS:
            self._arm.set_motor_model(axis, rapier.MotorModel.FORCE_BASED)
        for hinge in self._hinges:
            hinge.set_motor_model(_AXES.ANG_X, rapier.MotorModel.FORCE_BASED)

    def joints(self) -> Joints:
        """Return where the latest tick left the joints."""
        hand, *jaws = self._links
        # Euler's angles are undefined for a level pincher, so the angles come from the links' axes.
        at, turn, last_yaw = hand.translation, hand.rotation, self._joints[3]
        across, (x, y, z) = turn.transform_vector(_ACROSS), turn.transform_vector(_ALONG).to_tuple()
        yaw = last_yaw + math.remainder(math.atan2(-across.x, across.y) - last_yaw, math.tau)
        tilt = math.atan2(x * across.y - y * across.x, z)
        one, other = (math.asin(across.dot(jaw.rotation.transform_vector(_ALONG))) for jaw in jaws)
        self._joints = (at.x / CM_PER_MM, at.y / CM_PER_MM, at.z / CM_PER_MM, yaw, tilt, -one, other)
        return self._joints

    def set_joints(self, joints: Joints, velocities: Joints) -> None:
        """Put the joints in a state directly. The bodies follow only when they are needed."""
        self._joints, self._velocities, self._is_placed = joints, velocities, False
        self._jaw_aim = (joints[5] + joints[6]) / 2

    def place(self) -> None:
        """Move the bodies to where the joints were last set."""
        if self._is_placed:
            return
        self._is_placed = True
        x, y, z, yaw, tilt, *_ = self._joints
        level_mm, up_mm = self._length_mm * math.sin(tilt), self._length_mm * math.cos(tilt)
        hinge = (x + level_mm * math.cos(yaw), y + level_mm * math.sin(yaw), z + up_mm)
        yaw, tilt, first, second = map(math.degrees, self._joints[3:])
        poses = [
            (x, y, z, *from_degrees(0, tilt, yaw)),
            (*hinge, *from_degrees(first, tilt, yaw)),
            (*hinge, *from_degrees(second, -tilt, yaw + 180)),
        ]
        velocity = rapier.Vec3(*self._velocities[:3]) * CM_PER_MM
        for link, at in zip(self._links, poses, strict=True):
            link.position, link.linvel, link.angvel = isometry(at), velocity, rapier.Vec3.zeros()

    def set_motors(self, velocities: Joints, push_force_n: float, grip_force_n: float) -> None:
        """Make the motors aim for these joint velocities, with no more than these forces."""
        self.place()
        arm, length = self._arm, self._length_mm * CM_PER_MM
        if (push_force_n, grip_force_n) != self._forces_n:
            self._forces_n, push = (push_force_n, grip_force_n), push_force_n * NEWTON * CM_PER_MM
            for axis, lever in zip(_MOTORS, (1, 1, 1, _SWIVEL_LEVER_MM * CM_PER_MM, length), strict=True):
                arm.set_motor_max_force(axis, push * lever)
        x, y, z, yawing, tilting, closing, _ = velocities
        yaw, tilt = self._joints[3:5]
        cosine, sine = math.cos(yaw) * CM_PER_MM, math.sin(yaw) * CM_PER_MM
        arm.local_frame1 = isometry((*ORIGIN, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2)))
        arm.local_frame2 = isometry((*ORIGIN, 0, -math.sin(tilt / 2), 0, math.cos(tilt / 2)))
        speeds = (x * cosine + y * sine, y * cosine - x * sine, z * CM_PER_MM, yawing, tilting)
        for axis, speed, gain in zip(_MOTORS, speeds, _GAINS, strict=True):
            arm.set_motor_velocity(axis, speed, gain)
        self._set_jaws(closing / TICKS_PER_SECOND, grip_force_n)

    def _set_jaws(self, turn: float, grip_force_n: float) -> None:
        """Aim both jaws' springs an angle farther on, but no farther from the jaws than the grip allows."""
        give, middle = _GIVE_MM / self._length_mm, sum(self._joints[5:]) / 2
        # Jaws that hold nothing must be led by a whole tick's turn, or they would open and close too slowly.
        lead = give if self._solver.are_jaws_touching else give + abs(turn)
        self._jaw_aim = clamped(self._jaw_aim + turn, middle - lead, middle + lead)
        stiffness = grip_force_n * NEWTON * self._length_mm * CM_PER_MM**2 / give
        for hinge in self._hinges:
            hinge.set_motor(_AXES.ANG_X, self._jaw_aim, 0, stiffness, stiffness / 100)


def _link(grams: float, inertia: float) -> rapier.RigidBodyBuilder:
    mass = rapier.MassProperties(ORIGIN, grams, (inertia, inertia, inertia))
    return rapier.RigidBody.dynamic().gravity_scale(0).can_sleep(False).additional_mass_properties(mass)
