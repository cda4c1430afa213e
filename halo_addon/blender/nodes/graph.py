"""Builds node trees from ordinary arithmetic."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import ID, Node, NodeSocket, NodeTree

COLUMN, ROW = 200, 190


def new_tree(name: str, kind: str) -> Any:
    """A node group for "Geometry", "Shader" or "Compositor" nodes."""
    return bpy.data.node_groups.new(name, f"{kind}NodeTree")  # pyright: ignore


def _driver_variable(socket: NodeSocket) -> Any:
    curve: Any = socket.driver_add("default_value")
    curve.keyframe_points.clear()
    curve.driver.type = "SUM"
    return curve.driver.variables.new()


def follow(socket: NodeSocket, owner: ID, path: str) -> Any:
    """Drive a socket from a property, with no Python. Returns the driver's target."""
    target = _driver_variable(socket).targets[0]
    target.id_type = owner.id_type
    target.id, target.data_path = owner, path
    return target


def follow_scene(socket: NodeSocket, path: str) -> None:
    """Drive a socket from a property of whichever scene is being evaluated."""
    variable = _driver_variable(socket)
    variable.type = "CONTEXT_PROP"
    variable.targets[0].context_property, variable.targets[0].data_path = "ACTIVE_SCENE", path


def upstream(tree: NodeTree, ends: Iterable[Any]) -> set[Any]:
    """These nodes, and all that feed them."""
    sources: dict[Any, list[Any]] = {}
    for link in tree.links:
        sources.setdefault(link.to_node, []).append(link.from_node)
    found, waiting = set(), list(ends)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += sources.get(node, ())
    return found


class Wire:
    """An output socket that takes + - * and /."""

    def __init__(self, graph: "Graph", socket: NodeSocket) -> None:
        self.graph = graph
        self.socket: Any = socket

    def __add__(self, other: "Operand") -> "Wire":
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: "Operand") -> "Wire":
        return self.graph.math("SUBTRACT", self, other)

    def __rsub__(self, other: "Operand") -> "Wire":
        return self.graph.math("SUBTRACT", other, self)

    def __mul__(self, other: "Operand") -> "Wire":
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: "Operand") -> "Wire":
        return self.graph.math("DIVIDE", self, other)

    def __rtruediv__(self, other: "Operand") -> "Wire":
        return self.graph.math("DIVIDE", other, self)

    __radd__ = __add__
    __rmul__ = __mul__


Operand = Wire | float | tuple[float, ...]


def _is_vector(value: object) -> bool:
    return isinstance(value, tuple) or (isinstance(value, Wire) and value.socket.type in ("VECTOR", "RGBA"))


class Outputs:
    """A new node. Index it by position or by name for a wire."""

    def __init__(self, graph: "Graph", node: Node) -> None:
        self._graph = graph
        self.node: Any = node

    def __getitem__(self, key: int | str) -> Wire:
        return Wire(self._graph, self.node.outputs[key])


class Graph:
    def __init__(self, tree: NodeTree) -> None:
        self.tree: Any = tree

    def node(self, kind: str, inputs: dict[Any, Any] | None = None, **properties: object) -> Outputs:
        node = self.tree.nodes.new(kind)
        for name, value in properties.items():
            setattr(node, name, value)
        for key, value in (inputs or {}).items():
            self.feed(node.inputs[key], value)
        return Outputs(self, node)

    def feed(self, socket: Any, value: object) -> None:
        if isinstance(value, Wire):
            self.tree.links.new(value.socket, socket)
        elif socket.type == "VECTOR" and isinstance(value, int | float):
            socket.default_value = (value, value, value)
        else:
            socket.default_value = value

    def math(self, operation: str, *operands: Operand, clamp: bool = False) -> Wire:
        if any(_is_vector(operand) for operand in operands):
            return self.vector(operation, *operands)
        return self.node("ShaderNodeMath", dict(enumerate(operands)), operation=operation, use_clamp=clamp)[0]

    def vector(self, operation: str, *operands: Operand) -> Wire:
        outputs = self.node("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)
        return outputs[1 if operation in ("LENGTH", "DISTANCE", "DOT_PRODUCT") else 0]

    def as_number(self, vector: Operand) -> Wire:
        """A vector's mean, at the least cost. A colour would be weighed, by figures that need not add up to 1."""
        return self.node("ShaderNodeMath", {0: vector, 1: 0}, operation="ADD")[0]

    def split(self, vector: Wire) -> tuple[Wire, Wire, Wire]:
        parts = self.node("ShaderNodeSeparateXYZ", {0: vector})
        return parts[0], parts[1], parts[2]

    def join(self, x: Operand, y: Operand, z: Operand) -> Wire:
        return self.node("ShaderNodeCombineXYZ", {0: x, 1: y, 2: z})[0]

    def either(self, condition: Wire, if_true: Wire, if_false: Wire, kind: str = "GEOMETRY") -> Wire:
        inputs = {"Switch": condition, "True": if_true, "False": if_false}
        return self.node("GeometryNodeSwitch", inputs, input_type=kind)[0]

    def interface(self, inputs: dict[str, str], outputs: dict[str, str]) -> tuple[Outputs, Any]:
        """Give a group its sockets, as {name: kind}. Returns its input and its output node."""
        for side, sockets in (("INPUT", inputs), ("OUTPUT", outputs)):
            for name, kind in sockets.items():
                self.tree.interface.new_socket(name, in_out=side, socket_type=f"NodeSocket{kind}")
        return self.node("NodeGroupInput"), self.node("NodeGroupOutput").node

    def arrange(self) -> None:
        """Lay the nodes out in columns, so that a person can read the tree."""
        feeds: dict[str, list[str]] = {node.name: [] for node in self.tree.nodes}
        for link in self.tree.links:
            feeds[link.from_node.name].append(link.to_node.name)
        depths: dict[str, int] = {}

        def depth(name: str) -> int:
            if name not in depths:
                depths[name] = 1 + max((depth(later) for later in feeds[name]), default=-1)
            return depths[name]

        filled: dict[int, int] = {}
        for node in reversed(self.tree.nodes):
            column = depth(node.name)
            filled[column] = filled.get(column, -1) + 1
            node.location, node.select = (-COLUMN * column, -ROW * filled[column]), False
