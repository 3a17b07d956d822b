"""What an owner knows of the shared sky."""

from typing import NamedTuple

from hingeline.multiplayer.client.company import PeerTable
from hingeline.multiplayer.client.timeline import ContinuousClock
from hingeline.scene.world_visual import WorldInfo, WorldVisual
from hingeline.server.protocol import Handover, StartMenu
from hingeline.simulation.world import HeightField, World


class ServerWorld(NamedTuple):
    scenery: WorldVisual
    terrain: HeightField | None

    def furnish(self, world: World) -> None:
        info = self.scenery.info
        world.terrain, world.wind_ned, world.wind_ground_share = self.terrain, info.wind_ned_m_s, info.wind_ground_share
        world.gustiness, world.turbulence = info.gustiness, info.turbulence_m_s


class ServerState:
    """The network's thread writes it, and the flight's thread reads it."""

    def __init__(self) -> None:
        self.timeline, self.company = ContinuousClock(), PeerTable()
        self.wanted_world: WorldInfo | None = None
        self.setting: ServerWorld | None = None
        """`wanted_world`, once its heights have come."""
        self.menu: StartMenu | None = None
        self.handover: Handover | None = None
        """The latest, timed by the server's own clock."""

    @property
    def berth_ne_m(self) -> tuple[float, float]:
        return self.menu.berth_ne_m if self.menu else (0.0, 0.0)

    def start_afresh(self, own_id: int) -> None:
        self.company, self.handover = PeerTable(own_id, self.company.models), None
