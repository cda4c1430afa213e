"""Bloom in the compositor, added after whatever the scene already does there."""

from typing import Any

from .. import compat
from .graph import Graph, Wire

NODE = "halo_fx_glow"
THRESHOLD = 0.05


def add(scene: Any, strength: float) -> None:
    """Set up the glow, or change its strength if it is there."""
    tree, output = compat.compositor(scene)
    scene.render.use_compositing = True
    glare = tree.nodes.get(NODE)
    if glare is None:
        graph, socket = Graph(tree), output.inputs[0]
        picture = (
            Wire(graph, socket.links[0].from_socket)
            if socket.links
            else graph.node("CompositorNodeRLayers", scene=scene)[0]
        )
        bloom = graph.node("CompositorNodeGlare", {0: picture}, name=NODE, label="Halo FX Glow")
        graph.feed(socket, bloom[0])
        glare = bloom.node
        glare.location = output.location
        output.location.x += glare.width + 60
    compat.set_bloom(glare, THRESHOLD, strength)
