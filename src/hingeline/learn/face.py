"""What both kinds of environment show their user, beside Gymnasium's own members."""

from typing import TYPE_CHECKING, Any

from hingeline.common.errors import HingelineError
from hingeline.learn.episodes import Episodes
from hingeline.learn.task import Task
from hingeline.simulation.simulation import Simulation

if TYPE_CHECKING:
    from hingeline.server.show import Viewer


class RenderModeError(HingelineError, TypeError):
    """Stable-Baselines3 asks every environment for "rgb_array", and does without only after a TypeError."""


class Face:
    metadata: dict[str, Any] = {"render_modes": ["human"], "render_fps": 10}  # noqa: RUF012
    render_mode: str | None

    def __init__(self, task: type[Task] | str, count: int, render_mode: str | None, options: dict[str, Any]) -> None:
        self._viewer: Viewer | None = None
        if render_mode not in (None, "human"):
            raise RenderModeError(f"render_mode is 'human', for the viewer, or None, not {render_mode!r}.")
        self._episodes, self.render_mode = Episodes(task, count, **options), render_mode
        self.metadata = self.metadata | {"render_fps": self._episodes.decision_rate}

    @property
    def sim(self) -> Simulation:
        return self._episodes.sim

    @property
    def task(self) -> Task:
        return self._episodes.task

    @property
    def observation_names(self) -> tuple[str, ...]:
        return self._episodes.sensors.names

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._episodes.actions.names

    def render(self) -> None:
        """The viewer draws for itself once it is open, and makes `step` keep to the wall clock."""
        if self.render_mode and not self._viewer:
            from hingeline.server.show import show

            self._viewer = show(self.sim, realtime=True)

    def _close_viewer(self) -> None:
        if self._viewer:
            self._viewer.close()
            self._viewer = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_viewer": None}
