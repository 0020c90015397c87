"""The player's settings, and the file that keeps them. Needs no Panda3D."""

import os
import re
import tomllib
from itertools import count
from typing import Annotated, Literal, Self

import platformdirs
import tomli_w
from pydantic import Field, ValidationError, field_validator, model_validator

from sim.errors import InputError
from sim.files.reading import describe_os_error
from sim.files.writing import written_atomically
from sim.frozen import Frozen
from sim.view.input import keys

FORMAT = 1
CHANGED = "settings-changed"  # The window sends this event after any change.
RANGES = {"volume": (0.0, 1.0), "mouse_sensitivity": (0.25, 3.0), "interface_scale": (0.7, 1.3)}

_LARGEST_FILE = 65_536


def _within(name: str) -> object:
    return Field(ge=RANGES[name][0], le=RANGES[name][1])


class Settings(Frozen):
    """Everything that the player can set, as it is stored in the settings file."""

    format: Literal[1] = 1
    quality: Literal["auto", "low", "high"] = "auto"
    full_screen: bool = False
    volume: Annotated[float, _within("volume")] = 0.7
    mouse_sensitivity: Annotated[float, _within("mouse_sensitivity")] = 1.0
    interface_scale: Annotated[float, _within("interface_scale")] = 1.0
    colour_blind: bool = False
    click_to_grip: bool = False
    motion: bool = True  # Whether the camera, the scenery and the final score may move by themselves.
    offer_lesson: bool = True
    keys: dict[str, str] = Field(default_factory=dict)  # Maps actions to keys that are not the default.

    @field_validator("keys")
    @classmethod
    def _newer_actions_give_way(cls, chosen: dict[str, str]) -> dict[str, str]:
        return keys.with_spare_keys(chosen)

    @model_validator(mode="after")
    def _keys_are_usable(self) -> Self:
        for action, key in self.keys.items():
            if action not in keys.ACTIONS:
                raise ValueError(f"there is no action called {action[:30]!r}")
            if fault := keys.fault(action, key):
                raise ValueError(fault)
        if len(set(map(self.key, keys.ACTIONS))) < len(keys.ACTIONS):
            raise ValueError("one key has two jobs")
        return self

    def key(self, name: str) -> str:
        """Return the key bound to an action. Any other name is taken for a key's own."""
        return self.keys.get(name, keys.ACTIONS[name].key) if name in keys.ACTIONS else name

    def bound(self, action: str, key: str) -> Self:
        """Return these settings with a key bound to an action.

        An action that had the key takes the old one in exchange.

        Raises:
            InputError: if either action cannot have its new key.
        """
        changes = {other: self.key(action) for other in keys.ACTIONS if self.key(other) == key}
        changes[action] = key
        for changed, to in changes.items():
            if fault := keys.fault(changed, to):
                raise InputError(f"{fault[0].upper()}{fault[1:]}. Choose another key.")
        chosen = self.keys | changes
        return self.replace(keys={name: to for name, to in chosen.items() if to != keys.ACTIONS[name].key})

    def spell(self, text: str) -> str:
        """Fill in a text's placeholders for keys and for the way of gripping.

        Each `{action}` becomes its key. `{a|b}` becomes b with click-to-grip, and a without.
        """
        text = re.sub(r"\{([^{}|]*)\|([^{}|]*)\}", lambda found: found[1 + self.click_to_grip], text)
        return re.sub(
            r"\{(\w+)\}",
            lambda found: keys.spelt(self.key(found[1])) if found[1] in keys.ACTIONS else found[0],
            text,
        )


class SettingsFile:
    """The file in the user's configuration folder that keeps the settings.

    A file that cannot be used is left as it is, and set aside only when there is something to save.
    """

    def __init__(self) -> None:
        self.path = platformdirs.user_config_path("dragon-tabletop", appauthor=False) / "settings.toml"
        self.notice = ""
        self._unusable = False

    def load(self) -> Settings:
        """Return the saved settings or else the defaults, leaving a `notice` if the file is unusable."""
        try:
            return self._read() if os.path.lexists(self.path) else Settings()
        except InputError as error:
            self._unusable = True
            self.notice = f"The settings file {error}, so the defaults are in use. It is kept: {self.path}"
            return Settings(offer_lesson=False)

    def save(self, settings: Settings) -> str:
        """Write the settings, and return a notice if an unusable file was set aside.

        Raises:
            InputError: if the file cannot be written.
        """
        notice = ""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self._unusable and os.path.lexists(self.path):
                names = (self.path.with_name(f"settings-kept-{number}.toml") for number in count(1))
                kept = self.path.rename(next(name for name in names if not os.path.lexists(name)))
                notice = f"The earlier settings file is kept as {kept.name}."
        except OSError as error:
            raise InputError(f"Cannot write {self.path}: {describe_os_error(error)}.") from error
        self._unusable = False
        with written_atomically(self.path.resolve()) as draft:
            draft.write_text(tomli_w.dumps(settings.model_dump()), encoding="utf-8")
        return notice

    def _read(self) -> Settings:
        try:
            if not self.path.is_file() or self.path.stat().st_size > _LARGEST_FILE:
                raise InputError("is damaged")
            written = tomllib.loads(self.path.read_text(encoding="utf-8-sig"))
        except OSError as error:
            raise InputError(f"cannot be read ({describe_os_error(error)})") from error
        except (ValueError, RecursionError) as error:
            raise InputError("is damaged") from error
        version = written.get("format")
        if not isinstance(version, int):
            raise InputError("is damaged (it gives no format)")
        if version > FORMAT:
            raise InputError("is from a newer version")
        try:
            return Settings.model_validate(written)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))[:40] or "keys"
            raise InputError(
                f"is damaged ({where!a}: {first['msg'].removeprefix('Value error, ')})"
            ) from error
