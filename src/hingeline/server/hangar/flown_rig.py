"""A rig whose parts are an aircraft's."""

from hingeline.aircraft.aircraft import Aircraft
from hingeline.gltf.read import read_bytes
from hingeline.rig.airframe import carried_triangles
from hingeline.rig.drives import Drives
from hingeline.rig.rig import Rig
from hingeline.scene.aircraft_visual import mesh_of


class AircraftRig(Rig):
    """It looks for no parts, and takes those that fly: cut ones too, with the description's kinds and limits."""

    def __init__(self, aircraft: Aircraft) -> None:
        model = mesh_of(aircraft)
        document = read_bytes(model.glb, aircraft.name)
        super().__init__(
            document, forward=model.frame.forward, up=model.frame.up, names=False, extras=False, overrides=False
        )
        self.frame, self.helpers, self.skipped = model.frame, model.hidden_nodes, model.skipped
        self.parts = aircraft.parts
        self.drives = Drives(self.parts, pitch_share=aircraft.description.pitch_share)
        self._carried = carried_triangles(self.scene, self.helpers)
        self._values_si = [part.rest * part.si_per_unit for part in self.parts]
