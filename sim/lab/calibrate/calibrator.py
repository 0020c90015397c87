"""The calibrate command: fits sizes, then masses, then friction, rolling resistance and restitution.

For each experiment on a board, simulation finds the value that the contact needs. `fitting` then shares
those values out among the materials, and every measurement is simulated again on the finished scene.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path

from sim import registry
from sim.core.definition import lay_out
from sim.engine.layout import Layout
from sim.engine.statics import PRESENT_TENSE
from sim.errors import InputError, PileError
from sim.lab.calibrate.experiments import Outcome, posture_of, simulate
from sim.lab.calibrate.fitting import Fit, Target, fit_greatest, fit_means
from sim.lab.calibrate.measurements import Measurement, MeasurementFile, Quantity, read_measurements
from sim.lab.calibrate.open_keys import MATERIAL_KEYS, next_readings
from sim.lab.calibrate.result import Calibration, Comparison
from sim.lab.requests import CalibrateRequest, Feedback
from sim.lab.results import Interruption, figure
from sim.lab.subject import Subject, changes_between
from sim.scene.keys import KeyPath, SchemaNode, dotted, root_node
from sim.scene.load import vary
from sim.scene.measurable import Measurable
from sim.scene.overrides import value_at, with_value
from sim.scene.schema import Scene
from sim.session.inspection import inspect_scene, size_mm
from sim.spelling import advice, meant

_ON_A_BOARD: tuple[Quantity, ...] = ("slides_at_deg", "rolls_at_deg", "bounces_to_mm")
_MOST_TRIALS = 10
_CLOSE = 0.15  # The search for a contact's value stops within this share of the tolerance.
_LEAST = 1e-3  # Angles in degrees and heights in mm count as at least this, so that they have a logarithm.
_STEEPEST_DEG = 89.9
_LEAST_GRAVITY_MM_S2 = 100  # With less, an experiment would take too long to end.
_LENGTH = re.compile(r"[\d.]+ mm")  # A fault is not new merely because a length in it has changed.


def calibrate(request: CalibrateRequest, feedback: Feedback) -> Calibration:
    """Fit a scene to a file of measurements. After Ctrl+C the result has no figures.

    Raises:
        InputError: if the file is faulty, or names a piece or a material that the scene lacks.
    """
    file = read_measurements(request.measurements)
    if request.out and request.out.exists() and request.out.samefile(file.path):
        raise InputError(f"--out {request.out} would overwrite the measurements. Choose another name.")
    scene = Subject.of(request.scene or file.scene_path(), request.engine).scene
    try:
        calibrator = _Calibrator(scene, file)
        with feedback.progress(2 * len(file.measurements), "") as advance:
            return calibrator.run(advance)
    except KeyboardInterrupt:
        return Calibration(Interruption(), scene, file.path, len(file.measurements))


class _Calibrator:
    """Holds a scene while one quantity after another is fitted."""

    def __init__(self, scene: Scene, file: MeasurementFile) -> None:
        self._path, self._layout = file.path, lay_out(scene)
        # A game's default materials are written out, so that setting one key does not reset the others.
        self._original = self._scene = scene.replace(materials=self._layout.materials)
        self._pieces = registry.definition(scene.game).measurable(scene, self._layout)
        self._measurements = [self._resolved(each, file.path) for each in file.measurements]
        self._unused: dict[int, str] = {}  # These measurements are left out of the fit, each for a reason.
        self._contradictions: list[list[int]] = []
        self._targets: dict[Quantity, list[Target]] = {}  # These were fitted to the materials.

    def run(self, advance: Callable[[], object]) -> Calibration:
        """Fit the scene and compare it with the measurements, calling `advance` twice for each."""
        self._set_aside_the_impossible()
        self._fit_lengths()
        self._fit_masses()
        for _ in range(sum(each.on is None for each in self._measurements)):
            advance()
        for quantity in _ON_A_BOARD:
            self._fit_contacts(quantity, advance)
        comparisons = []
        for index, measurement in enumerate(self._measurements):
            outcome = self._simulate(measurement)
            problem = self._unused.get(index) or _wrong_way(measurement, outcome)
            comparisons.append(Comparison(measurement, outcome, problem))
            advance()
        return Calibration(
            None,
            self._scene,
            self._path,
            len(comparisons),
            comparisons,
            sorted(self._contradictions),
            changes_between(self._original, self._scene),
            next_readings(self._layout, self._pieces, self._targets),
            self._new_faults(),
        )

    def _new_faults(self) -> list[str]:
        """Return what `check` finds wrong with the fitted scene, and did not with the original."""
        faults = _faults(self._scene) if self._scene != self._original else []
        before = {_LENGTH.sub("", fault) for fault in _faults(self._original)} if faults else set()
        return [fault for fault in faults if _LENGTH.sub("", fault) not in before]

    def _resolved(self, measurement: Measurement, path: Path) -> Measurement:
        """Return a measurement with its names as the scene spells them, or raise InputError."""
        layout, written = self._layout, measurement.piece
        if not (piece := meant(written, self._pieces)):
            fix = advice(written, self._pieces) if self._pieces else "It has no pieces."
            raise InputError(f"{path}: {self._scene.name} has no piece {written!r} to measure. {fix}")
        is_loose = self._pieces[piece].piece in layout.rows
        if not is_loose and measurement.quantity != "length_mm":
            material = layout.by_name[self._pieces[piece].piece].material
            raise InputError(
                f"{path}: {piece} is fixed, so only its length_mm can be measured. "
                f'For its surface, measure a loose piece with on = "{material}".'
            )
        if measurement.on is None:
            return measurement._replace(piece=piece)
        if not (surface := meant(measurement.on, layout.materials)):
            fix = advice(measurement.on, layout.materials)
            raise InputError(f"{path}: on names a material, and none is called {measurement.on!r}. {fix}")
        if layout.physics.gravity_mm_s2 < _LEAST_GRAVITY_MM_S2:
            raise InputError(f"{measurement.what} needs gravity. Raise physics.gravity_mm_s2.")
        return measurement._replace(piece=piece, on=surface)

    def _piece(self, measurement: Measurement) -> Measurable:
        return self._pieces[measurement.piece]

    def _simulate(self, measurement: Measurement) -> Outcome:
        return simulate(self._layout, self._piece(measurement).piece, measurement)

    def _usable(self, quantity: Quantity) -> Iterator[tuple[int, Measurement]]:
        for index, measurement in enumerate(self._measurements):
            if measurement.quantity == quantity and index not in self._unused:
                yield index, measurement

    def _set_aside_the_impossible(self) -> None:
        for index, each in enumerate(self._measurements):
            lowest, highest = min(each.readings), max(each.readings)
            if each.dropped_from_mm and highest > each.dropped_from_mm:
                self._unused[index] = f"A bounce of {highest:g} mm is higher than the drop."
            elif each.repeats_disagree(posture_of(self._layout.shape_of(self._piece(each).piece)).is_round):
                self._unused[index] = (
                    f"Its repeats disagree, from {lowest:g} to {highest:g}. Take them again."
                )
                self._contradictions.append([index])

    def _fit_lengths(self) -> None:
        """Fit the scales a section of the scene at a time, since a placed piece's multiplies its kind's."""
        table = self._scene.model_dump(mode="json")
        sections: dict[object, dict[int, tuple[KeyPath, float]]] = {
            each.scale_key[0]: {} for each in self._pieces.values() if each.scale_key
        }
        for index, measurement in self._usable("length_mm"):
            if key := self._piece(measurement).scale_key:
                sections[key[0]][index] = key, value_at(table, key)
            else:
                self._unused[index] = f"No key of this scene sets the size of every {measurement.piece}."
        for scales in sections.values():
            fitted = self._fit_proportions(scales)
            values: dict[KeyPath, object] = {}
            for index, (key, before) in scales.items():
                supports = self._piece(self._measurements[index]).supports
                if supports and fitted.get(key, before) != before:
                    values |= supports(fitted[key] > before)
            self._set({**values, **fitted})

    def _fit_masses(self) -> None:
        """Fit a material's density to its first piece to be weighed. One that disagrees gets its own mass."""
        keys: dict[int, tuple[KeyPath, float]] = {}
        chosen: dict[str, tuple[KeyPath, float]] = {}  # Each piece's first measurement chooses its key.
        first_density: dict[str, float] = {}
        for index, measurement in self._usable("mass_g"):
            name, _, own_key, _ = self._piece(measurement)
            piece, density = self._layout.by_name[name], self._layout.material_of(name).density_g_cm3
            key, mass_g = ("materials", piece.material, MATERIAL_KEYS["mass_g"]), self._layout.mass_g(piece)
            needed, (least, most) = density * measurement.mean / mass_g, self._limits(key)
            follows = (
                piece.mass_g is None
                and least <= needed <= most
                and math.isclose(
                    needed,
                    first_density.setdefault(piece.material, needed),
                    rel_tol=measurement.tolerance / measurement.mean,
                )
            )
            keys[index] = chosen.setdefault(
                name, (own_key, mass_g) if own_key and not follows else (key, density)
            )
        values = self._fit_proportions(keys)
        densities = [str(key[1]) for key in values if key[-1] == MATERIAL_KEYS["mass_g"]]
        self._targets["mass_g"] = [Target(0, (name, name), 1, 1, 1) for name in densities]
        self._set(values)

    def _fit_proportions(self, keys: Mapping[int, tuple[KeyPath, float]]) -> dict[KeyPath, float]:
        """Fit keys to which measurements are proportional. `keys` has each one's key and its value now."""
        targets = []
        for index, (key, value) in keys.items():
            measurement, (least, most) = self._measurements[index], self._limits(key)
            best = value * measurement.mean / self._simulate(measurement).value
            if least <= best <= most:
                leeway = 1 + measurement.tolerance / measurement.mean
                targets.append(Target(index, (dotted(key),) * 2, best, best / leeway, best * leeway))
            else:
                self._unused[index] = (
                    f"It needs {dotted(key)} to be {best:.3g}, which must be from {least:g} to {most:g}. "
                    "Check its unit."
                )
        fit = fit_means({dotted(key): value for key, value in keys.values()}, targets)
        self._contradictions += fit.contradictions
        return {key: fit.values[dotted(key)] for key, _ in keys.values() if dotted(key) in fit.values}

    def _fit_contacts(self, quantity: Quantity, advance: Callable[[], object]) -> None:
        key, targets = MATERIAL_KEYS[quantity], self._targets.setdefault(quantity, [])
        most = self._limits(("materials", "", key))[1]
        for index, measurement in enumerate(self._measurements):
            if measurement.quantity != quantity:
                continue
            if index not in self._unused:
                contact = _Contact(self._layout, self._piece(measurement).piece, measurement, most)
                if isinstance(found := contact.target(index), Target):
                    targets.append(found)
                else:
                    self._unused[index] = found
            advance()
        start = {name: getattr(material, key) for name, material in self._layout.materials.items()}
        fit: Fit = (
            fit_greatest(start, targets) if quantity == "rolls_at_deg" else fit_means(start, targets, most)
        )
        self._contradictions += fit.contradictions
        self._set({("materials", name, key): value for name, value in fit.values.items()})

    def _limits(self, key: KeyPath) -> tuple[float, float]:
        rules = reduce(SchemaNode.inner, key, root_node(type(self._scene))).rules
        return rules["minimum"], rules["maximum"]

    def _set(self, values: Mapping[KeyPath, object]) -> None:
        if values:
            table, root = self._scene.model_dump(mode="json"), root_node(type(self._scene))
            for key, value in values.items():
                table = with_value(table, root, key, value)
            self._scene = vary(self._scene, table)
            self._layout = lay_out(self._scene)


def _faults(scene: Scene) -> list[str]:
    try:
        found = inspect_scene(scene)
    except PileError as error:
        return [str(error)]
    falls = found.get("statics") and not found["statics"]["stands"]
    return [*found["warnings"], *["The stack does not stand."] * bool(falls)]


class _Contact:
    """Finds by simulation the value that a piece's contact with a board needs to give a measurement."""

    def __init__(self, layout: Layout, piece: str, measurement: Measurement, most: float) -> None:
        self._layout, self._piece, self._measurement, self._most = layout, piece, measurement, most
        self._pair = layout.by_name[piece].material, str(measurement.on)
        self._key = MATERIAL_KEYS[measurement.quantity]

    def target(self, index: int) -> Target | str:
        """Return what the contact needs, or a sentence on why the piece cannot give the measurement."""
        measurement = self._measurement
        # A reading of 0 says only that the value is small, and must not drag both materials to nothing.
        aim = max(measurement.mean, measurement.tolerance / 2)
        trials = self._search(aim)
        value, outcome = min(
            trials, key=lambda trial: (bool(_wrong_way(measurement, trial[1])), abs(trial[1].value - aim))
        )
        tolerance = Comparison(measurement, outcome).tolerance
        if wrong := _wrong_way(measurement, outcome):
            return wrong
        if abs(outcome.value - measurement.mean) > tolerance:
            others = (_wrong_way(measurement, each) for _, each in trials)
            nearest = f"No {self._key} gives this. The nearest that was found is {figure(outcome.value)}."
            return next(filter(None, others), nearest)
        low, high = (self._ideal(aim + sign * tolerance) / self._ideal(aim) for sign in (-1, 1))
        return Target(index, self._pair, value, value * low, value * high)

    def _search(self, aim: float) -> list[tuple[float, Outcome]]:
        """Try the scene's value first, and then correct it by the textbook's formula, within a bracket."""
        one, other = (getattr(self._layout.materials[name], self._key) for name in self._pair)
        value = max(one, other) if self._measurement.quantity == "rolls_at_deg" else math.sqrt(one * other)
        value = value or min(self._ideal(aim), self._most)
        trials: list[tuple[float, Outcome]] = []
        low, high = 0.0, math.inf
        while len(trials) < _MOST_TRIALS and all(value != tried for tried, _ in trials):
            trials.append((value, outcome := self._outcome(value)))
            if _wrong_way(self._measurement, outcome):
                # A piece moves in another way when its value is too high. If the textbook's is, none will do.
                high, value = value, min(self._ideal(aim), value)
                continue
            if abs(outcome.value - aim) <= _CLOSE * self._measurement.tolerance:
                break
            low, high = (value, high) if outcome.value < aim else (low, value)
            value = min(value * self._ideal(aim) / self._ideal(outcome.value), self._most)
            if not low < value < high and high < math.inf:
                value = (low + high) / 2
        return trials

    def _ideal(self, reading: float) -> float:
        """Return the value that gives a reading by the textbook, for a block or a ball."""
        reading, drop_mm = max(reading, _LEAST), self._measurement.dropped_from_mm
        if drop_mm:
            return math.sqrt(reading / drop_mm)
        slope = math.tan(math.radians(min(reading, _STEEPEST_DEG)))
        if self._measurement.quantity == "slides_at_deg":
            return slope
        diameter_mm = float(sorted(size_mm(self._layout, self._layout.by_name[self._piece]))[1])
        return slope * diameter_mm / 2

    def _outcome(self, value: float) -> Outcome:
        materials = self._layout.materials
        tried = {name: materials[name].replace(**{self._key: value}) for name in self._pair}
        return simulate(self._layout.replace(materials=materials | tried), self._piece, self._measurement)


def _wrong_way(measurement: Measurement, outcome: Outcome) -> str | None:
    """Return a sentence if a piece on a tilted board moved in another way than was measured."""
    # A faceted piece, such as a pencil, rolls by tipping from face to face.
    ways: Sequence[str] = ("slid",) if measurement.quantity == "slides_at_deg" else ("rolled", "tipped")
    if outcome.how is None or outcome.how in ways:
        return None
    return f"It {PRESENT_TENSE[outcome.how]} at {figure(outcome.value)}°, before it {PRESENT_TENSE[ways[0]]}."
