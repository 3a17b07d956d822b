"""Cut controls and propellers out of a rig's fixed meshes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hingeline.common.arrays import Floats
from hingeline.gltf.editing import Editor
from hingeline.rig.cutting.choosing import choose
from hingeline.rig.cutting.leaves import Built, build, needed_wall
from hingeline.rig.cutting.nodes import Nodes
from hingeline.rig.cutting.propellers import Shaft, take_propeller
from hingeline.rig.cutting.site import Site
from hingeline.rig.cutting.skin import Skin, find_skin
from hingeline.rig.cutting.soup import EMPTY, Soup, joined
from hingeline.rig.cutting.spans import with_fitted_spans
from hingeline.rig.cutting.stock import Stock
from hingeline.rig.motion import hinge_of, inverse, transformed
from hingeline.rig.panel import Line
from hingeline.rig.part import Hinge, Part
from hingeline.rig.rig import Rig


def cut_out(rig: Rig, sites: Sequence[Site], drawing_from_model: Floats, shafts: Sequence[Shaft] = ()) -> Rig:
    """A rig with a part for each site that finds a skin, and each shaft that finds blades.

    The drawing's unit is about the aircraft's size.
    """
    stock = Stock(rig, drawing_from_model)
    taken = ((shaft.part, take_propeller(stock, shaft, inverse(drawing_from_model))) for shaft in shafts)
    propellers = [(part, *found) for part, found in taken if found]
    fitted = with_fitted_spans(sites, stock)
    narrowest_first = sorted(fitted, key=lambda site: site.shares[1] - site.shares[0])  # a tab before its elevator
    found = {site: each for site in narrowest_first if (each := _cut(stock, site))}
    if not found and not propellers:
        return rig
    touched = np.unique(stock.nodes[~stock.is_whole]).tolist()
    if instanced := [node for node in touched if rig.document.nodes[node].extensions.instancing]:
        editor = Editor(rig.document)
        for node in instanced:
            editor.spell_out_instances(node)
        return cut_out(rig.extended(editor.finished(), editor.origins), sites, drawing_from_model, shafts)

    nodes = Nodes(rig.scene, stock, drawing_from_model)
    parts: list[Part] = []
    twins: list[Part] = []
    linings = []
    for site in (site for site in fitted if site in found):
        (skin, line, built), to_drawing = found[site], site.axes.T
        for number, leaf in enumerate(built.leaves):
            name = site.part.name + (leaf.suffix if number else "")
            own = nodes.add(name, leaf.skin.turned(to_drawing), leaf.lining.turned(to_drawing))
            hinge = _in_world(line, leaf.swing, inverse(drawing_from_model), to_drawing)
            (twins if number else parts).append(replace(site.part, name=name, nodes=own, hinge=hinge))
        fixed = stock.near(site.box()).turned(site.axes).points
        walls = [needed_wall(skin, plane, wall, fixed) for plane, wall in built.end_walls]
        linings.append(joined([built.lining, *walls]).turned(to_drawing))
    nodes.add("airframe", EMPTY, joined(linings))
    spun = [replace(part, nodes=nodes.add(part.name, soup, EMPTY), hinge=hinge) for part, soup, hinge in propellers]
    return rig.extended(nodes.editor.finished(), nodes.editor.origins, [*parts, *twins, *spun])


def _cut(stock: Stock, site: Site) -> tuple[Skin, Line, Built] | None:
    box = site.box()
    skin = find_skin(site, stock.uncut(box).turned(site.axes).points)
    near: Soup = stock.near(box)
    if skin is None or not len(near):
        return None
    choice = choose(skin, near.turned(site.axes))
    if not len(choice.skin):
        return None
    stock.take(near, choice.used, choice.remnants.turned(site.axes.T))
    return skin, choice.bounds.hinge, build(skin, choice, stock.is_opaque)


def _in_world(line: Line, swing: float, model_from_drawing: Floats, drawing_from_site: Floats) -> Hinge:
    linear = model_from_drawing[:3, :3] @ drawing_from_site
    # A right-handed turn about the span takes what lies aft downward, if the axes are right-handed too.
    axis = -swing * np.sign(np.linalg.det(linear)) * linear @ line.direction
    return hinge_of(transformed(drawing_from_site @ line.point, model_from_drawing), axis)
