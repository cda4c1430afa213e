"""The object, in no scene, that holds the viewport's lighter sample of an effect."""

from typing import Any

from ..bodies.body import Body
from ..nodes import gate, modifiers


def holder_of(obj: Any) -> Any | None:
    return modifiers.get(obj, gate.MARK, gate.SAMPLE)


def holder(obj: Any, body: Body) -> Any:
    found = holder_of(obj)
    if found is None:
        name = f".{obj.name} Sample"
        found = body.new_object(name)
        gate.set_input(obj, gate.SAMPLE, found)
    if found.data.materials[:] != obj.data.materials[:]:
        found.data.materials.clear()
        for material in obj.data.materials:
            found.data.materials.append(material)
    return found


def stop_sharing(obj: Any, taken: set[int]) -> None:
    found = holder_of(obj)
    if found and found.session_uid in taken:
        gate.set_input(obj, gate.SAMPLE, None)
    elif found:
        taken.add(found.session_uid)
