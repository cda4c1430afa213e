"""What an effect may know of the scene around it: its own path, and the force fields that it lists."""

from collections.abc import Mapping
from typing import NamedTuple

from .history import Track
from .path import Path

# The numbers of a field, under Blender's names. They take keys.
NUMBERS = (
    *("strength", "size", "falloff_power", "distance_min", "distance_max"),
    *("radial_falloff", "radial_min", "radial_max"),
)


class Switches(NamedTuple):
    """The settings of a field that hold for all time, under Blender's names."""

    type: str
    shape: str = "POINT"
    falloff_type: str = "SPHERE"
    z_direction: str = "BOTH"
    use_min_distance: bool = False
    use_max_distance: bool = False
    use_radial_min: bool = False
    use_radial_max: bool = False
    use_gravity_falloff: bool = False
    use_global_coords: bool = False
    apply_to_location: bool = True
    seed: int = 1


class Field(NamedTuple):
    switches: Switches
    numbers: Mapping[str, Track | float]  # one for each of NUMBERS
    path: Path

    @property
    def stamp(self) -> tuple[object, ...]:
        numbers = [each.stamp if isinstance(each, Track) else each for each in self.numbers.values()]
        return tuple(self.switches), numbers, self.path.stamp

    @property
    def changes(self) -> bool:
        return self.path.moves or any(isinstance(each, Track) for each in self.numbers.values())


class World(NamedTuple):
    path: Path | None = None  # the effect's own, if its past matters
    fields: tuple[Field, ...] = ()
